//! MFMA on CDNA, and WMMA on RDNA 3 and 4.

use super::layout::{CDNA, Layouts, RDNA3, RDNA4};
use super::{Input, Sums, Words, plain};
use crate::arch::{self, Arch::Gfx};

#[repr(simd)]
struct Vector<T, const N: usize>([T; N]);

type Sums4 = Vector<f32, 4>;
type Sums8 = Vector<f32, 8>;

// The last three arguments of an MFMA would broadcast between lanes.
#[expect(improper_ctypes)]
unsafe extern "unadjusted" {
    #[link_name = "llvm.amdgcn.mfma.f32.16x16x16f16"]
    safe fn mfma_f16(
        a: Vector<f16, 4>,
        b: Vector<f16, 4>,
        c: Sums4,
        _: u32,
        _: u32,
        _: u32,
    ) -> Sums4;
    #[link_name = "llvm.amdgcn.mfma.f32.16x16x16bf16.1k"]
    safe fn mfma_bf16(
        a: Vector<u16, 4>,
        b: Vector<u16, 4>,
        c: Sums4,
        _: u32,
        _: u32,
        _: u32,
    ) -> Sums4;
    #[link_name = "llvm.amdgcn.mfma.f32.16x16x8bf16"]
    safe fn mfma_bf16_k8(
        a: Vector<u16, 2>,
        b: Vector<u16, 2>,
        c: Sums4,
        _: u32,
        _: u32,
        _: u32,
    ) -> Sums4;
    #[link_name = "llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16"]
    safe fn rdna3_f16(a: Vector<f16, 16>, b: Vector<f16, 16>, c: Sums8) -> Sums8;
    #[link_name = "llvm.amdgcn.wmma.f32.16x16x16.bf16.v8f32.v16i16"]
    safe fn rdna3_bf16(a: Vector<u16, 16>, b: Vector<u16, 16>, c: Sums8) -> Sums8;
    #[link_name = "llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16"]
    safe fn rdna4_f16(a: Vector<f16, 8>, b: Vector<f16, 8>, c: Sums8) -> Sums8;
    #[link_name = "llvm.amdgcn.wmma.f32.16x16x16.bf16.v8f32.v8i16"]
    safe fn rdna4_bf16(a: Vector<u16, 8>, b: Vector<u16, 8>, c: Sums8) -> Sums8;
}

enum Unit {
    Cdna1,
    Cdna,
    Rdna3,
    Rdna4,
    None,
}

fn unit() -> Unit {
    match arch::current() {
        Gfx(0x908) => Unit::Cdna1,
        Gfx(0x90a | 0x942 | 0x950) => Unit::Cdna,
        Gfx(0x1100..0x1200) => Unit::Rdna3,
        Gfx(0x1200 | 0x1201) => Unit::Rdna4,
        _ => Unit::None,
    }
}

pub fn layouts() -> &'static Layouts {
    match unit() {
        Unit::Cdna1 | Unit::Cdna => &CDNA,
        Unit::Rdna3 => &RDNA3,
        Unit::Rdna4 => &RDNA4,
        Unit::None => plain::layouts(),
    }
}

pub fn multiply<T: Input>(a: Words, b: Words, c: Sums) -> Sums {
    match (unit(), T::IS_BF16) {
        (Unit::Cdna1 | Unit::Cdna, false) => sums(mfma_f16(first(a), first(b), first(c), 0, 0, 0)),
        (Unit::Cdna1, true) => {
            let half = |i: usize, c| mfma_bf16_k8(first([a[i]]), first([b[i]]), c, 0, 0, 0);
            sums(half(1, half(0, first(c))))
        }
        (Unit::Cdna, true) => sums(mfma_bf16(first(a), first(b), first(c), 0, 0, 0)),
        (Unit::Rdna3, false) => sums(rdna3_f16(first(a), first(b), first(c))),
        (Unit::Rdna3, true) => sums(rdna3_bf16(first(a), first(b), first(c))),
        (Unit::Rdna4, false) => sums(rdna4_f16(first(a), first(b), first(c))),
        (Unit::Rdna4, true) => sums(rdna4_bf16(first(a), first(b), first(c))),
        (Unit::None, _) => plain::multiply::<T>(a, b, c),
    }
}

/// As many of the registers as an instruction takes.
fn first<From: bytemuck::Pod, T, const N: usize>(registers: From) -> Vector<T, N> {
    const { assert!(size_of::<Vector<T, N>>() <= size_of::<From>()) };
    // SAFETY: there are enough bytes, and any bits are a vector of the numbers that this file uses.
    unsafe { std::mem::transmute_copy(&registers) }
}

fn sums<const N: usize>(vector: Vector<f32, N>) -> Sums {
    const { assert!(size_of::<Vector<f32, N>>() <= size_of::<Sums>()) };
    let mut sums = Sums::default();
    // SAFETY: there is room, and the elements have one type.
    unsafe { sums.as_mut_ptr().cast::<Vector<f32, N>>().write_unaligned(vector) };
    sums
}
