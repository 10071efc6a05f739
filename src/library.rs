//! What the libraries have in common: the choice of an engine, and the checks of arguments.

use std::fmt::Arguments;

#[doc(inline)]
pub use crate::__ensure as ensure;
use crate::Error;

/// Whose code runs a library's routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// AMD's or NVIDIA's library, on a GPU.
    Vendor,
    /// The crate's own kernels, on any device.
    Own,
    /// Host code, on the CPU.
    Cpu,
}

/// An [`Error::InvalidArgument`].
#[cold]
pub fn invalid(argument: &'static str, reason: Arguments) -> Error {
    Error::InvalidArgument { argument, reason: reason.to_string() }
}

/// Returns an error about an argument unless a condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! __ensure {
    ($condition:expr, $argument:expr, $($reason:tt)*) => {
        if !$condition {
            return Err($crate::library::invalid($argument, format_args!($($reason)*)));
        }
    };
}

/// Whether each axis steps over those of smaller stride, so that no two elements share a place.
#[inline]
pub fn lie_apart<const N: usize>(shape: [usize; N], strides: [usize; N]) -> bool {
    let mut axes: [_; N] = std::array::from_fn(|axis| (strides[axis], shape[axis]));
    axes.sort_unstable();
    let reach = axes.iter().try_fold(0usize, |reach, &(stride, len)| {
        let further = reach.saturating_add(stride.saturating_mul(len.saturating_sub(1)));
        (len <= 1 || stride > reach).then_some(further)
    });
    reach.is_some() || shape.contains(&0)
}
