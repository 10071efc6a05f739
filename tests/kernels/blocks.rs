//! Shared memory, barriers, shuffles and atomics.

use hip::prelude::*;

use crate::{input, shaped_output};

#[test]
fn a_tiled_matrix_product_is_exact() {
    const TILE: usize = 8;

    #[hip::kernel]
    fn product(m: usize, n: usize, k: usize, a: &[f32], b: &[f32], c: Scatter<f32>) {
        let (a_tile, b_tile) = (shared!([[f32; TILE]; TILE]), shared!([[f32; TILE]; TILE]));
        let (Dim3 { x, y, .. }, Dim3 { x: column, y: row, .. }) = (thread_idx(), global_idx());
        let mut sum = 0.0;
        for start in (0..k).step_by(TILE) {
            a_tile[y][x].set(if row < m && start + x < k { a[row * k + start + x] } else { 0.0 });
            b_tile[y][x].set(if start + y < k && column < n {
                b[(start + y) * n + column]
            } else {
                0.0
            });
            barrier();
            for i in 0..TILE {
                sum += a_tile[y][i].get() * b_tile[i][x].get();
            }
            barrier();
        }
        if row < m && column < n {
            c[row * n + column].set(sum);
        }
    }

    let (m, n, k) = (13, 19, 21);
    let a: Vec<_> = (0..m * k).map(|i| (i as f32).sqrt()).collect();
    let b: Vec<_> = (0..k * n).map(|i| 1.0 / (i + 1) as f32).collect();
    let shape = Shape::covering((n, m), (TILE, TILE));
    let c = shaped_output(m * n, shape, |c| product(m, n, k, input(&a), input(&b), c)).unwrap();
    let dot = |at: usize| (0..k).fold(0.0, |sum, i| sum + a[at / n * k + i] * b[i * n + at % n]);
    assert_eq!(c, (0..m * n).map(dot).collect::<Vec<_>>());
}

#[test]
fn a_block_reduction_sums_every_element() {
    #[hip::device]
    fn warp_sum(mut value: u64) -> u64 {
        for step in 0..warp::size().ilog2() {
            value += warp::shuffle_xor(value, 1 << step);
        }
        value
    }

    #[hip::kernel]
    fn sum(x: &[u64], total: Scatter<u64>) {
        let partial = shared!([u64; 32]);
        let own = warp_sum(x.iter().skip(global_id()).step_by(global_size()).sum());
        if warp::lane() == 0 {
            partial[block::rank() / warp::size()].set(own);
        }
        barrier();
        if block::rank() == 0 {
            total[0]
                .atomic_add(partial[..block_dim().x / warp::size()].iter().map(Slot::get).sum());
        }
    }

    let x: Vec<_> = (0..5000).map(|i| i << 30).collect();
    let total = shaped_output(1, Shape::new(3, 256), |total| sum(input(&x), total)).unwrap();
    assert_eq!(total, [x.iter().sum::<u64>()]);
}

#[test]
fn shuffles_read_the_lane_that_they_name() {
    #[hip::kernel]
    fn shuffles(out: Disjoint<[[u16; 3]; 5]>) {
        for (i, out) in out {
            let own = [i as u16, 7, !(i as u16)];
            let by = [warp::shuffle(own, 69), warp::shuffle_up(own, 3), warp::shuffle_down(own, 3)];
            *out = [by[0], by[1], by[2], warp::shuffle_xor(own, 6), warp::shuffle_down(own, 64)];
        }
    }

    let size = Device::best().unwrap().warp_size();
    for (i, seen) in
        shaped_output(128, Shape::new(1, 128), shuffles).unwrap().into_iter().enumerate()
    {
        let lane = i % size;
        let sources = [
            i - lane + 5,
            if lane < 3 { i } else { i - 3 },
            if lane + 3 < size { i + 3 } else { i },
            i ^ 6,
            i,
        ];
        assert_eq!(seen, sources.map(|source| [source as u16, 7, !(source as u16)]), "thread {i}");
    }
}

#[test]
fn atomic_additions_lose_nothing() {
    #[hip::kernel]
    fn add_all<T: hip::Atomic>(value: T, bins: Scatter<T>) {
        bins[global_id() % 3].atomic_add(value);
    }

    fn check<T: hip::Atomic + hip::Value + PartialEq + std::fmt::Debug>(value: T, expected: T) {
        assert_eq!(
            shaped_output(3, Shape::new(5, 60), |bins| add_all(value, bins)).unwrap(),
            [expected; 3]
        );
    }
    check(2_u32, 200);
    check(-2_i32, -200);
    check(1_u64 << 40, 100 << 40);
    check(-1_i64 << 40, -100 << 40);
    check(0.5_f32, 50.0);
    check(0.5_f64, 50.0);
}

#[test]
fn shared_memory_is_one_per_use_and_per_block() {
    fn counter() -> &'static Slot<u32> {
        shared!(u32)
    }

    #[hip::kernel]
    fn count(out: Disjoint<[u32; 2]>) {
        let other = shared!(u32);
        if block::rank() == 0 {
            counter().set(block_idx().x as u32);
            other.set(7);
        }
        barrier();
        // Using the result avoids a fault of AMD's emulator.
        let before = counter().atomic_add(1);
        barrier();
        for (_, out) in out {
            *out = [counter().get(), other.get() + before / 1000];
        }
    }

    let expected: Vec<_> = (0..400).map(|i| [100 + i / 100, 7]).collect();
    assert_eq!(shaped_output(400, Shape::new(4, 100), count).unwrap(), expected);
}
