use hip::hopper::wgmma::{self, Accumulator, Descriptor, M, Registers};
use hip::hopper::{self, Mbarrier, Swizzled, TensorMap, WARPGROUP, bulk};
use hip::mma::Input;
use hip::prelude::*;
use hip::{bf16, f16};

use crate::common::{input, panic_of, shaped_output, stream};
use crate::{product, quarters, transposed, uploaded};

const K: usize = 64;

fn hopper() -> Option<Device> {
    let device = stream().device().clone();
    if !device.runs("sm_90a") {
        println!("skipped: {device} is not a Hopper GPU");
    }
    device.runs("sm_90a").then_some(device)
}

/// A's rows run along `k` unless `MN` is set, and then B's rows run along `n`.
#[hip::kernel(arch = "sm_90a", max_threads = 128)]
fn multiply<T: Input + hip::Value, const N: usize, const MN: bool, const IN_REGISTERS: bool>(
    a: &[T],
    b: &[T],
    c: Scatter<f32>,
) {
    let (left, right) = (shared!([[Swizzled<T>; 8]; 1]), shared!([[Swizzled<T>; 8]; 4]));
    // SAFETY: the four tiles are one run of groups.
    let tall = unsafe { &*right.as_ptr().cast::<Slot<[Swizzled<T>; 32]>>() };
    for i in (block::rank()..M * K).step_by(WARPGROUP) {
        let (row, column) = if MN { (i % K, i / K) } else { (i / K, i % K) };
        Swizzled::element(&left[0][..], row, column).set(a[i]);
    }
    for i in (block::rank()..K * N).step_by(WARPGROUP) {
        let (k, n) = (i / N, i % N);
        let (row, column) = if MN { (n / 64 * K + k, n % 64) } else { (n, k) };
        Swizzled::element(&tall[..], row, column).set(b[i]);
    }
    hopper::fence_async_proxy();
    barrier();

    let mut sum = Accumulator::<N>::zero();
    sum.update(|_, _, _| f32::NAN);
    for step in 0..K / wgmma::K {
        let held = Registers::from_fn(|row, k| a[row * K + step * wgmma::K + k]);
        let along_k = |tile| Descriptor::k_major(tile, step);
        let along_mn = |tiles| Descriptor::mn_major::<8>(tiles, step);
        sum.fence();
        // SAFETY: the block is one warpgroup, and it waits before it does anything else.
        unsafe {
            match (IN_REGISTERS, MN) {
                (false, false) => sum.multiply(along_k(&left[0][..]), along_k(&tall[..]), step > 0),
                (false, true) => sum.multiply(along_mn(&left[..]), along_mn(&right[..]), step > 0),
                (true, false) => sum.multiply(held, along_k(&tall[..]), step > 0),
                (true, true) => sum.multiply(held, along_mn(&right[..]), step > 0),
            }
        }
        wgmma::commit();
        sum.wait::<0>();
    }
    sum.for_each_pair(|row, column, [first, second]| {
        c[row * N + column].set(first);
        c[row * N + column + 1].set(second);
    });
}

#[test]
fn wgmma_matches_for_each_width_type_and_source() {
    fn check<T: Input + hip::Value, const N: usize, const MN: bool, const IN_REGISTERS: bool>(
        narrow: fn(f32) -> T,
    ) {
        let (a, b) = (quarters(M * K, 6), quarters(K * N, 7));
        let (left, right) = (uploaded(&a, narrow), uploaded(&b, narrow));
        let c = shaped_output(M * N, Shape::new(1, WARPGROUP), |c| {
            multiply::<T, N, MN, IN_REGISTERS>(left, right, c)
        });
        assert!(c.unwrap() == product(&a, &b, K), "{N} columns, {MN}, {IN_REGISTERS}");
    }
    if hopper().is_some() {
        check::<_, 64, false, false>(f16::from_f32);
        check::<_, 128, false, true>(bf16::from_f32);
        check::<_, 192, true, true>(f16::from_f32);
        check::<_, 256, true, false>(bf16::from_f32);
    }
}

/// Reverses 256 words. Thread `faulty`, if there is one, panics first.
#[hip::kernel(arch = "sm_90a")]
fn reverse(from: &[u32], to: Scatter<u32>, faulty: usize) {
    let (words, reversed) = (shared!([u32; 256]), shared!([u32; 256]));
    // SAFETY: the memory is theirs alone, and they get one arrival and 256.
    let ([landed], [written]) =
        unsafe { (Mbarrier::init(shared!([u64; 1]), 1), Mbarrier::init(shared!([u64; 1]), 256)) };
    let rank = block::rank();
    assert!(rank != faulty, "thread {rank} gives up");
    if rank == 0 {
        landed.arrive_expecting(size_of_val(from));
        // SAFETY: every thread waits for the words.
        unsafe { bulk::load(from, &words[..], landed) };
    }
    landed.wait(0);
    reversed[255 - rank].set(words[rank].get());
    hopper::fence_async_proxy();
    written.arrive();
    written.wait(0);
    if rank == 0 {
        // SAFETY: the words are fenced, and this thread waits.
        unsafe { bulk::store(&reversed[..], &to) };
        bulk::commit();
        bulk::wait::<0>();
    }
}

#[test]
fn bulk_copies_arrive_and_a_panic_hangs_no_mbarrier() {
    let Some(_) = hopper() else { return };
    let words = input(&(0..260).collect::<Vec<u32>>());
    let run = |from, faulty| shaped_output(256, Shape::new(1, 256), |to| reverse(from, to, faulty));
    for faulty in [0, 77] {
        assert!(panic_of(run(&words[..256], faulty)).to_string().contains("gives up"));
    }
    assert!(panic_of(run(&words[1..257], 256)).to_string().contains("a multiple of 16"));
    assert!(panic_of(run(words, 256)).to_string().contains("260 elements to 256"));
    assert_eq!(run(&words[4..], 256).unwrap(), (4..260).rev().collect::<Vec<_>>());
}

#[test]
fn a_panic_stops_a_pipeline_and_leaves_the_device_usable() {
    /// The producer and two consumers take turns, until a warpgroup of one block panics.
    #[hip::kernel(arch = "sm_90a", max_threads = 384, min_blocks = 1)]
    fn take_turns(out: Scatter<f32>, faulty: usize) {
        let tile = Descriptor::<bf16>::k_major(&shared!([Swizzled<bf16>; 8])[..], 0);
        // SAFETY: the memory is theirs alone, and each thread of one side arrives once in a phase.
        let ([filled], [emptied]) = unsafe {
            (Mbarrier::init(shared!([u64; 1]), 128), Mbarrier::init(shared!([u64; 1]), 256))
        };
        let group = hopper::warpgroup();
        let check = |step| assert!((block_idx().x, group, step) != (3, faulty, 50), "gives up");
        if group == 0 {
            // SAFETY: threads start with 168 registers, and the block ends with as many in all.
            unsafe { hopper::release_registers::<40>() };
            for step in 0..200 {
                check(step);
                filled.arrive();
                emptied.wait(step);
            }
            return;
        }
        // SAFETY: likewise.
        unsafe { hopper::acquire_registers::<232>() };
        let mut sum = Accumulator::<64>::zero();
        for step in 0..200 {
            check(step);
            filled.wait(step);
            sum.fence();
            // SAFETY: nothing writes the tile, and the wait follows.
            unsafe { sum.multiply(tile, tile, true) };
            wgmma::commit();
            sum.wait::<0>();
            emptied.arrive();
        }
        sum.for_each_pair(|_, _, [x, _]| out[0].set(x));
    }
    let Some(_) = hopper() else { return };
    let run = |faulty| shaped_output(1, Shape::new(1000, 384), |out| take_turns(out, faulty));
    for faulty in 0..3 {
        assert!(panic_of(run(faulty)).to_string().contains("gives up"));
    }
    run(3).unwrap();
}

#[test]
fn tensor_maps_clip_tiles_at_the_edges() {
    /// Transposes a tile of 32 by 32.
    #[hip::kernel(arch = "sm_90a")]
    fn flip(_from: &[f32], _to: Scatter<f32>, maps: [TensorMap<f32, 4>; 2]) {
        let (tile, flipped) = (shared!([Swizzled<f32>; 4]), shared!([Swizzled<f32>; 4]));
        let ([from, to], thread) = (maps, thread_idx());
        let (row, column) = (block_idx().y * 32, block_idx().x * 32);
        // SAFETY: the barrier gets one arrival, both copies are waited for, and the buffers are parameters.
        unsafe {
            let [landed] = Mbarrier::init(shared!([u64; 1]), 1);
            if block::rank() == 0 {
                landed.arrive_expecting(size_of_val(tile));
                from.load((row, column), &tile[..], landed);
            }
            landed.wait(0);
            let element = Swizzled::element(&tile[..], thread.y, thread.x).get();
            Swizzled::element(&flipped[..], thread.x, thread.y).set(element);
            hopper::fence_async_proxy();
            barrier();
            if block::rank() == 0 {
                to.store(&flipped[..], (column, row));
                bulk::commit();
                bulk::wait::<0>();
            }
        }
    }
    let Some(device) = hopper() else { return };
    let (rows, columns) = (44, 72);
    let matrix = quarters(rows * columns, 8);
    let from = input(&matrix);
    let out = shaped_output(matrix.len(), Shape::covering((columns, rows), (32, 32)), |to| {
        let map = |matrix, (rows, columns)| device.tensor_map(matrix, (rows, columns), columns);
        let maps = [map(from, (rows, columns)).unwrap(), map(to, (columns, rows)).unwrap()];
        flip(from, to, maps)
    });
    assert_eq!(out.unwrap(), transposed(&matrix, columns));
}

#[test]
fn a_bad_tensor_map_is_an_error_that_gives_the_rule() {
    let (device, matrix) = (Device::cpu(), input(&[0.0_f32; 64]));
    for (matrix, size, stride, rule) in [
        (matrix, (0, 8), 8, "from 1 to"),
        (matrix, (4, 9), 8, "overlap"),
        (matrix, (9, 8), 8, "needs 72 elements, and the slice has 64"),
        (matrix, (4, 8), 9, "multiples of 16 bytes"),
        (&matrix[1..], (4, 8), 8, "multiples of 16 bytes"),
        (matrix, (8, 8), 8, "sm_90 or later"),
    ] {
        let error = device.tensor_map::<_, 1>(matrix, size, stride).err().unwrap().to_string();
        assert!(error.contains(rule), "{error}");
    }
}
