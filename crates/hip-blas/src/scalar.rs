//! The types of a matrix's elements.

use std::fmt::Debug;

use bytemuck::Pod;
use hip::{Value, bf16, f16};
use num_complex::{Complex, Complex32, Complex64, ComplexFloat};
use num_traits::Float;

/// What a matrix in a product can hold: a [`Scalar`], `f16` or `bf16`.
pub trait Element: Value + Pod + Debug {
    /// The type in which its products are summed.
    type Sum: Scalar;

    /// The same value.
    fn widen(self) -> Self::Sum;

    /// The nearest value.
    fn narrow(sum: Self::Sum) -> Self;
}

/// `f32`, `f64`, [`Complex32`] or [`Complex64`].
pub trait Scalar: Element<Sum = Self> + ComplexFloat {
    /// `self + a * b`, in fused steps.
    fn add_product(self, a: Self, b: Self) -> Self;
}

macro_rules! elements {
    ($($element:ty => $sum:ty, $narrow:expr;)*) => {$(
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
    f16 => f32, f16::from_f32;
    bf16 => f32, bf16::from_f32;
    f32 => f32, Self::from;
    f64 => f64, Self::from;
    Complex32 => Complex32, Self::from;
    Complex64 => Complex64, Self::from;
}

impl Scalar for f32 {
    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

impl Scalar for f64 {
    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }
}

impl<R: Scalar + Float> Scalar for Complex<R>
where
    Self: Element<Sum = Self> + ComplexFloat,
{
    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        Self::new(
            self.re.add_product(a.re, b.re).add_product(-a.im, b.im),
            self.im.add_product(a.re, b.im).add_product(a.im, b.re),
        )
    }
}
