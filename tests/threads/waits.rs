use std::sync::atomic::Ordering::{Acquire, Release};

use hip::prelude::*;
use hip::{Platform, Scope, arch, clock, wait_until};

use crate::{panic_of, shaped_output};

/// Each block waits for the one that started before it, and passes on a running sum.
#[hip::kernel]
fn relay(failing: usize, state: Scatter<usize>) {
    let (tickets, turn, sum) = (&state[0], &state[1], &state[2]);
    if block::rank() == 0 {
        let own = tickets.atomic_add(1);
        wait_until(|| turn.atomic(Acquire, Scope::Device).load() == own);
        assert!(own != failing, "dropped the baton");
        sum.set(sum.get() + own);
        turn.atomic(Release, Scope::Device).store(own + 1);
    }
}

#[test]
fn a_block_waits_for_those_that_started_before_it() {
    let state = shaped_output(3, Shape::new(40, 70), |state| relay(usize::MAX, state));
    assert_eq!(state.unwrap(), [40, 40, 780]);
}

#[test]
fn a_panic_ends_every_wait() {
    let panic = panic_of(shaped_output(3, Shape::new(40, 70), |state| relay(2, state)));
    assert_eq!(panic.message, "dropped the baton");
}

#[test]
fn a_warp_waits_for_a_later_one_of_its_block() {
    #[hip::kernel]
    fn hand_down(out: Scatter<u32>) {
        let own = block::rank() / warp::size();
        if own < 2 {
            wait_until(|| warp::all(out[own + 1].atomic_load() != 0));
        }
        let value = warp::reduce(out[own + 1].atomic_load() + 1, u32::max);
        if warp::lane() == 0 {
            out[own].atomic_store(value);
        }
    }

    let threads = 3 * Device::best().unwrap().warp_size();
    assert_eq!(shaped_output(4, Shape::new(1, threads), hand_down).unwrap(), [3, 2, 1, 0]);
}

#[test]
fn a_thread_that_unwinds_skips_its_destructors_barrier() {
    struct Meets;

    impl Drop for Meets {
        fn drop(&mut self) {
            barrier();
        }
    }

    #[hip::kernel]
    fn fail(out: Scatter<u32>) {
        let _meets = Meets;
        assert!(block::rank() != 1 && block::rank() != 2, "thread {}", block::rank());
        out[0].set(1);
    }

    let panic = panic_of(shaped_output(1, Shape::new(1, 4), fail));
    assert_eq!(panic.message, format!("thread {}", panic.thread.x));
}

#[test]
fn a_kernel_knows_its_platform() {
    #[hip::kernel]
    fn look(out: Scatter<[u8; 3]>) {
        out[0].set([arch::is_amd(), arch::is_nvidia(), arch::is_cpu()].map(u8::from));
    }

    let platform = Device::best().unwrap().platform();
    let expected =
        [Platform::Amd, Platform::Nvidia, Platform::Cpu].map(|each| u8::from(each == platform));
    assert_eq!(shaped_output(1, Shape::new(1, 1), look).unwrap(), [expected]);
}

#[test]
fn clocks_move_on() {
    #[hip::kernel]
    fn read_twice(out: Scatter<[u64; 2]>) {
        out[0].set([clock::cycles(), clock::steady()]);
        for _ in 0..5000 {
            clock::nap(100);
        }
        out[1].set([clock::cycles(), clock::steady()]);
    }

    let readings = shaped_output(2, Shape::new(1, 1), read_twice).unwrap();
    let ([cycles, steady], [later_cycles, later_steady]) = (readings[0], readings[1]);
    if cycles == 0 && later_cycles == 0 {
        return println!("skipped: this device, like some emulated ones, has no clocks");
    }
    assert!(later_cycles != cycles && later_steady > steady, "{readings:?}");
}
