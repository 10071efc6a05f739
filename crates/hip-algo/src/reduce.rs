use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value};

use crate::tuning::{self, REDUCE_ALONE, REDUCE_BLOCKS, THREADS};
use crate::{check_len, tile};

/// Combines all elements into `out[0]`, which is `identity` if there are none.
///
/// `op` must be associative and commutative, and `identity` must change nothing. The order of operations
/// depends only on the length, so floats give the same bits on every run and platform.
///
/// # Errors
/// If `out` does not have one element.
pub fn reduce<T: Value + Pod, Op: Fn(T, T) -> T>(
    stream: &Stream,
    x: &Slice<T>,
    identity: T,
    op: impl Func<Op>,
    out: &mut Slice<T>,
) -> Result<()> {
    hip::traced!("hip_algo::reduce", stream, x, out).run(|| {
        in_two_steps(stream, x, identity, op, out, |out| unmapped(stream, x, identity, op, out))
    })
}

/// [`reduce`] of `f(x[i])`, which is never stored.
///
/// # Errors
/// If `out` does not have one element.
pub fn map_reduce<T: Value, U: Value + Pod, F: Fn(T) -> U, Op: Fn(U, U) -> U>(
    stream: &Stream,
    x: &Slice<T>,
    f: impl Func<F>,
    identity: U,
    op: impl Func<Op>,
    out: &mut Slice<U>,
) -> Result<()> {
    hip::traced!("hip_algo::map_reduce", stream, x, out).run(|| {
        in_two_steps(stream, x, identity, op, out, |out| mapped(stream, x, f, identity, op, out))
    })
}

/// `first` reduces `x` to as many values as it is given room for.
fn in_two_steps<T, U: Value + Pod, Op: Fn(U, U) -> U>(
    stream: &Stream,
    x: &Slice<T>,
    identity: U,
    op: impl Func<Op>,
    out: &mut Slice<U>,
    first: impl FnOnce(&mut Slice<U>) -> Result<()>,
) -> Result<()> {
    check_len("out", out.len(), 1)?;
    let tiles = tuning::sweep::<T>().tiles(x.len());
    if tiles <= REDUCE_ALONE {
        return first(out);
    }
    let mut partial = stream.unspecified(tiles.min(REDUCE_BLOCKS))?;
    first(&mut partial)?;
    unmapped(stream, &partial, identity, op, out)
}

/// Both steps of a plain reduction come through here, so that they share one instance of the kernel.
fn unmapped<T: Value + Pod, Op: Fn(T, T) -> T>(
    stream: &Stream,
    x: &Slice<T>,
    identity: T,
    op: impl Func<Op>,
    out: &mut Slice<T>,
) -> Result<()> {
    mapped(stream, x, hip::func!(|x: T| x), identity, op, out)
}

fn mapped<T: Value, U: Value + Pod, F: Fn(T) -> U, Op: Fn(U, U) -> U>(
    stream: &Stream,
    x: &Slice<T>,
    f: impl Func<F>,
    identity: U,
    op: impl Func<Op>,
    out: &mut Slice<U>,
) -> Result<()> {
    let shape = Shape::new(out.len(), THREADS);
    reduce_tiles(x, f, identity, op, out).launch(stream, shape)
}

#[hip::kernel(max_threads = THREADS)]
fn reduce_tiles<T: Copy, U: Pod>(
    x: &[T],
    f: impl Fn(T) -> U,
    identity: U,
    op: impl Fn(U, U) -> U,
    out: Scatter<U>,
) {
    let mut own = identity;
    tile::sweep(x, |x| own = op(own, f(x)));
    let total = block::reduce(own, op);
    if thread_idx().x == 0 {
        out[block_idx().x].set(total);
    }
}
