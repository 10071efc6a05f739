use std::fmt::Debug;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use hip::prelude::*;
use hip::{Atomic, AtomicInteger, Scope, Value};

use crate::{input, shaped_output};

#[test]
fn arithmetic_updates_lose_nothing() {
    #[hip::kernel]
    fn update<T: Atomic + std::ops::Add<Output = T>>(x: &[T], out: Scatter<T>) {
        let own = x[global_id()];
        out[0].atomic_add(own);
        out[1].atomic(AcqRel, Scope::System).fetch_sub(own);
        out[2].atomic_min(own);
        out[3].atomic(Release, Scope::Device).fetch_max(own);
        let mut old = out[4].atomic_load();
        while let Err(found) = out[4].atomic_compare_exchange(old, old + own) {
            old = found;
        }
        out[6].atomic_add(out[5].atomic_swap(own));
    }

    fn check<T>(of: impl Fn(i32) -> T)
    where
        T: Atomic + Value + PartialEq + Debug + std::ops::Add<Output = T>,
    {
        let x: Vec<_> = (-20..70).map(&of).collect();
        let out = shaped_output(7, Shape::new(2, 45), |out| update(input(&x), out)).unwrap();
        assert_eq!(out[..5], [2205, -2205, -20, 69, 2205].map(&of));
        assert_eq!(out[5] + out[6], of(2205));
    }
    check(|i| i);
    check(|i| i64::from(i) << 33);
    check(|i| i as f32 / 2.0);
    check(|i| f64::from(i) / 2.0);
}

#[test]
fn unsigned_and_bit_updates_work_in_shared_memory() {
    #[hip::kernel]
    fn update<T: AtomicInteger>(x: &[T], out: Disjoint<T>) {
        let (slots, own) = (shared!([T; 5]), x[block::rank()]);
        if let Some(slot) = slots[..].get(block::rank()) {
            slot.atomic_store(own);
        }
        barrier();
        slots[0].atomic_and(own);
        slots[1].atomic(Relaxed, Scope::Block).fetch_or(own);
        slots[2].atomic(SeqCst, Scope::Block).fetch_xor(own);
        slots[3].atomic_min(own);
        slots[4].atomic_max(own);
        barrier();
        out.into_iter().for_each(|(i, out)| *out = slots[i].get());
    }

    let mut random = fastrand::Rng::with_seed(1);
    let x: Vec<_> = (0..70).map(|_| random.u64(..) & !0xf0 | 0xf00).collect();
    let fold = |start, op: fn(u64, u64) -> u64| x.iter().copied().fold(x[start], op);
    let bits = [fold(0, |a, b| a & b), fold(1, |a, b| a | b), fold(2, |a, b| a ^ b)];
    let out = shaped_output(5, Shape::new(1, 70), |out| update(input(&x), out)).unwrap();
    assert_eq!(out, [&bits[..], &[fold(3, u64::min), fold(4, u64::max)]].concat());
}

#[test]
fn every_ordering_and_scope_serves_every_kind_of_access() {
    #[hip::kernel]
    fn access(ordering: Ordering, scope: Scope, out: Scatter<u32>) {
        let slot = out[0].atomic(ordering, scope);
        slot.store(5);
        hip::fence(ordering, scope);
        assert_eq!(slot.fetch_add(2), 5);
        assert!(slot.compare_exchange(5, 1) == Err(7) && slot.compare_exchange(7, 9) == Ok(7));
        out[1].set(slot.load());
    }

    for ordering in [Relaxed, Acquire, Release, AcqRel, SeqCst] {
        for scope in [Scope::Block, Scope::Device, Scope::System] {
            let out = shaped_output(2, Shape::new(1, 1), |out| access(ordering, scope, out));
            assert_eq!(out.unwrap(), [9, 9]);
        }
    }
}
