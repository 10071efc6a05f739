//! The product by shuffles and ordinary arithmetic, where there is no matrix unit.

use super::layout::{CDNA, Layouts, RDNA4};
use super::{Input, SIZE, Sums, Words, unit};
use crate::unrolled::unrolled;
use crate::warp;

#[cfg_attr(target_arch = "nvptx64", expect(dead_code))]
#[inline(always)]
pub fn layouts() -> &'static Layouts {
    if warp::size() == 64 { &CDNA } else { &RDNA4 }
}

#[inline(always)]
pub fn multiply<T: Input>(a: Words, b: Words, mut sums: Sums) -> Sums {
    let lane = warp::lane();
    unrolled(SIZE / 2, |pair| {
        // Lanes want different rows, but each layout keeps them in the register that lane 0 wants.
        let fetch = |words: &Words, row, first_lanes_row| {
            let operand = &unit::layouts().operand;
            let word = words[operand.register_of(first_lanes_row, 2 * pair) / 2];
            let source = operand.lane_of(row, 2 * pair) as u32;
            let [low, high]: [T; 2] = bytemuck::cast(crate::target::shuffle(word, source));
            (low.widen(), high.widen())
        };
        let accumulator = &unit::layouts().accumulator;
        let (mut rows, mut columns) = ([None; SIZE], [None; SIZE]);
        unrolled(accumulator.registers(), |register| {
            let (own, first) =
                (accumulator.position(lane, register), accumulator.position(0, register));
            let a = *rows[first.0].get_or_insert_with(|| fetch(&a, own.0, first.0));
            let b = *columns[first.1].get_or_insert_with(|| fetch(&b, own.1, first.1));
            sums[register] = a.1.mul_add(b.1, a.0.mul_add(b.0, sums[register]));
        });
    });
    sums
}
