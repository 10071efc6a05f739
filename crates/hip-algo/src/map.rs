use std::array;

use hip::prelude::*;
use hip::{Result, Value};

use crate::check_len;
use crate::tile::{self, has_quads};

/// Writes `f(x[i])` to each `out[i]`.
///
/// # Errors
/// If the lengths differ.
pub fn map<T: Value, U: Value, F: Fn(T) -> U>(
    stream: &Stream,
    x: &Slice<T>,
    f: impl Func<F>,
    out: &mut Slice<U>,
) -> Result<()> {
    hip::traced!("hip_algo::map", stream, x, out).run(|| {
        // The second read of each element is never used, and so never made.
        zip(stream, x, x, hip::func!([f] |x: T, _: T| f(x)), out)
    })
}

/// Writes `f(x[i], y[i])` to each `out[i]`.
///
/// # Errors
/// If the lengths differ.
pub fn zip<A: Value, B: Value, U: Value, F: Fn(A, B) -> U>(
    stream: &Stream,
    x: &Slice<A>,
    y: &Slice<B>,
    f: impl Func<F>,
    out: &mut Slice<U>,
) -> Result<()> {
    hip::traced!("hip_algo::zip", stream, x, y, out).run(|| {
        check_len("y", y.len(), x.len())?;
        check_len("out", out.len(), x.len())?;
        zip_quads(x, y, f, out).launch(stream, x.len().div_ceil(4))
    })
}

/// Each thread has one quad.
#[hip::kernel]
fn zip_quads<A: Copy, B: Copy, U>(x: &[A], y: &[B], f: impl Fn(A, B) -> U, out: Scatter<U>) {
    let start = 4 * global_id();
    let end = start + 4;
    if has_quads(x, end) && has_quads(y, end) && has_quads(&out, end) {
        // SAFETY: all three have the quad, and no other thread has this id.
        unsafe {
            let (x, y) = (tile::read(x, start), tile::read(y, start));
            tile::write(&out, start, array::from_fn(|k| f(x[k], y[k])));
        }
    } else {
        for i in start..end.min(out.len()) {
            // SAFETY: no other thread has this id.
            unsafe { out[i].as_ptr().write(f(x[i], y[i])) };
        }
    }
}
