use hip::mma::Order::{ColumnMajor, RowMajor};
use hip::mma::{A, Accumulator, B, Input, Order, SIZE, Source};
use hip::prelude::*;
use hip::{bf16, f16};

use crate::common::{input, panic_of, shaped_output, stream};
use crate::{product, quarters, transposed, uploaded};

fn one_warp() -> Shape {
    Shape::new(1, stream().device().warp_size())
}

#[hip::kernel]
fn multiply<T: Input + Source<T> + hip::Value>(
    a: &[T],
    b: &[T],
    c: &[f32],
    out: Scatter<f32>,
    order: Order,
) {
    let mut sum = Accumulator::load(c, order);
    sum.add_product(A::load(a, order), B::load(b, order));
    sum.store(&out, order);
}

fn products_match<T: Input + Source<T> + hip::Value>(narrow: fn(f32) -> T) {
    let [a, b, c] = [1, 2, 3].map(|seed| quarters(SIZE * SIZE, seed));
    let expected: Vec<_> = product(&a, &b, SIZE).iter().zip(&c).map(|(ab, c)| ab + c).collect();
    // An odd stride or start rules out wide loads.
    for (stride, start) in [(16, 0), (24, 4), (19, 0), (20, 1)] {
        for order in [RowMajor(stride), ColumnMajor(stride)] {
            let laid_out = |tile: &[f32]| {
                let lines =
                    if order == RowMajor(stride) { tile.into() } else { transposed(tile, SIZE) };
                let mut memory = vec![0.0; start + stride * (SIZE - 1) + SIZE];
                for (to, line) in memory[start..].chunks_mut(stride).zip(lines.chunks(SIZE)) {
                    to[..SIZE].copy_from_slice(line);
                }
                memory
            };
            let [a, b] = [&a, &b].map(|tile| &uploaded(&laid_out(tile), narrow)[start..]);
            let c = input(&laid_out(&c));
            let out = shaped_output(c.len(), one_warp(), |out| {
                multiply(a, b, &c[start..], &mut out[start..], order)
            });
            assert_eq!(out.unwrap(), laid_out(&expected), "{order:?} from {start}");
        }
    }
}

#[test]
fn f16_products_match_in_each_order() {
    products_match(f16::from_f32);
}

#[test]
fn bf16_products_match_in_each_order() {
    products_match(bf16::from_f32);
}

#[test]
fn warps_share_tiles_and_keep_several_sums() {
    const N: usize = 64;

    /// Each of four warps makes a quarter of the product.
    #[hip::kernel(max_threads = 256)]
    fn square(a: &[bf16], b: &[bf16], c: Scatter<f32>) {
        let staged = shared!([bf16; N * N]);
        for i in (block::rank()..N * N).step_by(block_dim().x) {
            staged[i].set(a[i]);
        }
        barrier();
        let quarter = block::rank() / warp::size();
        let (row, column) = (quarter / 2 * 32, quarter % 2 * 32);
        let mut sums = [[Accumulator::fill(0.0); 2]; 2];
        for k in (0..N).step_by(SIZE) {
            let a = [0, SIZE].map(|i| A::load(&staged[(row + i) * N + k..], RowMajor(N)));
            let b = [0, SIZE].map(|j| B::load(&b[k * N + column + j..], RowMajor(N)));
            for (i, j) in hip::unroll([(0, 0), (0, 1), (1, 0), (1, 1)]) {
                sums[i][j].add_product(a[i], b[j]);
            }
        }
        for (i, j) in hip::unroll([(0, 0), (0, 1), (1, 0), (1, 1)]) {
            sums[i][j].store(&c[(row + i * SIZE) * N + column + j * SIZE..], RowMajor(N));
        }
    }
    let [a, b] = [4, 5].map(|seed| quarters(N * N, seed));
    let [left, right] = [&a, &b].map(|matrix| uploaded(matrix, bf16::from_f32));
    let shape = Shape::new(1, 4 * stream().device().warp_size());
    let c = shaped_output(N * N, shape, |c| square(left, right, c));
    assert_eq!(c.unwrap(), product(&a, &b, N));
}

#[test]
fn elements_know_their_rows_and_columns() {
    #[hip::kernel]
    fn shift(out: Scatter<f32>) {
        let next_row = A::from_fn(|row, k| f16::from(u8::from(k == row + 1)));
        let numbers = B::from_fn(|k, column| f16::from((k * SIZE + column) as u8));
        let mut sum = Accumulator::fill(0.5);
        sum.add_product(next_row, numbers);
        sum.map(|row, column, x| if column <= row { x } else { -x })
            .for_each(|row, column, x| _ = out[row * SIZE + column].atomic_add(x));
    }
    let expected = (0..SIZE * SIZE).map(|i| {
        let x = 0.5 + if i / SIZE < SIZE - 1 { (i + SIZE) as f32 } else { 0.0 };
        if i % SIZE <= i / SIZE { x } else { -x }
    });
    let out = shaped_output(SIZE * SIZE, one_warp(), |out| shift(out));
    assert_eq!(out.unwrap(), expected.collect::<Vec<_>>());
}

#[test]
fn a_tile_that_does_not_fit_panics() {
    let (tile, sums) = (input(&[f16::ONE; 256]), input(&[0.0; 256]));
    for (len, stride, room) in [(255, 16, 255), (256, 17, 256), (256, usize::MAX / 15 + 1, 256)] {
        let call =
            shaped_output(len, one_warp(), |out| multiply(tile, tile, sums, out, RowMajor(stride)));
        let panic = panic_of(call).to_string();
        assert!(panic.contains(&format!("stride of {stride} does not fit in {room} ")), "{panic}");
        assert!(panic.contains("tiles.rs"), "{panic}");
    }
}
