//! The shape of a function's control flow.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::llvm::{Block, Value};

/// The most blocks between a branch and its join that are worth looking through.
const MOST_BETWEEN: usize = 8;

pub struct Loop {
    pub header: Block,
    pub blocks: HashSet<Block>,
    latches: Vec<Block>,
}

impl Loop {
    /// In no particular order of blocks.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// Whether the loop has an option whose name starts so.
    pub fn has_option(&self, start: &str) -> bool {
        self.ends().iter().any(|end| end.has_loop_option(start))
    }

    /// Whether a value is worked out inside the loop.
    pub fn holds(&self, value: Value) -> bool {
        value.opcode().is_some() && self.blocks.contains(&value.block())
    }

    /// The branches that jump back to its start.
    pub fn ends(&self) -> Vec<Value> {
        self.latches.iter().map(|latch| latch.terminator()).collect()
    }
}

/// The reachable blocks, each before its successors except along a loop's way back.
pub struct Order {
    pub blocks: Vec<Block>,
    positions: HashMap<Block, usize>,
}

impl Order {
    pub fn of(function: Value) -> Self {
        fn visit(block: Block, seen: &mut HashMap<Block, usize>, finished: &mut Vec<Block>) {
            if seen.insert(block, 0).is_none() {
                block.successors().into_iter().for_each(|next| visit(next, seen, finished));
                finished.push(block);
            }
        }
        let (mut positions, mut blocks) = (HashMap::new(), Vec::new());
        function.blocks().take(1).for_each(|entry| visit(entry, &mut positions, &mut blocks));
        blocks.reverse();
        positions.extend(blocks.iter().copied().zip(0..));
        Self { blocks, positions }
    }

    pub fn loops(&self) -> Vec<Loop> {
        let starting_at = |&header: &Block| {
            let is_later = |block: &Block| self.positions.get(block) >= self.positions.get(&header);
            let latches: Vec<_> = header.predecessors().into_iter().filter(is_later).collect();
            let (mut blocks, mut pending) = (HashSet::from([header]), latches.clone());
            while let Some(block) = pending.pop() {
                if blocks.insert(block) {
                    pending.extend(block.predecessors().into_iter().filter(is_later));
                }
            }
            (!latches.is_empty()).then_some(Loop { header, blocks, latches })
        };
        self.blocks.iter().filter_map(starting_at).collect()
    }

    /// The block where all paths from `start` meet again, and the blocks between, if nothing else leads
    /// into them and they hold no loop. It runs exactly when `start` does.
    pub fn join_after(&self, start: Block) -> Option<(Vec<Block>, Block)> {
        let (mut region, mut frontier) = (vec![start], BTreeSet::new());
        while region.len() <= MOST_BETWEEN {
            let last = region[region.len() - 1];
            let successors: Vec<_> =
                last.successors().iter().map(|next| self.positions[next]).collect();
            if successors.is_empty() || successors.iter().any(|&next| next <= self.positions[&last])
            {
                return None;
            }
            frontier.extend(successors);
            let next = self.blocks[frontier.pop_first()?];
            if !next.predecessors().iter().all(|earlier| region.contains(earlier)) {
                return None;
            }
            if frontier.is_empty() {
                return Some((region.split_off(1), next));
            }
            region.push(next);
        }
        None
    }
}
