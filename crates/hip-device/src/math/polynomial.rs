//! Polynomials with one set of coefficients for each type.

use super::float::Float;

/// Coefficients, highest degree first.
pub struct Polynomial {
    pub single: &'static [f32],
    pub double: &'static [f64],
}

impl Polynomial {
    /// Horner's rule. Once inlined, the loop unrolls and the coefficients become immediates.
    #[inline(always)]
    pub fn at<F: Float>(&self, x: F) -> F {
        let [highest, rest @ ..] = F::pick_slice(self.single, self.double) else { return F::ZERO };
        rest.iter().fold(*highest, |sum, &coefficient| sum.mul_add(x, coefficient))
    }

    /// `x + x³ P(x²)`, with the sign of a zero kept if `P(0)` is negative.
    #[inline(always)]
    pub fn odd_series<F: Float>(&self, x: F) -> F {
        let square = x * x;
        // Adding zero turns a cube of -0 into +0.
        square.mul_add(x, F::ZERO).mul_add(self.at(square), x)
    }
}
