use hip::prelude::*;

use crate::{count_up, counted_up, shaped_output};

/// The CPU runs a span of blocks as one row, until a thread does something that concerns its block.
#[test]
fn a_late_thread_is_the_first_to_wait_or_use_shared_memory() {
    #[hip::kernel]
    fn late(first: usize, waits: bool, out: Disjoint<[usize; 3]>) {
        let Some((i, out)) = { out }.next() else { return };
        let mut others = 0;
        if i >= first && waits {
            others = block::count(true);
        } else if i >= first {
            let own = &shared!([usize; 8])[block::rank()];
            own.set(i);
            others = own.get() - i;
        }
        *out = [out[0] + block_idx().x, out[1] + thread_idx().x, others];
    }

    for (first, waits) in [(75, true), (79, true), (75, false), (79, false), (80, false)] {
        let count =
            |i: usize| (i / 8 * 8..i / 8 * 8 + 8).filter(|j| (first..1597).contains(j)).count();
        let expected =
            (0..1597).map(|i| [i / 8, i % 8, if waits && i >= first { count(i) } else { 0 }]);
        let seen = shaped_output(1597, Shape::new(200, 8), |out| late(first, waits, out));
        assert_eq!(seen.unwrap(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn disjoint_yields_each_element_once_under_any_shape() {
    let shapes = [
        Shape::new(1, 1),
        Shape::new(3, 7),
        Shape::new(9, 64),
        Shape::new((2, 3), (4, 5)),
        Shape::new((2, 1, 3), (3, 2, 4)),
        Shape::new((1, 2, 2), (1, 1, 33)),
    ];
    for shape in shapes {
        assert_eq!(shaped_output(301, shape, count_up).unwrap(), counted_up(301), "{shape:?}");
    }
}

#[test]
fn threads_know_their_place() {
    #[hip::kernel]
    fn places(out: Disjoint<[usize; 15]>) {
        for (_, out) in out {
            let all = [thread_idx(), block_idx(), block_dim(), grid_dim(), global_idx()];
            out.copy_from_slice(all.map(|at| [at.x, at.y, at.z]).as_flattened());
        }
    }

    let places = shaped_output(24 * 30, Shape::new((3, 5, 2), (4, 2, 3)), places).unwrap();
    for (id, place) in places.into_iter().enumerate() {
        let [x, y, z] = [id % 4, id / 4 % 2, id / 8 % 3];
        let [bx, by, bz] = [id / 24 % 3, id / 72 % 5, id / 360];
        assert_eq!(
            place,
            [x, y, z, bx, by, bz, 4, 2, 3, 3, 5, 2, bx * 4 + x, by * 2 + y, bz * 3 + z]
        );
    }
}

#[test]
#[should_panic = "called from host code"]
fn a_device_function_panics_on_a_path_that_the_build_cannot_see() {
    #[hip::device]
    fn only_on_the_device() {}

    std::hint::black_box(only_on_the_device as fn())();
}
