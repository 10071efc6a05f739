//! Follows the threads of one block.

use std::sync::atomic::Ordering;

use super::history::{Event, History, START, Who};
use super::knowledge::Knowledge;
use super::memory::{Access, Kind, Memory};
use super::report::Fault;
use super::{Global, Operation, Site};
use crate::Scope;
use crate::target::cpu::primitives::thread_rank;
use crate::target::cpu::thread::CURRENT;

/// Where threads wait for one another.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::target::cpu) enum Meeting {
    Barrier,
    WarpSync,
    /// A shuffle or a vote, which orders no memory.
    Exchange,
}

#[derive(Clone, Default)]
struct Thread {
    knowledge: Knowledge,
    waits_at: Option<(Meeting, Site)>,
}

pub(super) struct Block {
    number: usize,
    threads: Vec<Thread>,
    last_barrier: Event,
    pub shared: Memory,
    /// A read of unwritten memory. If the write comes before the next barrier, the race says more.
    pub suspected: Option<Fault>,
}

impl Block {
    pub fn new(number: usize) -> Self {
        let size = CURRENT.with(|current| current.block_dim.get().volume());
        let threads = vec![Thread::default(); size];
        Self { number, threads, last_barrier: START, shared: Memory::default(), suspected: None }
    }

    fn who(&self, rank: usize) -> Who {
        let warp_size = CURRENT.with(|current| current.warp_size.get());
        Who { block: self.number, warp: (rank / warp_size) as u16, rank: rank as u16 }
    }

    /// Reports a read of unwritten memory that no race has explained.
    pub fn confirm(&mut self) -> Result<(), Fault> {
        self.suspected.take().map_or(Ok(()), Err)
    }

    pub fn access(
        &mut self,
        global: &mut Global,
        place: *mut [u8],
        kind: Kind,
        value: &[u8],
        site: Site,
    ) -> Result<(), Fault> {
        if place.is_empty() {
            return Ok(());
        }
        let (Global { history, memory }, rank) = (global, thread_rank());
        let access = Access { who: self.who(rank), when: history.now(), kind, site };
        if kind == Kind::Read {
            self.expect_written(place, site);
        }
        let (past, barrier) = (self.threads[rank].knowledge.past, self.last_barrier);
        let is_ordered = |old: &Access| {
            (old.who.block == access.who.block && old.when <= barrier)
                || history.precedes(old.who, old.when, past)
        };
        let memory = if self.shared.holds(place) { &mut self.shared } else { memory };
        let outcome = memory.record(place, access, value, is_ordered);
        outcome.map_err(|earlier| Fault::race(&memory.describe(place), access, earlier))
    }

    fn expect_written(&mut self, place: *mut [u8], site: Site) {
        if self.suspected.is_none() && self.shared.holds(place) && self.shared.is_unwritten(place) {
            let who = self.who(thread_rank());
            self.suspected = Some(Fault::unwritten(&self.shared.describe(place), who, site));
        }
    }

    pub fn atomic(
        &mut self,
        global: &mut Global,
        place: *mut [u8],
        operation: Operation,
        ordering: Ordering,
        scope: Scope,
        site: Site,
    ) -> Result<(), Fault> {
        let (rank, is_shared) = (thread_rank(), self.shared.holds(place));
        let who = self.who(rank);
        let memory = if is_shared { &mut self.shared } else { &mut global.memory };
        let mut released = memory.released.remove(&place.addr()).unwrap_or_default();
        if operation == Operation::Store {
            released = Default::default();
        } else {
            self.expect_written(place, site);
            let knowledge = &mut self.threads[rank].knowledge;
            knowledge.load(&mut global.history, who, &released, (ordering, scope));
        }
        if operation == Operation::Load {
            self.access(global, place, Kind::AtomicRead(scope), &[], site)?;
        } else {
            self.access(global, place, Kind::AtomicWrite(scope), &[], site)?;
            let knowledge = &self.threads[rank].knowledge;
            knowledge.store(&mut global.history, who, &mut released, (ordering, scope));
        }
        let memory = if is_shared { &mut self.shared } else { &mut global.memory };
        memory.released.insert(place.addr(), released);
        Ok(())
    }

    pub fn fence(&mut self, history: &mut History, ordering: Ordering, scope: Scope) {
        let who = self.who(thread_rank());
        self.threads[thread_rank()].knowledge.fence(history, who, ordering, scope);
    }

    pub fn arrive(&mut self, meeting: Meeting, site: Site) {
        self.threads[thread_rank()].waits_at = Some((meeting, site));
    }

    /// Makes sure that these threads wait at one call, and lets each know what the others do.
    pub fn meet(&mut self, history: &mut History, ranks: &[usize]) -> Result<(), Fault> {
        let arrival = |&rank: &usize| Some((self.who(rank), self.threads[rank].waits_at?));
        let mut arrivals = ranks.iter().filter_map(arrival);
        let Some((first, call)) = arrivals.next() else { return Ok(()) };
        if let Some(other) = arrivals.find(|(_, other)| *other != call) {
            return Err(Fault::divergence(other, (first, call)));
        }
        let group = match (call.0, first.groups()) {
            (Meeting::Exchange, _) => return Ok(()),
            (Meeting::WarpSync, [_, warp, _]) => warp,
            (Meeting::Barrier, [.., block]) => block,
        };
        let mut pasts: Vec<_> = ranks.iter().map(|&it| self.threads[it].knowledge.past).collect();
        pasts.dedup();
        let joined = pasts.into_iter().fold(START, |all, past| history.join(all, past));
        let event = history.cover(joined, group);
        ranks.iter().for_each(|&rank| self.threads[rank].knowledge.past = event);
        if call.0 == Meeting::Barrier {
            self.last_barrier = event;
            self.confirm()?;
        }
        Ok(())
    }
}
