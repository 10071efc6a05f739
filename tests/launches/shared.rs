//! Launch-sized shared memory.

use hip::Error;
use hip::prelude::*;

use crate::common::{shaped_output, stream};

/// Each block fills all of its memory, beside a declared variable, and sums it from the other end.
#[hip::kernel]
fn fill_and_sum(out: Disjoint<[u32; 3]>) {
    let (cells, declared) = (shared!([u32]), shared!([u32; 8]));
    let own = || (block::rank()..cells.len()).step_by(block_dim().x);
    declared[block::rank() % 8].set(7);
    own().for_each(|i| cells[i].set((i + block_idx().x) as u32));
    barrier();
    let sum = own().map(|i| cells[cells.len() - 1 - i].get()).sum();
    out.for_each(|(_, out)| *out = [cells.len() as u32, sum, declared[block::rank() % 8].get()]);
}

fn check_sums(len: usize) {
    let shape = Shape::new(2, 64).with_shared::<u32>(len);
    let out = shaped_output(128, shape, fill_and_sum).unwrap();
    for (block, threads) in out.chunks(64).enumerate() {
        assert!(threads.iter().all(|&[seen, _, declared]| (seen, declared) == (len as u32, 7)));
        let sum: usize = threads.iter().map(|&[_, sum, _]| sum as usize).sum();
        assert_eq!(sum, (block..len + block).sum::<usize>());
    }
}

#[test]
fn the_slice_has_the_length_that_the_shape_asked_for() {
    [0, 1, 1000].into_iter().for_each(check_sums);
}

#[test]
fn a_launch_can_take_all_that_the_device_has_and_no_more() {
    let all = stream().device().limits().shared_bytes;
    let shape = Shape::new(1, 64).with_shared::<u8>(all + 1);
    let refusal = shaped_output(1, shape, fill_and_sum);
    let Err(Error::ShapeTooLarge { value, limit, .. }) = refusal else { panic!("{refusal:?}") };
    assert_eq!(value, all + 1);
    assert!((all - 32..=all).contains(&limit), "{limit} of {all}");
    // The CPU learns what a kernel declares only as it runs.
    check_sums(limit.min(all - 32) / 4);
}

#[derive(Clone, Copy)]
#[repr(C, align(1024))]
struct Page([u8; 1024]);

// SAFETY: it is nothing but bytes.
unsafe impl bytemuck::Zeroable for Page {}
// SAFETY: likewise.
unsafe impl bytemuck::Pod for Page {}

#[hip::kernel]
fn views(out: Disjoint<[usize; 4]>) {
    let (declared, bytes, pages) = (shared!(u8), shared!([u8]), shared!([Page]));
    declared.set(global_id() as u8);
    barrier();
    let [start, page] = [bytes.as_ptr().addr(), pages.as_ptr().addr()].map(std::hint::black_box);
    let offset = page % 1024 + usize::from(declared.get());
    out.for_each(|(_, out)| *out = [bytes.len(), pages.len(), page - start, offset]);
}

#[test]
fn every_view_starts_at_one_aligned_address() {
    let shape = Shape::new(1, 1).with_shared::<u8>(2500);
    assert_eq!(shaped_output(1, shape, views).unwrap(), [[2500, 2, 0, 0]]);
}
