//! The rules for arguments.

use hip::Result;
pub use hip::library::{ensure, invalid};

use crate::Op;

#[inline]
pub fn leading(argument: &'static str, leading: usize, rows: usize) -> Result<()> {
    let least = rows.max(1);
    ensure!(leading >= least, argument, "it is {leading}, but must be at least {least}");
    Ok(())
}

#[inline]
pub fn nonzero(argument: &'static str, increment: isize) -> Result<()> {
    ensure!(increment != 0, argument, "an increment must not be 0");
    Ok(())
}

/// For the routines in which classic BLAS would silently do nothing otherwise.
#[inline]
pub fn positive(argument: &'static str, increment: isize) -> Result<()> {
    ensure!(increment > 0, argument, "it is {increment}, but must be at least 1");
    Ok(())
}

#[inline]
pub fn at_most(argument: &'static str, value: usize, limit: usize) -> Result<()> {
    ensure!(value <= limit, argument, "it is {value}, but this engine takes at most {limit}");
    Ok(())
}

#[inline]
pub fn complex_op(argument: &'static str, op: Op, barred: Option<Op>) -> Result<()> {
    ensure!(Some(op) != barred, argument, "this routine cannot take `{op:?}` for a complex type");
    Ok(())
}

#[inline]
pub fn shape<const N: usize>(
    argument: &'static str,
    shape: [usize; N],
    needed: [usize; N],
) -> Result<()> {
    ensure!(shape == needed, argument, "its shape is {shape:?}, but the call needs {needed:?}");
    Ok(())
}

/// That no two elements of an output share a place.
#[inline]
pub fn apart<const N: usize>(
    argument: &'static str,
    shape: [usize; N],
    strides: [usize; N],
) -> Result<()> {
    ensure!(
        hip::library::lie_apart(shape, strides),
        argument,
        "an output of shape {shape:?} with strides {strides:?} overlaps itself"
    );
    Ok(())
}

/// The shapes of `c = a * b`.
#[inline]
pub fn product([m, k]: [usize; 2], b: [usize; 2], c: [usize; 2]) -> Result<()> {
    shape("b", b, [k, b[1]])?;
    shape("c", c, [m, b[1]])
}
