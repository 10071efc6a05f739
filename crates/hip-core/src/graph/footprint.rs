//! The memory that a graph uses, as if it were one operation.

use std::collections::{HashMap, HashSet};

use crate::allocation::Hold;
use crate::order::{Access, Span};
use crate::{Device, Result};

#[derive(Default)]
pub(super) struct Footprint {
    spans: Vec<Span>,
    seen: HashSet<Span>,
    /// By its start, each buffer, with the spans of it that the graph overwrites.
    buffers: HashMap<usize, (Hold, Vec<Span>)>,
}

impl Footprint {
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// Adds the memory of the graph's next operation.
    pub fn add(&mut self, device: &Device, spans: &[Span]) -> Result<()> {
        let spans = spans.iter().filter(|span| span.bytes > 0);
        let holds = spans.clone().map(|span| Hold::of(device, span)).collect::<Result<Vec<_>>>()?;
        for (&span, hold) in spans.zip(holds) {
            let (_, overwritten) = self.buffers.entry(hold.start()).or_insert((hold, Vec::new()));
            // What the graph itself has written is no input, so an old failure there must not carry over.
            let covers =
                |old: &Span| old.start <= span.start && span.range().end <= old.range().end;
            if !overwritten.iter().any(covers) && self.seen.insert(span) {
                self.spans.push(span);
                overwritten.extend((span.access == Access::Overwrite).then_some(span));
            }
        }
        Ok(())
    }
}
