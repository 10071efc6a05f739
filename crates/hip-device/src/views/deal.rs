use crate::{block, block_dim, block_idx, global_id, global_size, grid_dim, target, warp};

/// The indices below some end that go to one of several players, who take them in turns.
///
/// Players with different seats never get the same index.
#[derive(Clone)]
pub(crate) struct Deal {
    next: usize,
    players: usize,
    end: usize,
    /// Whether it is known to have one index, in a way that the CPU's optimiser can see.
    #[cfg(not(hip_device))]
    is_once: bool,
}

impl Deal {
    /// The runtime keeps every count below 2^63, so no sum here overflows.
    #[inline]
    pub fn new(seat: usize, players: usize, end: usize) -> Self {
        Self {
            next: seat,
            players,
            end,
            #[cfg(not(hip_device))]
            is_once: false,
        }
    }

    #[inline]
    pub fn to_threads(end: usize) -> Self {
        Self::new(global_id(), global_size(), end)
    }

    /// For a view whose [`Need`](crate::abi::Need) asks for a player for each index. In a narrow version of
    /// the kernel nobody then has a second turn.
    ///
    /// Call it only while making a view, on a deal whose seat never falls as `x` rises and whose end is
    /// the same for a whole row. The CPU tests the last thread of a row, and trusts those before it.
    #[inline]
    pub fn needed(self) -> Self {
        #[cfg(not(hip_device))]
        if target::has_one_turn(self.next < self.end && self.end <= self.players) {
            // SAFETY: the index is below the old end.
            return Self { end: unsafe { self.next.unchecked_add(1) }, is_once: true, ..self };
        }
        Self { players: if target::is_narrow() { 1 << 48 } else { self.players }, ..self }
    }

    /// Every thread of a block gets the block's indices.
    #[inline]
    pub fn to_blocks(end: usize) -> Self {
        let (at, grid) = (block_idx(), grid_dim());
        if target::is_flat() {
            return Self::new(at.x, grid.x, end);
        }
        Self::new((at.z * grid.y + at.y) * grid.x + at.x, grid.volume(), end)
    }

    /// Every lane of a warp gets the warp's indices.
    #[inline]
    pub fn to_warps(end: usize) -> Self {
        let (blocks, warps) = (Self::to_blocks(end), block_dim().volume().div_ceil(warp::size()));
        Self::new(blocks.next * warps + block::rank() / warp::size(), blocks.players * warps, end)
    }

    #[inline]
    pub fn within_block(end: usize) -> Self {
        Self::new(block::rank(), block_dim().volume(), end)
    }

    #[inline]
    pub fn only_if(self, takes_part: bool) -> Self {
        Self { end: if takes_part { self.end } else { 0 }, ..self }
    }
}

impl Iterator for Deal {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = self.next;
        (index < self.end).then(|| {
            // SAFETY: see `new`.
            self.next = unsafe { index.unchecked_add(self.players) };
            #[cfg(not(hip_device))]
            if self.is_once {
                self.end = 0;
            }
            index
        })
    }
}
