//! Cooperative launches and `grid::sync`.

use hip::prelude::*;
use hip::{Error, Platform};

use crate::common::{panic_of, shaped_output, stream};

const BLOCK: usize = 96;
const ROUNDS: usize = 5;

/// In each round, every thread takes the value of a thread of another block, and adds one.
#[hip::kernel]
fn rotate(faulty: usize, cells: Scatter<u32>) {
    let own = global_id();
    cells[own].set(own as u32);
    for round in 0..ROUNDS {
        grid::sync();
        let next = cells[(own + BLOCK + 1) % cells.len()].get();
        assert!(!(round == 2 && own / BLOCK == faulty), "block {faulty} gives up");
        grid::sync();
        cells[own].set(next + 1);
    }
}

fn resident_blocks() -> usize {
    let (stream, mut none) = (stream(), stream().zeros(0).unwrap());
    rotate(0, &mut none).resident_blocks(stream.device(), BLOCK, 0).unwrap()
}

fn rotated(blocks: usize, faulty: usize) -> hip::Result<Vec<u32>> {
    let shape = Shape::new(blocks, BLOCK).cooperative();
    shaped_output(blocks * BLOCK, shape, |cells| rotate(faulty, cells))
}

fn check_rotation(blocks: usize) {
    let len = blocks * BLOCK;
    let expected = (0..len).map(|own| ((own + ROUNDS * (BLOCK + 1)) % len + ROUNDS) as u32);
    assert!(rotated(blocks, blocks).unwrap().into_iter().eq(expected), "with {blocks} blocks");
}

#[test]
fn each_block_sees_what_the_others_wrote_before_a_sync() {
    // An emulated AMD GPU runs fewer blocks at once than it reports.
    let most = if stream().device().platform() == Platform::Amd { 16 } else { usize::MAX };
    [1, 3, resident_blocks().min(most)].into_iter().for_each(check_rotation);
}

#[test]
fn a_grid_that_cannot_be_resident_is_refused() {
    let refusal =
        shaped_output(1, Shape::new(1 << 15, BLOCK).cooperative(), |cells| rotate(0, cells));
    let Err(Error::ShapeTooLarge { value, limit, .. }) = refusal else { panic!("{refusal:?}") };
    assert_eq!(value, 1 << 15);
    assert!(limit >= resident_blocks());
}

#[test]
fn a_sync_in_an_ordinary_launch_panics() {
    let panic = panic_of(shaped_output(1 << 12, 1 << 12, |cells| rotate(usize::MAX, cells)));
    assert!(
        panic.message.contains("needs a cooperative launch") && panic.file == file!(),
        "{panic}"
    );
}

#[test]
fn a_panic_in_one_block_ends_the_others() {
    assert_eq!(panic_of(rotated(3, 1)).message, "block 1 gives up");
    check_rotation(3);
}

#[hip::kernel]
fn count_survivors(total: Scatter<u32>, seen: Disjoint<u32>) {
    if block::rank() < 40 {
        return;
    }
    total[0].atomic_add(1);
    grid::sync();
    seen.for_each(|(_, seen)| *seen = total[0].get());
}

#[test]
fn threads_that_have_returned_are_not_waited_for() {
    let mut total = stream().zeros(1).unwrap();
    let (stream, mut seen) = (stream(), stream().zeros(2 * BLOCK).unwrap());
    let shape = Shape::new((1, 2), BLOCK).cooperative();
    count_survivors(&mut total, &mut seen).launch(&stream, shape).unwrap();
    let expected = (0..2 * BLOCK).map(|own| if own % BLOCK < 40 { 0 } else { 2 * 56 });
    assert!(seen.to_vec().unwrap().into_iter().eq(expected));
}

#[test]
fn one_lanes_panic_ends_a_loop_of_syncs() {
    #[hip::kernel]
    fn until_done(at: usize, done: Scatter<u32>) {
        loop {
            if global_id() == 0 {
                done[at].atomic_store(1);
            }
            grid::sync();
            if done[0].atomic_load() != 0 {
                break;
            }
        }
    }

    let run =
        |at| shaped_output(1, Shape::new(2, BLOCK).cooperative(), |done| until_done(at, done));
    assert_eq!(run(0).unwrap(), [1]);
    assert_eq!(panic_of(run(7)).message, "index out of bounds: the len is 1 but the index is 7");
}
