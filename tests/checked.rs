//! `HIP_CHECK=1` finds planted faults, and passes their correct twins.
//!
//! A comment of the form `// name: this` or `// name: that` marks each line that a report must give.

use std::sync::Once;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

use hip::prelude::*;
use hip::{Error, Launch, Scope, fence, wait_until};

/// Runs a kernel on 256 zeros.
fn run(shape: Shape, call: impl Fn(&mut Slice<u32>) -> Launch<'_>) -> hip::Result<Vec<u32>> {
    static CHECKING: Once = Once::new();
    // SAFETY: every test passes here before it reads the environment.
    CHECKING.call_once(|| unsafe { std::env::set_var("HIP_CHECK", "1") });
    let stream = Device::cpu().stream()?;
    let mut out = stream.zeros(256)?;
    call(&mut out).launch(&stream, shape)?;
    out.to_vec()
}

fn line_of(name: &str, role: &str) -> u32 {
    let marks = [format!("// {name}: {role}"), format!("// {name}: both")];
    let is_marked = |line: &str| marks.iter().any(|mark| line.ends_with(mark));
    include_str!("checked.rs").lines().position(is_marked).expect("a marked line") as u32 + 1
}

/// Expects a report, the same each time, that has the marked lines and these phrases.
fn finds(name: &str, shape: Shape, call: impl Fn(&mut Slice<u32>) -> Launch<'_>, says: &[&str]) {
    let [Err(Error::Panic(fault)), Err(Error::Panic(again))] = [(); 2].map(|()| run(shape, &call))
    else {
        panic!("`{name}` was not found");
    };
    assert_eq!(fault, again);
    assert!(fault.is_fault, "{fault}");
    assert_eq!((&*fault.file, fault.line), (file!(), line_of(name, "this")), "{fault}");
    let other = format!("{}:{}:", file!(), line_of(name, "that"));
    assert!(fault.message.contains(&other), "{fault}");
    assert!(says.iter().all(|phrase| fault.to_string().contains(phrase)), "{fault}");
}

fn one_block() -> Shape {
    Shape::new(1, 128)
}

#[test]
fn a_missing_barrier_on_either_side_of_a_read() {
    #[hip::kernel]
    fn rotate(before: bool, after: bool, out: Scatter<u32>) {
        let (tile, own) = (shared!([u32; 128]), block::rank());
        tile[own].set(own as u32); // early: this
        if before {
            barrier();
        }
        let next = tile[(own + 1) % 128].get(); // early: that
        barrier();
        out[own].set(tile[own ^ 1].get()); // late: that
        if after {
            barrier();
        }
        if own % 2 == 1 {
            tile[own].set(next); // late: this
        }
    }

    let says = ["thread (1, 0, 0): race on element 1 of the shared", "this write and the read"];
    finds("early", one_block(), |out| rotate(false, true, out), &says);
    finds("late", one_block(), |out| rotate(true, false, out), &says);
    run(one_block(), |out| rotate(true, true, out)).unwrap();
}

#[test]
fn writes_of_different_values_from_two_blocks() {
    #[hip::kernel]
    fn mark(step: u32, out: Scatter<u32>) {
        out[7 + block::rank()].set(1 + step * block_idx().y as u32); // blocks: both
    }

    let says = ["block (0, 1, 0), thread (0, 0, 0): race on element 7 of the kernel's buffer 1"];
    finds("blocks", Shape::new((1, 2), 4), |out| mark(1, out), &says);
    run(Shape::new((1, 2), 4), |out| mark(0, out)).unwrap();
}

#[test]
fn a_sum_without_atomics_and_a_plain_read_beside_them() {
    #[hip::kernel]
    fn count(is_atomic: bool, out: Scatter<u32>) {
        if is_atomic {
            out[0].atomic_add(1); // mixed: that
        } else {
            out[0].set(out[0].get() + 1); // sum: both
        }
        if block::rank() == 100 {
            out[1].set(out[0].get()); // mixed: this
        }
    }

    finds("sum", one_block(), |out| count(false, out), &["this read and the write"]);
    finds("mixed", one_block(), |out| count(true, out), &["the atomic write", "thread (99, 0, 0)"]);
}

#[test]
fn atomics_of_too_small_a_scope() {
    #[hip::kernel]
    fn count(scope: Scope, out: Scatter<u32>) {
        out[0].atomic(Relaxed, scope).fetch_add(1); // scope: both
    }

    finds("scope", Shape::new(2, 8), |out| count(Scope::Block, out), &["block-scoped"]);
    run(Shape::new(1, 8), |out| count(Scope::Block, out)).unwrap();
    run(Shape::new(2, 8), |out| count(Scope::Device, out)).unwrap();
}

#[test]
fn a_warp_sync_orders_only_its_warp_and_a_vote_nothing() {
    #[hip::kernel]
    fn swap(syncs: bool, distance: usize, out: Scatter<u32>) {
        out[block::rank()].set(1); // warp: that
        if syncs {
            warp::sync()
        } else {
            _ = warp::any(true)
        }
        out[128 + block::rank()].set(out[block::rank() ^ distance].get()); // warp: this
    }

    finds("warp", one_block(), |out| swap(false, 1, out), &["element 1 "]);
    finds("warp", one_block(), |out| swap(true, 64, out), &["element 64 "]);
    run(one_block(), |out| swap(true, 1, out)).unwrap();
}

#[test]
fn a_flag_that_does_not_order_its_data() {
    /// Each block looks back at the last one's sum, which any of its threads may have written.
    #[hip::kernel]
    fn chain(store: Ordering, load: Ordering, fences: Option<Scope>, out: Scatter<u32>) {
        let ((flags, sums), own) = (out.split_at(128), block_idx().x);
        let fence = |ordering| fences.into_iter().for_each(|scope| fence(ordering, scope));
        if own > 0 && block::rank() == 0 {
            wait_until(|| flags[own - 1].atomic(load, Scope::Device).load() == 1);
            fence(Acquire);
        }
        barrier();
        if block::rank() == own {
            let before: u32 = (0..own).map(|block| sums[block].get()).sum(); // flag: this
            sums[own].set(before + 1); // flag: that
        }
        barrier();
        if block::rank() == 0 {
            fence(Release);
            flags[own].atomic(store, Scope::Device).store(1);
        }
    }

    let shape = Shape::new(10, 70);
    for (store, load, fences) in
        [(Relaxed, Acquire, None), (Release, Relaxed, None), (Relaxed, Relaxed, Some(Scope::Block))]
    {
        finds("flag", shape, |out| chain(store, load, fences, out), &["element 128 "]);
    }
    assert_eq!(run(shape, |out| chain(Release, Acquire, None, out)).unwrap()[137], 512);
    run(shape, |out| chain(Relaxed, Relaxed, Some(Scope::Device), out)).unwrap();
}

#[test]
fn a_last_block_that_reads_the_others_results() {
    #[hip::kernel]
    fn total(ordering: Ordering, out: Scatter<u32>) {
        out[2 + global_id()].set(1); // last: that
        if out[0].atomic(ordering, Scope::Device).fetch_add(1) as usize + 1 == global_size() {
            out[1].set((0..global_size()).map(|i| out[2 + i].get()).sum()); // last: this
        }
    }

    finds("last", Shape::new(5, 50), |out| total(Release, out), &["block (4, 0, 0), thread (49,"]);
    assert_eq!(run(Shape::new(5, 50), |out| total(AcqRel, out)).unwrap()[1], 250);
}

#[test]
fn blocks_that_meet_without_a_grid_barrier() {
    #[hip::kernel]
    fn mirror(syncs: bool, out: Scatter<u32>) {
        for _ in 0..3 {
            out[global_id()].set(1); // grid: this
            if syncs {
                hip::grid::sync()
            } else {
                barrier()
            }
            out[128 + global_id()].set(out[127 - global_id()].get()); // grid: that
            hip::grid::sync();
        }
    }

    let shape = Shape::new(4, 32).cooperative();
    finds("grid", shape, |out| mirror(false, out), &["block (2, 0, 0)", "block (1, 0, 0)"]);
    run(shape, |out| mirror(true, out)).unwrap();
}

#[test]
fn overlapping_slots_of_different_sizes() {
    #[hip::kernel]
    fn overlap(reads_all: bool, out: Scatter<u32>) {
        let bytes = shared!([u8; 4]);
        bytes[block::rank()].set(1); // bytes: that
        if reads_all && block::rank() == 3 {
            out[0].set(u32::from_ne_bytes(bytes.get())); // bytes: this
        }
    }

    finds("bytes", Shape::new(1, 4), |out| overlap(true, out), &["race"]);
    run(Shape::new(1, 4), |out| overlap(false, out)).unwrap();
}

#[test]
fn shared_memory_that_this_block_has_not_written() {
    #[hip::kernel]
    fn stale(out: Scatter<u32>) {
        let tile = shared!([u32]); // stale: that
        if block_idx().x == 0 || block::rank() != 5 {
            tile[block::rank()].set(1);
        }
        barrier();
        out[tile[block::rank()].get() as usize].set(1); // stale: this
    }

    #[hip::kernel]
    fn histogram(_: Scatter<u32>) {
        let bins = shared!([u32; 4]); // bins: that
        bins[block::rank() % 4].atomic_add(1); // bins: this
    }

    let says = ["block (1, 0, 0), thread (5, 0, 0): read of unwritten", "element 5 "];
    finds("stale", Shape::new(2, 8).with_shared::<u32>(8), stale, &says);
    finds("bins", one_block(), histogram, &["read of unwritten"]);
}

#[test]
fn calls_that_only_some_threads_reach() {
    #[track_caller]
    fn helper() {
        barrier();
    }

    #[hip::kernel]
    fn diverge(case: u32, _: Scatter<u32>) {
        match (case, block::rank() < 10) {
            (0, true) => barrier(),                       // barrier: that
            (1, true) => _ = warp::shuffle(1_u32, 0),     // shuffle: that
            (2, true) => _ = warp::ballot(true),          // ballot: that
            (2, false) => _ = warp::ballot(false),        // ballot: this
            (3, true) => _ = block::reduce(1, u32::max),  // reduce: that
            (3, false) => _ = block::reduce(1, u32::min), // reduce: this
            (4, true) => helper(),                        // helper: that
            (4, false) => helper(),                       // helper: this
            (1, false) => barrier(),                      // shuffle: this
            (5, true) => return,
            _ => {}
        }
        barrier(); // barrier: this
    }

    for (name, case) in ["barrier", "shuffle", "ballot", "reduce", "helper"].into_iter().zip(0..) {
        let says = ["thread (10, 0, 0): divergence", "thread (0, 0, 0)"];
        finds(name, one_block(), |out| diverge(case, out), &says);
    }
    run(one_block(), |out| diverge(5, out)).unwrap();
}
