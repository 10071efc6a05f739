//! Products with at least two short sides: which kernel makes them, and where that beats the vendor's.

use hip::prelude::*;
use hip::{Platform, Result};

use super::staged::{Packed, SHORT};
use super::{batched, plainly, skinny};
use crate::product::{Operand, Product};
use crate::{Element, Precision};

/// Up to this side, a tile of four by four would be mostly padding.
const NARROW: usize = 5;
/// Up to this area an H100 shows so wide a lead that other NVIDIA GPUs, which are not measured, are trusted.
const SAFE_AREA: usize = 36;
/// Past this one the vendor gains from `tf32`, where that is allowed.
const TF32_AREA: usize = 576;

/// Queues any product, on one of these kernels if it can. `V` elements make 16 bytes.
///
/// # Safety
/// As [`Kernels::multiply`](super::Kernels::multiply).
pub unsafe fn multiply<T: Packed<2> + Packed<V>, const V: usize>(
    stream: &Stream,
    product: &Product<T>,
) -> Result<()> {
    let is_narrow = product.m.min(product.n) <= NARROW;
    let kernel = match (batched::suits(product), skinny::suits(product), is_narrow) {
        (true, _, true) => batched::multiply::<T, 2, 2>,
        (true, _, false) => batched::multiply::<T, 4, V>,
        (_, true, true) => skinny::multiply::<T, 2, 2>,
        (_, true, false) => skinny::multiply::<T, 4, V>,
        _ => plainly,
    };
    // SAFETY: the caller's duty.
    unsafe { kernel(stream, product) }
}

/// Whether one of these kernels beats the vendor's library.
///
/// cuBLAS works in tiles of 32 by 32, and catches up as a product fills them. So each form of product has a
/// largest area up to which ours were not slower on an H100, over a sample of sizes and transposes.
#[inline]
pub fn wins<T: Element>(device: &Device, product: &Product<T>, precision: Precision) -> bool {
    (batched::suits(product) || skinny::suits(product)) && is_faster(device, product, precision)
}

/// The same, for a product that one of them suits.
#[inline(never)]
fn is_faster<T: Element>(device: &Device, product: &Product<T>, precision: Precision) -> bool {
    let Some((form, area)) = classify(product) else { return false };
    let &Product { m, n, k, count, .. } = product;
    // For `f32` and `f64`, where the cache helps and then where it does not.
    let largest = match form {
        Form::Batch => [[576, 1024], [361, 729]],
        Form::ShallowBatch => [[576, 800], [361, 729]],
        Form::ScatteredBatch => [[361, 400], [256, 448]],
        Form::Tall => [[256, 560], [96, 729]],
        Form::Wide => [[256, 800], [96, 512]],
        Form::Deep => [[800, 1024], [900, 640]],
    };
    let largest = largest[size_of::<T>() / 8];
    let elements = (m * k + k * n + m * n).saturating_mul(count);
    let largest = match elements.saturating_mul(size_of::<T>()) >> 20 {
        // These are MiB. In the first range the launch dominates, and ours is cheaper.
        0..6 => SHORT * SHORT,
        6..192 => largest[0],
        _ => largest[1],
    };
    device.platform() == Platform::Nvidia
        && area <= largest
        && (area <= TF32_AREA || precision != Precision::Tf32)
        && (area <= SAFE_AREA || device.runs("sm_90a"))
}

enum Form {
    Batch,
    /// With `k` up to 16.
    ShallowBatch,
    /// Listed, or with gaps between its matrices.
    ScatteredBatch,
    /// With a long `m`.
    Tall,
    /// With a long `n`.
    Wide,
    /// With a long `k`.
    Deep,
}

/// A product's form and the area of its short sides, if we may win.
fn classify<T: Element>(product: &Product<T>) -> Option<(Form, usize)> {
    let &Product { m, n, k, a, b, c, .. } = product;
    // With a side of one, the vendor has routines for vectors, which are at the speed of memory.
    if product.is_one() && m.min(n).min(k) == 1 {
        return None;
    }
    if !batched::suits(product) {
        // A shorter sum is not worth our second launch.
        return (k >= 256).then(|| (Form::Deep, m * n));
    }
    if product.is_one() {
        let form = if n > SHORT { Form::Wide } else { Form::Tall };
        return Some((form, m.min(n) * m.min(n).max(k)));
    }
    let is_even = |(operand, [rows, columns]): (Operand<T>, [usize; 2])| {
        let lines = operand.op.rows(columns, rows);
        operand.stride().is_some_and(|stride| stride == 0 || stride == lines * operand.leading)
    };
    let form = match [(a, [m, k]), (b, [k, n]), (c, [m, n])].into_iter().all(is_even) {
        false => Form::ScatteredBatch,
        true if k <= 16 => Form::ShallowBatch,
        true => Form::Batch,
    };
    Some((form, m * n))
}
