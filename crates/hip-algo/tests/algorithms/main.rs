//! Each algorithm against the standard library's, on whichever platform `HIP_PLATFORM` or the machine picks.

#[path = "../../../../tests/common/mod.rs"]
mod common;
mod elementwise;
mod reductions;
mod scans;
mod sorts;

use common::*;
use fastrand::Rng;
use hip::Value;
use hip::prelude::*;

/// Nothing, less than a quad, less than a warp, and both sides of one tile and several.
fn lengths(tile: usize) -> [usize; 7] {
    [0, 3, 130, tile - 1, tile, tile + 1, 2 * tile + 77]
}

fn random<T>(len: usize, draw: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}

/// Runs an algorithm from `x` to `len` outputs, both `offset` elements into their buffers.
fn run<T: Value + bytemuck::Zeroable, U: Value + bytemuck::Pod>(
    x: &[T],
    len: usize,
    offset: usize,
    algorithm: impl FnOnce(&Stream, &Slice<T>, &mut Slice<U>) -> hip::Result<()>,
) -> hip::Result<Vec<U>> {
    let stream = stream();
    let x = stream.upload(&[&vec![T::zeroed(); offset], x].concat())?;
    let mut out = stream.zeros(offset + len + 4)?;
    algorithm(&stream, &x[offset..], &mut out[offset..][..len])?;
    let mut around = out.to_vec()?;
    let out = around.drain(offset..offset + len).collect();
    assert!(
        bytemuck::cast_slice::<U, u8>(&around).iter().all(|&byte| byte == 0),
        "wrote out of bounds"
    );
    Ok(out)
}
