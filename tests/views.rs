//! Views of buffers, vectors, half precision and unrolling.

mod common;

use common::*;
use hip::prelude::*;
use hip::{bf16, f16};

fn shapes() -> [Shape; 5] {
    [
        Shape::new(1, 1),
        Shape::new(3, 70),
        Shape::new((2, 3), (4, 5)),
        Shape::new((2, 1, 3), (3, 2, 4)),
        Shape::new((3, 3), (8, 8)),
    ]
}

/// Each view's kernel adds one more than its index to every element that it is dealt.
fn assert_covers(len: usize, call: impl Fn(&mut Slice<usize>) -> hip::Launch<'_>) {
    for shape in shapes() {
        assert_eq!(
            shaped_output(len, shape, &call).unwrap(),
            (1..=len).collect::<Vec<_>>(),
            "{shape:?}"
        );
    }
}

#[test]
fn chunks_cover_a_buffer_once() {
    #[hip::kernel]
    fn by_threads(out: Chunks<usize>) {
        for (number, chunk) in out {
            chunk.iter_mut().zip(1..).for_each(|(out, i)| *out += number * 7 + i);
        }
    }

    #[hip::kernel]
    fn by_blocks(out: BlockChunks<usize>) {
        for (number, chunk) in out {
            barrier();
            chunk.for_each(|(i, out)| *out += number * 90 + i + 1);
        }
    }

    for len in [0, 5, 700, 703] {
        assert_covers(len, |out| by_threads(out.chunks_mut(7)));
        assert_covers(len, |out| by_blocks(out.chunks_mut(90)));
    }
}

#[test]
fn matrices_are_covered_once() {
    #[hip::kernel]
    fn by_elements(out: Disjoint2d<usize>) {
        let [_, columns] = out.shape();
        out.for_each(|([row, column], out)| *out += row * columns + column + 1);
    }

    #[hip::kernel]
    fn by_tiles(columns: usize, out: Tiles<usize, 2, 3>) {
        for mut tile in out {
            let [row, column] = tile.origin();
            for at in (0..16).map(|i| [i / 4, i % 4]) {
                tile.get_mut(at)
                    .into_iter()
                    .for_each(|out| *out += (row + at[0]) * columns + column + at[1] + 1);
            }
        }
    }

    for (rows, columns) in [(0, 0), (1, 1), (17, 23), (3, 250)] {
        assert_covers(rows * columns, |out| by_elements(out.rows_mut(columns)));
        assert_covers(rows * columns, |out| by_tiles(columns, out.rows_mut(columns)));
    }
}

#[test]
#[should_panic = "10 elements are not whole rows of 4"]
fn a_matrix_has_whole_rows() {
    stream().zeros::<u8>(10).unwrap().rows_mut(4);
}

#[test]
fn blocks_and_warps_each_have_a_result() {
    #[hip::kernel]
    fn firsts(of_blocks: PerBlock<usize>, of_warps: PerWarp<usize>) {
        of_blocks.set(global_id() + 1);
        of_warps.set(global_id() + 1);
    }

    #[hip::kernel]
    fn by_warps(out: PerWarp<usize>) {
        out.for_each(|(i, out)| *out += i + 1);
    }

    let (stream, size) = (stream(), Device::best().unwrap().warp_size());
    let (mut of_blocks, mut of_warps) = (stream.zeros(3).unwrap(), stream.zeros(4).unwrap());
    firsts(&mut of_blocks, &mut of_warps).launch(&stream, Shape::new((1, 2), size + 5)).unwrap();
    assert_eq!(of_blocks.to_vec().unwrap(), [1, size + 6, 0]);
    assert_eq!(of_warps.to_vec().unwrap(), [1, size + 1, size + 6, 2 * size + 6]);
    assert_covers(30, by_warps);
}

#[test]
fn an_array_checks_its_size_and_each_dimension() {
    #[hip::kernel]
    fn read(x: &[u32], shape: [usize; 2], at: [usize; 2], out: Disjoint<[u32; 4]>) {
        let x = Array::new(x, shape);
        let beside = x.get([at[0], at[1].wrapping_sub(1)]).map_or(99, |x| *x);
        out.for_each(|(_, out)| {
            *out = [x[at], beside, x.row(at[0]).iter().sum(), x.column(at[1]).sum()]
        });
    }

    let run = |shape, at| output(1, |out| read(input(&[1, 2, 3, 4, 5, 6]), shape, at, out));
    assert_eq!(run([2, 3], [1, 2]).unwrap(), [[6, 5, 15, 9]]);
    assert_eq!(run([2, 3], [1, 0]).unwrap(), [[4, 99, 15, 5]]);
    let panic = panic_of(run([2, 3], [0, 3]));
    assert_eq!(
        (&*panic.message, &*panic.file),
        ("index out of bounds: dimension 1 has size 3 but the index is 3", file!())
    );
    assert!(panic_of(run([2, 4], [0, 0])).message.contains("a slice of 6 elements is too short"));
    assert!(panic_of(run([1 << 32, 1 << 32], [0, 0])).message.contains("too short"));
}

#[test]
fn vectors_have_hips_layout_and_lane_arithmetic() {
    #[hip::kernel]
    fn mix(x: &[f32], out: Disjoint<Vector<f32, 4>>) {
        let (head, middle, tail) = hip::vectors::<f32, 4>(x);
        for (i, out) in out {
            *out = -middle[i] * 2.0 + Vector::splat(head.len() as f32);
            *out /= Vector::new([1.0, 2.0, 1.0, 1.0]);
            out.w = tail[0];
        }
    }

    let x: Vec<_> = (0..13).map(|i| i as f32).collect();
    let out = output(2, |out| mix(&input(&x)[1..], out)).unwrap();
    assert_eq!(out, [[-5.0, -3.5, -9.0, 12.0].into(), [-13.0, -7.5, -17.0, 12.0].into()]);
    assert_eq!(
        [align_of::<Vector<u8, 2>>(), align_of::<Vector<f32, 3>>(), align_of::<Vector<f64, 4>>()],
        [2, 4, 16]
    );
}

#[test]
fn half_precision_rounds_as_on_the_host() {
    fn rounded(x: f32) -> [u32; 4] {
        let (half, brain) = (f16::from_f32(x), bf16::from_f32(x));
        [
            half.to_f32(),
            (half * f16::PI + f16::ONE).to_f32(),
            brain.to_f32(),
            (brain * bf16::PI).to_f32(),
        ]
        .map(f32::to_bits)
    }

    #[hip::kernel]
    fn round(x: &[f32], out: Disjoint<[u32; 4]>) {
        out.for_each(|(i, out)| *out = rounded(x[i]));
    }

    let mut rng = fastrand::Rng::with_seed(1);
    let random = (0..500).map(|_| (rng.f32() - 0.5) * 2_f32.powi(rng.i32(-28..19)));
    let x: Vec<_> =
        random.chain([0.0, -0.0, 65520.0, 1.0 + 2_f32.powi(-11), f32::INFINITY]).collect();
    assert_eq!(
        output(x.len(), |out| round(input(&x), out)).unwrap(),
        x.into_iter().map(rounded).collect::<Vec<_>>()
    );
}

#[test]
fn unrolled_loops_run_each_turn_once() {
    #[hip::kernel]
    fn sums(out: Disjoint<[usize; 3]>) {
        for (n, out) in out {
            let mix = |sum: usize, i: usize| sum.wrapping_mul(3) ^ i;
            *out = [
                hip::unroll(0..9).fold(n, mix),
                hip::unroll_by::<4, _>(0..n).fold(0, mix),
                hip::unroll_by::<1, _>(0..9).fold(n, mix),
            ];
        }
    }

    let mix = |sum: usize, i: usize| sum.wrapping_mul(3) ^ i;
    let expected = (0..11).map(|n| [(0..9).fold(n, mix), (0..n).fold(0, mix), (0..9).fold(n, mix)]);
    assert_eq!(output(11, sums).unwrap(), expected.collect::<Vec<_>>());
}
