use hip::prelude::*;

use crate::shaped_output;

const BLOCKS: [(usize, usize); 7] =
    [(1, 1), (7, 3), (33, 1), (64, 1), (13, 15), (16, 16), (1000, 1)];

fn warp_size() -> usize {
    Device::best().unwrap().warp_size()
}

/// Joins two ranges of threads, and refuses any that are not neighbours in that order.
fn join([start, middle]: [u32; 2], [next, end]: [u32; 2]) -> [u32; 2] {
    assert!(middle == next);
    [start, end]
}

#[test]
fn reductions_and_scans_keep_their_order_in_any_block() {
    #[hip::kernel(max_threads = 1024)]
    fn combine(out: Disjoint<[[u32; 2]; 6]>) {
        for (_, out) in out {
            for round in 0..3 {
                let (rank, lane) = (block::rank() as u32 + round, warp::lane() as u32);
                let own = [rank, rank + 1];
                *out = [
                    warp::reduce(own, join),
                    warp::inclusive_scan(own, join),
                    warp::exclusive_scan(own, [0, rank - lane], join),
                    block::reduce(own, join),
                    block::inclusive_scan(own, join),
                    block::exclusive_scan(own, [0, round], join),
                ];
            }
        }
    }

    for (x, y) in BLOCKS {
        let (size, warp) = ((x * y) as u32, warp_size() as u32);
        let seen = shaped_output(x * y, Shape::new(1, (x, y)), combine).unwrap();
        for (rank, seen) in (2..).zip(seen) {
            let (first, end) = ((rank - 2) / warp * warp + 2, size + 2);
            let of_warp = [[first, end.min(first + warp)], [first, rank + 1], [0, rank]];
            assert_eq!(seen[..3], of_warp, "{x} by {y}");
            assert_eq!(seen[3..], [[2, end], [2, rank + 1], [0, rank]], "{x} by {y}");
        }
    }
}

#[test]
fn a_float_sum_is_a_balanced_tree() {
    #[hip::kernel]
    fn sum(out: Disjoint<f32>) {
        let total = block::reduce(1.0 / (block::rank() + 1) as f32, |a, b| a + b);
        out.into_iter().for_each(|(_, out)| *out = total);
    }

    for (x, y) in BLOCKS {
        let mut level: Vec<_> = (1..=x * y).map(|i| 1.0 / i as f32).collect();
        while level.len() > 1 {
            level = level.chunks(2).map(|pair| pair.iter().sum()).collect();
        }
        assert_eq!(shaped_output(1, Shape::new(1, (x, y)), sum).unwrap(), level);
    }
}

#[test]
fn votes_count_the_threads_that_are_left() {
    #[hip::kernel]
    fn vote(out: Disjoint<[u64; 8]>) {
        for (i, out) in out {
            let peers = warp::match_any((i % 5 + i * 8) as u32, 3);
            warp::sync();
            *out = [
                warp::ballot(i % 3 == 0),
                peers,
                warp::count_below(peers) as u64,
                warp::any(i == 70).into(),
                warp::all(i != 3).into(),
                block::count(i % 3 == 0) as u64,
                u64::from(block::any(i == 70)) + 2 * u64::from(block::any(i == 200)),
                u64::from(block::all(i < 128)) + 2 * u64::from(block::all(i != 3)),
            ];
        }
    }

    let (len, size) = (100, warp_size());
    for (i, seen) in shaped_output(len, Shape::new(1, len), vote).unwrap().into_iter().enumerate() {
        let first = i / size * size;
        let lanes = first..len.min(first + size);
        let mask = |vote: &dyn Fn(usize) -> bool| {
            lanes.clone().filter(|&j| vote(j)).map(|j| 1 << (j - first)).sum::<u64>()
        };
        let (any, all) = (lanes.contains(&70).into(), (!lanes.contains(&3)).into());
        let below = (i - first) as u64 / 5;
        let expected =
            [mask(&|j| j % 3 == 0), mask(&|j| j % 5 == i % 5), below, any, all, 34, 1, 1];
        assert_eq!(seen, expected, "thread {i}");
    }
}
