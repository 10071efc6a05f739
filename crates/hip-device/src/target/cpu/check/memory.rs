//! What is remembered of each word of memory.

use std::collections::HashMap;
use std::ops::Range;

use super::Site;
use super::history::{Event, Who};
use super::knowledge::Released;
use crate::Scope;

/// Fills fresh shared memory. A byte that has changed was written, if only through a raw pointer.
const UNWRITTEN: u8 = 0xa5;

const WORD: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Read,
    Write,
    AtomicRead(Scope),
    AtomicWrite(Scope),
}

impl Kind {
    fn writes(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite(_))
    }

    pub fn scope(self) -> Option<Scope> {
        match self {
            Self::Read | Self::Write => None,
            Self::AtomicRead(scope) | Self::AtomicWrite(scope) => Some(scope),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub who: Who,
    pub when: Event,
    pub kind: Kind,
    pub site: Site,
}

/// An access's part in one word.
struct Record {
    access: Access,
    mask: u32,
    /// What a plain write wrote.
    value: u32,
}

impl Record {
    /// Whether the two race unless one happens before the other.
    fn conflicts(&self, other: &Self) -> bool {
        let (a, b, overlap) = (self.access, other.access, self.mask & other.mask);
        if overlap == 0 || a.who == b.who || !(a.kind.writes() || b.kind.writes()) {
            return false;
        }
        if let (Some(first), Some(second)) = (a.kind.scope(), b.kind.scope()) {
            return first.min(second) == Scope::Block && a.who.block != b.who.block;
        }
        (a.kind, b.kind) != (Kind::Write, Kind::Write) || (self.value ^ other.value) & overlap != 0
    }
}

#[derive(Default)]
struct Word {
    /// The latest first.
    records: Vec<Record>,
    written: u32,
}

impl Word {
    /// Of accesses like the new one, keeps the latest from another lane, from another warp and from
    /// another block. A barrier or a warp's sync that orders those has ordered the rest.
    fn remember(&mut self, new: Record) {
        let (who, mut is_taken) = (new.access.who, [true, false, false, false]);
        self.records.retain(|old| {
            let other = old.access.who;
            let distance = match () {
                () if other.block != who.block => 3,
                () if other.warp != who.warp => 2,
                () => usize::from(other.rank != who.rank),
            };
            let is_alike = old.access.kind == new.access.kind && old.mask == new.mask;
            !(is_alike && std::mem::replace(&mut is_taken[distance], true))
        });
        self.written |= if new.access.kind.writes() { new.mask } else { 0 };
        self.records.reserve_exact(1);
        self.records.insert(0, new);
    }
}

/// A launch's global memory, or a block's shared memory.
#[derive(Default)]
pub(super) struct Memory {
    /// The kernel's buffers, or each use of `shared!` and its place in the source.
    regions: Vec<(Range<usize>, Option<Site>)>,
    words: HashMap<usize, Word>,
    pub released: HashMap<usize, Released>,
}

impl Memory {
    pub fn global(buffers: &[Range<usize>]) -> Self {
        Self { regions: buffers.iter().map(|it| (it.clone(), None)).collect(), ..Self::default() }
    }

    pub fn declare(&mut self, place: *mut [u8], site: Site) {
        if !place.is_empty() && !self.holds(place) {
            // SAFETY: the memory is this block's, and no thread has used it yet.
            unsafe { place.cast::<u8>().write_bytes(UNWRITTEN, place.len()) };
            self.regions.push((place.addr()..place.addr() + place.len(), Some(site)));
        }
    }

    pub fn holds(&self, place: *mut [u8]) -> bool {
        self.regions.iter().any(|(region, _)| region.contains(&place.addr()))
    }

    /// Whether some byte of a slot in shared memory has never been written.
    pub fn is_unwritten(&self, place: *mut [u8]) -> bool {
        (0..place.len()).any(|offset| {
            let byte = place.cast::<u8>().wrapping_add(offset);
            let is_written = |word: &Word| word.written.to_le_bytes()[byte.addr() % WORD] != 0;
            // SAFETY: the byte is in a slot, and no other thread runs.
            let is_unchanged = unsafe { byte.read() } == UNWRITTEN;
            is_unchanged && !self.words.get(&(byte.addr() / WORD)).is_some_and(is_written)
        })
    }

    /// Records an access, or returns an earlier one with which it races. Only a plain write has `value`.
    pub fn record(
        &mut self,
        place: *mut [u8],
        access: Access,
        value: &[u8],
        mut is_ordered: impl FnMut(&Access) -> bool,
    ) -> Result<(), Access> {
        let (start, end) = (place.addr(), place.addr() + place.len());
        for index in start / WORD..end.div_ceil(WORD) {
            let mut new = Record { access, mask: 0, value: 0 };
            for address in start.max(index * WORD)..end.min((index + 1) * WORD) {
                let shift = address % WORD * 8;
                new.mask |= 0xff << shift;
                new.value |= value.get(address - start).map_or(0, |&byte| u32::from(byte) << shift);
            }
            let word = self.words.entry(index).or_default();
            let races = |old: &&Record| old.conflicts(&new) && !is_ordered(&old.access);
            if let Some(old) = word.records.iter().find(races) {
                return Err(old.access);
            }
            word.remember(new);
        }
        Ok(())
    }

    /// Names a slot, in words that do not depend on its address.
    pub fn describe(&self, place: *mut [u8]) -> String {
        let mut regions = self.regions.iter().zip(1..);
        let Some(((region, site), number)) = regions.find(|(it, _)| it.0.contains(&place.addr()))
        else {
            return "a slot outside the kernel's buffers".into();
        };
        let element = (place.addr() - region.start) / place.len();
        match site {
            Some(site) => format!("element {element} of the shared memory declared at {site}"),
            None => format!("element {element} of the kernel's buffer {number}"),
        }
    }
}
