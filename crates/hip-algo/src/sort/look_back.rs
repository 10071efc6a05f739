//! Tells each block of a pass where its keys of each digit go.
//!
//! A tile has a word for each digit. It first holds the tile's own count, and later the place where the
//! tile's keys end. A block adds up the counts before it until it meets such an end.

use std::array;

use hip::prelude::*;
use hip::wait_until;

use super::RADIX;
use crate::tile;
use crate::tuning::LOOK_BACK;

/// Above this bit, a word says what it holds. Each pass has higher states, so none has to clear them.
const STATE_SHIFT: u32 = 56;

/// The zeroed words that a sort needs. Those before the first tile's hold each pass's tickets, and let
/// a block read past that tile.
pub fn words(tiles: usize) -> usize {
    (LOOK_BACK + tiles) * RADIX
}

/// A block's view of those words.
pub struct LookBack<'a> {
    words: &'a [Slot<u64>],
    pass: u32,
    pub tile: usize,
}

impl<'a> LookBack<'a> {
    /// # Safety
    /// There must be [`words`] for the launch's blocks, zeroed and then used by the earlier passes alone.
    #[inline(always)]
    pub unsafe fn join(words: &'a [Slot<u64>], pass: u32) -> Self {
        Self { words, pass, tile: tile::claim(words.get(pass as usize)) }
    }

    #[inline(always)]
    fn state(&self, is_end: bool) -> u64 {
        (u64::from(self.pass) * 2 + 1 + u64::from(is_end)) << STATE_SHIFT
    }

    /// A digit's word, `back` tiles before `tile`.
    #[inline(always)]
    fn word(&self, tile: usize, back: usize, digit: usize) -> &Slot<u64> {
        let index =
            tile.wrapping_add(LOOK_BACK - back).wrapping_mul(RADIX).wrapping_add(digit % RADIX);
        // SAFETY: `tile` is at most this block's, since a look-back stops at the first tile's end.
        unsafe { &*self.words.as_ptr().wrapping_add(index) }
    }

    /// Lets later tiles look past this one. Nothing precedes the first, so they wait for its end.
    #[inline(always)]
    pub fn publish_count(&self, digit: usize, count: u32) {
        if self.tile > 0 {
            self.word(self.tile, 0, digit).atomic_store(self.state(false) | u64::from(count));
        }
    }

    #[inline(always)]
    pub fn publish_end(&self, digit: usize, end: usize) {
        self.word(self.tile, 0, digit).atomic_store(self.state(true) | end as u64);
    }

    /// Where the keys of the earlier tiles end. There must be one.
    #[inline(always)]
    pub fn start(&self, digit: usize) -> usize {
        let (mut unread, mut sum) = (self.tile, 0_u64);
        let mut has_ended = false;
        wait_until(|| {
            // Several loads at once, since the wait for each is what takes the time.
            let words: [u64; LOOK_BACK] =
                array::from_fn(|back| self.word(unread, back + 1, digit).atomic_load());
            for word in words {
                if has_ended || word < self.state(false) {
                    break;
                }
                (unread, sum) = (unread.wrapping_sub(1), sum.wrapping_add(word));
                has_ended = word >= self.state(true);
            }
            has_ended
        });
        (sum % (1 << STATE_SHIFT)) as usize
    }
}
