//! Chooses the length of a cyclic convolution, and the steps that make it.

use hip::Device;

use crate::Real;
use crate::block::Plan;
use crate::block::columns::{RADICES, signals};

/// The length is that of a block's signal, times the radix of each cut.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub cuts: Vec<usize>,
    pub block: usize,
}

/// With more, indices would not fit in 32 bits.
const MOST_CUTS: usize = 4;

impl Route {
    pub fn len(&self) -> usize {
        self.cuts.iter().product::<usize>() * self.block
    }

    /// The cheapest route whose length `suits`.
    pub fn cheapest<T: Real>(device: &Device, suits: impl Fn(usize) -> bool) -> Option<Self> {
        let mut routes: Vec<_> =
            Plan::<T>::lengths(device).map(|block| Self { cuts: Vec::new(), block }).collect();
        // A cut is two passes over memory, and so costs more than any length that it could save.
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

    /// A thread has 16 slots. Those that a radix leaves over cost some time too, and more than 16 are slow.
    fn cost(&self) -> usize {
        let step =
            |radix: usize| if radix > 16 { 24 } else { 8 + 8 * 16 / (signals(radix) * radix) };
        self.len()
            * (self.cuts.iter().map(|&radix| step(radix)).sum::<usize>() + step(self.block / 256))
    }
}
