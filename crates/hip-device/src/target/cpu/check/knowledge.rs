//! How atomics and fences carry happens-before from thread to thread.

use std::collections::HashMap;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

use super::history::{Event, History, START, Who};
use crate::Scope;

/// An event for each scope: what passes within a block, and what also passes between blocks.
#[derive(Clone, Copy, Default)]
struct Scoped {
    near: Event,
    far: Event,
}

impl Scoped {
    fn add(&mut self, history: &mut History, Self { near, far }: Self) {
        *self = Self { near: history.join(self.near, near), far: history.join(self.far, far) };
    }

    fn within(self, scope: Scope) -> Self {
        Self { far: if scope == Scope::Block { START } else { self.far }, ..self }
    }
}

/// What has been released through one slot since its last atomic store.
#[derive(Default)]
pub(super) struct Released {
    near: HashMap<usize, Event>,
    far: Event,
}

/// What one thread knows of the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Knowledge {
    /// What happens before its next step, apart from its own steps.
    pub past: Event,
    /// What its relaxed loads have seen, and a fence would acquire.
    seen: Scoped,
    /// What its fences have released, and a relaxed store would pass on.
    fenced: Scoped,
}

impl Knowledge {
    /// The reading half of an atomic operation.
    pub fn load(
        &mut self,
        history: &mut History,
        who: Who,
        from: &Released,
        (ordering, scope): (Ordering, Scope),
    ) {
        let near = from.near.get(&who.block).copied().unwrap_or(START);
        let found = Scoped { near, far: from.far }.within(scope);
        self.seen.add(history, found);
        self.acquire(history, found, ordering);
    }

    /// The writing half of an atomic operation.
    pub fn store(
        &self,
        history: &mut History,
        who: Who,
        to: &mut Released,
        (ordering, scope): (Ordering, Scope),
    ) {
        let Scoped { near, far } = self.release(history, who, ordering, scope).within(scope);
        if near != START {
            let known = to.near.entry(who.block).or_default();
            *known = history.join(*known, near);
            to.far = history.join(to.far, far);
        }
    }

    pub fn fence(&mut self, history: &mut History, who: Who, ordering: Ordering, scope: Scope) {
        self.acquire(history, self.seen.within(scope), ordering);
        self.fenced = self.release(history, who, ordering, scope);
    }

    fn acquire(&mut self, history: &mut History, Scoped { near, far }: Scoped, ordering: Ordering) {
        if !matches!(ordering, Relaxed | Release) {
            let both = history.join(near, far);
            self.past = history.join(self.past, both);
        }
    }

    fn release(&self, history: &mut History, who: Who, ordering: Ordering, scope: Scope) -> Scoped {
        if matches!(ordering, Relaxed | Acquire) {
            return self.fenced;
        }
        let [thread, ..] = who.groups();
        let near = history.cover(self.past, thread);
        Scoped { near, far: if scope == Scope::Block { self.fenced.far } else { near } }
    }
}
