//! Routines on the lower triangle of a matrix that is not empty. Each halves it, so that the work goes to
//! general products.

use super::grid::Grid;
use crate::{Diagonal, Scalar};

/// `b = a * b`, or with `is_inverse`, `b = a⁻¹ * b`.
pub fn apply<T: Scalar>(a: Grid<T>, diagonal: Diagonal, is_inverse: bool, b: Grid<T>) {
    if a.rows == 1 {
        if diagonal == Diagonal::Stored {
            let pivot = a.get(0, 0);
            let apply = |value| if is_inverse { value / pivot } else { value * pivot };
            b.fill(|row, column| apply(b.get(row, column)));
        }
        return;
    }
    let ([first, below, second], [upper, lower], one) = (a.lower_quarters(), b.halves(), T::one());
    if is_inverse {
        apply(first, diagonal, true, upper);
        lower.multiply(-one, below, upper, one);
        apply(second, diagonal, true, lower);
    } else {
        apply(second, diagonal, false, lower);
        lower.multiply(one, below, upper, one);
        apply(first, diagonal, false, upper);
    }
}

/// `c += alpha * a * b`, where the upper triangle of `a` mirrors the lower.
pub fn add_mirrored<T: Scalar>(is_hermitian: bool, alpha: T, a: Grid<T>, b: Grid<T>, c: Grid<T>) {
    if a.rows == 1 {
        let factor = alpha * on_diagonal(is_hermitian, a.get(0, 0));
        return c.fill(|row, column| c.get(row, column) + factor * b.get(row, column));
    }
    let ([first, below, second], b, c) = (a.lower_quarters(), b.halves(), c.halves());
    add_mirrored(is_hermitian, alpha, first, b[0], c[0]);
    add_mirrored(is_hermitian, alpha, second, b[1], c[1]);
    c[0].multiply(alpha, below.t().conj_if(is_hermitian), b[1], T::one());
    c[1].multiply(alpha, below, b[0], T::one());
}

/// The lower triangle of `c = alpha * a * aᵀ + beta * c`, or with `aᴴ`.
pub fn update<T: Scalar>(is_hermitian: bool, alpha: T, a: Grid<T>, beta: T, c: Grid<T>) {
    let mirrored = |half: Grid<T>| half.t().conj_if(is_hermitian);
    if c.rows == 1 {
        let settle = || c.set(0, 0, on_diagonal(is_hermitian, c.get(0, 0)));
        settle();
        c.multiply(alpha, a, mirrored(a), beta);
        return settle();
    }
    let ([first, below, second], [upper, lower]) = (c.lower_quarters(), a.halves());
    update(is_hermitian, alpha, upper, beta, first);
    below.multiply(alpha, lower, mirrored(upper), beta);
    update(is_hermitian, alpha, lower, beta, second);
}

/// A Hermitian matrix's diagonal is real, whatever is stored.
fn on_diagonal<T: Scalar>(is_hermitian: bool, element: T) -> T {
    if is_hermitian { T::from_real(element.re()) } else { element }
}
