//! The types of a matrix's elements.

use std::fmt::Debug;

use bytemuck::Pod;
use hip::{Value, bf16, f16};
use num_complex::{Complex, Complex32, Complex64, ComplexFloat};

use crate::own::Kernels;
use crate::view::Gather;

/// What a matrix in a product can hold: a [`Scalar`], `f16` or `bf16`.
#[allow(private_bounds)]
pub trait Element: Value + Pod + Debug + Gather + Known {
    /// The type in which its products are summed.
    type Sum: Scalar;

    /// The same value.
    fn widen(self) -> Self::Sum;

    /// The nearest value.
    fn narrow(sum: Self::Sum) -> Self;
}

/// `f32`, `f64`, [`Complex32`] or [`Complex64`].
pub trait Scalar:
    Element<Sum = Self> + ComplexFloat<Real: Value + Pod + Debug> + Multiplies
{
    /// The same value.
    fn from_real(real: Self::Real) -> Self;

    /// `self + a * b`, in fused steps.
    fn add_product(self, a: Self, b: Self) -> Self;
}

/// The types whose matrix products can be stored as `C`: each as itself, and `f16` and `bf16` also as `f32`.
#[allow(private_bounds)]
pub trait Multiplies<C = Self>: Kernels<C> {}

impl<T: Kernels<C>, C> Multiplies<C> for T {}

/// The types, for the tables that list them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    F16,
    Bf16,
    F32,
    F64,
    Complex32,
    Complex64,
}

pub(crate) trait Known {
    const KIND: Kind;
    const IS_COMPLEX: bool = matches!(Self::KIND, Kind::Complex32 | Kind::Complex64);
}

macro_rules! elements {
    ($($kind:ident: $element:ty => $sum:ty, $narrow:expr;)*) => {$(
        impl Known for $element {
            const KIND: Kind = Kind::$kind;
        }

        impl Element for $element {
            type Sum = $sum;

            #[inline(always)]
            fn widen(self) -> $sum {
                self.into()
            }

            #[inline(always)]
            fn narrow(sum: $sum) -> Self {
                $narrow(sum)
            }
        }
    )*};
}

elements! {
    F16: f16 => f32, f16::from_f32;
    Bf16: bf16 => f32, bf16::from_f32;
    F32: f32 => f32, Self::from;
    F64: f64 => f64, Self::from;
    Complex32: Complex32 => Complex32, Self::from;
    Complex64: Complex64 => Complex64, Self::from;
}

macro_rules! scalars {
    ($($real:ty),*) => {$(
        impl Scalar for $real {
            #[inline(always)]
            fn from_real(real: Self) -> Self {
                real
            }

            #[inline(always)]
            fn add_product(self, a: Self, b: Self) -> Self {
                a.mul_add(b, self)
            }
        }

        impl Scalar for Complex<$real> {
            #[inline(always)]
            fn from_real(real: $real) -> Self {
                real.into()
            }

            #[inline(always)]
            fn add_product(self, a: Self, b: Self) -> Self {
                Self::new(
                    self.re.add_product(a.re, b.re).add_product(-a.im, b.im),
                    self.im.add_product(a.re, b.im).add_product(a.im, b.re),
                )
            }
        }
    )*};
}

scalars!(f32, f64);
