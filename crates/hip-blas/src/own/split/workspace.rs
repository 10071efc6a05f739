use hip::Result;
use hip::prelude::*;

use super::Ranges;
use super::kernel::Partial;
use super::pack::{Fragments, Stage};
use super::ring::CONSUMER_WARPS;
use super::schedule::Schedule;

/// The memory that a product's blocks use in turn. It is all there before the first writes `c`.
pub struct Workspace {
    /// The packed factors. In both, all the chunks of some rows or columns come before those of the next.
    pub a: Buffer<Fragments>,
    pub b: Buffer<Stage>,
    /// The [`Ranges`], and then a count of finished parts for each warp of each cut tile.
    pub state: Buffer<u32>,
    /// The sums of those parts.
    pub partials: Buffer<Partial>,
}

impl Workspace {
    pub fn new(stream: &Stream, schedules: impl Iterator<Item = Schedule> + Clone) -> Result<Self> {
        let most =
            |size: fn(Schedule) -> u32| schedules.clone().map(size).max().unwrap_or(0) as usize;
        Ok(Self {
            a: stream.unspecified(most(|it| 2 * it.down * it.chunks))?,
            b: stream.unspecified(most(|it| it.across * it.chunks))?,
            state: stream.unspecified(Ranges::WORDS + CONSUMER_WARPS * most(|it| it.cut))?,
            partials: stream.unspecified(CONSUMER_WARPS * most(|it| it.cut * it.parts))?,
        })
    }
}
