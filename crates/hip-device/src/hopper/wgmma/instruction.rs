//! `wgmma.mma_async`, whose text names the shape, the type and every register of the accumulator.

use crate::mma::Input;

/// One instruction. `$factors` is the text after the accumulator, and `$operands` what that names.
macro_rules! instruction {
    ($n:literal, $type:literal, [$($i:literal)*], $d:ident, $add:ident, $factors:literal, $($operands:tt)*) => {
        ptx!(
            sm_90a,
            "{{ .reg .pred add; setp.ne.u32 add, {add}, 0;",
            concat!(
                "wgmma.mma_async.sync.aligned.m64n", $n, "k16.f32.", $type, ".", $type,
                " {{{0}", $(", {", $i, "}",)* "}}, ", $factors, "; }}"
            ),
            inout(reg32) $d[0],
            $(inout(reg32) $d[$i],)*
            add = in(reg32) u32::from($add),
            $($operands)*
        )
    };
}

/// Picks the instruction for the `T` and `N` in scope. Each width adds its registers to those before it.
macro_rules! choose {
    (@widths [$($before:literal)*] [] $($rest:tt)*) => {};
    (@widths [$($before:literal)*] [$n:literal: [$($own:literal)*] $($wider:tt)*] $($rest:tt)*) => {
        if const { N == $n && T::IS_BF16 } {
            instruction!($n, "bf16", [$($before)* $($own)*], $($rest)*);
        } else if const { N == $n } {
            instruction!($n, "f16", [$($before)* $($own)*], $($rest)*);
        }
        choose!(@widths [$($before)* $($own)*] [$($wider)*] $($rest)*);
    };
    ($($rest:tt)*) => {
        choose!(@widths [] [
            64: [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31]
            128: [32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47
                48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63]
            192: [64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79
                80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95]
            256: [96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111
                112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127]
        ] $($rest)*);
    };
}

/// # Safety
/// As for `Accumulator::multiply`.
#[inline(always)]
pub unsafe fn from_shared<T: Input, const N: usize, const A_IS_MN: bool, const B_IS_MN: bool>(
    d: &mut [f32; 128],
    a: u64,
    b: u64,
    add: bool,
) {
    // SAFETY: the caller's duty.
    unsafe {
        choose!(
            d, add, "{a}, {b}, add, 1, 1, {a_is_mn}, {b_is_mn}",
            a = in(reg64) a, b = in(reg64) b, a_is_mn = const A_IS_MN as u8, b_is_mn = const B_IS_MN as u8
        );
    }
}

/// # Safety
/// As for `Accumulator::multiply`.
#[inline(always)]
pub unsafe fn from_registers<T: Input, const N: usize, const B_IS_MN: bool>(
    d: &mut [f32; 128],
    a: [u32; 4],
    b: u64,
    add: bool,
) {
    // SAFETY: the caller's duty.
    unsafe {
        choose!(
            d, add, "{{{a0}, {a1}, {a2}, {a3}}}, {b}, add, 1, 1, {b_is_mn}",
            a0 = in(reg32) a[0], a1 = in(reg32) a[1], a2 = in(reg32) a[2], a3 = in(reg32) a[3],
            b = in(reg64) b, b_is_mn = const B_IS_MN as u8
        );
    }
}
