//! Chooses the length of a cyclic convolution, and the steps that make it.

use crate::block::columns::RADICES;
use crate::block::{Layout, Plan};

/// The length is that of a block's signal, times `halves`, times the radix of each cut.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub cuts: Vec<usize>,
    pub halves: usize,
    pub block: usize,
}

/// With more, indices would not fit in 32 bits.
const MOST_CUTS: usize = 4;

impl Route {
    pub fn len(&self) -> usize {
        self.cuts.iter().product::<usize>() * self.halves * self.block
    }

    /// The cheapest route whose length `suits`.
    pub fn cheapest(suits: impl Fn(usize) -> bool) -> Option<Self> {
        let longest = Layout::LONGEST.len();
        let blocks = Plan::<f32>::lengths().map(|block| (1, block)).chain([(2, longest)]);
        let mut routes: Vec<_> =
            blocks.map(|(halves, block)| Self { cuts: Vec::new(), halves, block }).collect();
        // A cut is a pass over memory, and so costs more than any length that it could save.
        for _ in 0..=MOST_CUTS {
            let suitable = routes.iter().filter(|route| suits(route.len()));
            if let Some(best) = suitable.min_by_key(|route| route.cost()) {
                return Some(best.clone());
            }
            routes = routes.iter().flat_map(Self::with_one_more_cut).collect();
        }
        None
    }

    fn with_one_more_cut(&self) -> impl Iterator<Item = Self> {
        let radices = RADICES.into_iter().filter(|radix| radix >= self.cuts.last().unwrap_or(&2));
        radices.map(|radix| Self { cuts: [&self.cuts[..], &[radix]].concat(), ..*self })
    }

    /// A thread has 16 slots, and those that a radix leaves over cost some time too.
    fn cost(&self) -> usize {
        let step = |radix: usize| 8 + 8 * 16 / (16 / radix * radix);
        let cuts: usize = self.cuts.iter().map(|&radix| step(radix)).sum();
        self.len() * (cuts + step(self.block / 256) + self.halves)
    }
}
