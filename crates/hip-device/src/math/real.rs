//! The functions that `std` lacks, as methods.

use super::float::Float;
use super::{hardware, portable};

/// Keeps [`Real`] closed. As a supertrait, `Float` would bring its methods into users' generic code.
pub trait Sealed: Copy {
    type Float: Float + From<Self> + Into<Self>;
}

impl Sealed for f32 {
    type Float = Self;
}

impl Sealed for f64 {
    type Float = Self;
}

/// `f32` and `f64`, with the functions of HIP that `std` lacks.
///
/// `std` has unstable methods named `erf` and `erfc`, so rustc warns about `x.erf()` on a concrete
/// type. [`erf(x)`](super::erf()) avoids that.
pub trait Real: Sealed {
    /// The error function.
    fn erf(self) -> Self {
        portable::erf(self)
    }

    /// `1 - erf(self)`, accurate for large arguments.
    fn erfc(self) -> Self {
        portable::erfc(self)
    }

    /// `ln |Γ(self)|`.
    fn lgamma(self) -> Self {
        portable::lgamma(self)
    }

    /// `Γ(self)`.
    fn tgamma(self) -> Self {
        portable::tgamma(self)
    }

    /// The sine and the cosine.
    fn sincos(self) -> (Self, Self) {
        portable::sincos(self)
    }

    /// `1 / sqrt(self)`. For `f32` a GPU uses its own instruction, so platforms can differ in the last
    /// bits; [`portable::rsqrt`] does not.
    fn rsqrt(self) -> Self {
        portable::rsqrt(self)
    }
}

impl Real for f32 {
    #[inline]
    fn rsqrt(self) -> Self {
        hardware::rsqrt_of_any(self)
    }
}

impl Real for f64 {}
