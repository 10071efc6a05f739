//! The shape of a function's control flow.

use std::collections::{BTreeSet, HashMap};

use crate::llvm::{Block, Value};

/// The most blocks between a branch and its join that are worth looking through.
const MOST_BETWEEN: usize = 8;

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
