//! `mma.sync`, which makes 16 rows and 8 columns at a time.

use std::arch::asm;

use super::layout::{Layouts, MMA_SYNC};
use super::{Input, Sums, Words, plain};
use crate::arch::sm_at_least;

/// Adds to the four sums `$c`. The operands are lists of words, in the order that PTX gives them.
macro_rules! mma {
    ($shape:literal, $type:literal, $c:ident, $operands:literal, $($word:expr),*) => {
        // SAFETY: it touches only these registers, and the caller has checked the architecture.
        unsafe {
            asm!(
                concat!(
                    "mma.sync.aligned.", $shape, ".row.col.f32.", $type, ".", $type, ".f32 ",
                    "{{{0}, {1}, {2}, {3}}}, ", $operands, ", {{{0}, {1}, {2}, {3}}};"
                ),
                inout(reg32) $c[0], inout(reg32) $c[1], inout(reg32) $c[2], inout(reg32) $c[3],
                $(in(reg32) $word,)*
                options(nomem, nostack),
            )
        }
    };
}

pub fn layouts() -> &'static Layouts {
    &MMA_SYNC
}

pub fn multiply<T: Input>(a: Words, b: Words, c: Sums) -> Sums {
    if !(sm_at_least::<80>() || !T::IS_BF16 && sm_at_least::<75>()) {
        return plain::multiply::<T>(a, b, c);
    }
    let [left, right]: [[f32; 4]; 2] = bytemuck::cast(c);
    bytemuck::cast([half::<T>(a, [b[0], b[1]], left), half::<T>(a, [b[2], b[3]], right)])
}

#[rustfmt::skip]
fn half<T: Input>(a: Words, b: [u32; 2], mut c: [f32; 4]) -> [f32; 4] {
    if T::IS_BF16 {
        mma!("m16n8k16", "bf16", c, "{{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}", a[0], a[2], a[1], a[3], b[0], b[1]);
    } else if sm_at_least::<80>() {
        mma!("m16n8k16", "f16", c, "{{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}", a[0], a[2], a[1], a[3], b[0], b[1]);
    } else {
        mma!("m16n8k8", "f16", c, "{{{4}, {5}}}, {{{6}}}", a[0], a[2], b[0]);
        mma!("m16n8k8", "f16", c, "{{{4}, {5}}}, {{{6}}}", a[1], a[3], b[1]);
    }
    c
}
