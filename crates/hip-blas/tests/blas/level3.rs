//! Routines on matrices, other than general products.

use hip::{Result, Slice};
use hip_blas::{self as blas, Complex64, Diagonal, Op, Side, Triangle, Triangular, raw};

use crate::grid::Case;
use crate::operand::{Form, OPS, Operand, PLAIN, ROGUE, Tested, is_in, sum};

crate::conform!(symm, hemm, syrk, herk, trmm, trsm, geam);

const SIDES: &[Side] = &[Side::Left, Side::Right];
const TRIANGLES: &[Triangle] = &[Triangle::Lower, Triangle::Upper];

/// A triangle of a matrix, with guards in the other.
pub struct Half<T> {
    pub whole: Operand<T>,
    triangle: Triangle,
    pub diagonal: Diagonal,
}

impl<T: Tested> Half<T> {
    pub fn mirrored(case: &mut Case, n: usize) -> Self {
        let (mut whole, triangle) =
            (case.input("a", [n, n], PLAIN), case.pick("triangle", TRIANGLES));
        whole.change(|i, j, old| if is_in(triangle, i, j) { old } else { ROGUE });
        Self { whole, triangle, diagonal: Diagonal::Stored }
    }

    /// Its diagonal dominates, so that its inverse is tame.
    pub fn triangular(case: &mut Case, n: usize) -> Self {
        let (mut whole, triangle) =
            (case.input("a", [n, n], OPS), case.pick("triangle", TRIANGLES));
        let diagonal = case.pick("diagonal", &[Diagonal::Stored, Diagonal::Unit]);
        whole.change(|i, j, old| match i == j {
            true if diagonal == Diagonal::Stored => old + 2.0,
            false if is_in(triangle, i, j) => old / n as f64,
            _ => ROGUE,
        });
        Self { whole, triangle, diagonal }
    }

    pub fn view(&self) -> Triangular<&Slice<T>> {
        let view = self.whole.matrix().triangle(self.triangle);
        if self.diagonal == Diagonal::Unit { view.unit() } else { view }
    }

    /// The triangle before the `Op`.
    pub fn stored(&self) -> Triangle {
        TRIANGLES[usize::from((self.triangle == Triangle::Upper) == (self.whole.op == Op::None))]
    }

    pub fn mirror(&self, is_hermitian: bool, i: usize, j: usize) -> Complex64 {
        match (is_hermitian, is_in(self.triangle, i, j)) {
            (true, _) if i == j => self.whole.at(i, j).re.into(),
            (_, true) => self.whole.at(i, j),
            (true, false) => self.whole.at(j, i).conj(),
            (false, false) => self.whole.at(j, i),
        }
    }

    /// The rows of the triangular matrix, or of its inverse, by substitution.
    pub fn applied(&self, is_inverse: bool) -> Vec<Vec<Complex64>> {
        let n = self.whole.shape[0];
        let at = |i, j| match is_in(self.triangle, i, j) {
            true if i == j && self.diagonal == Diagonal::Unit => Complex64::ONE,
            true => self.whole.at(i, j),
            false => Complex64::ZERO,
        };
        let rows: Vec<Vec<_>> = (0..n).map(|i| (0..n).map(|j| at(i, j)).collect()).collect();
        if !is_inverse {
            return rows;
        }
        let mut inverse = vec![vec![Complex64::ZERO; n]; n];
        for i in (0..n).map(|i| if self.triangle == Triangle::Lower { i } else { n - 1 - i }) {
            let solved =
                |j| (f64::from(i == j) - sum(n, |l| rows[i][l] * inverse[l][j])) / rows[i][i];
            inverse[i] = (0..n).map(solved).collect();
        }
        inverse
    }
}

fn order(side: Side, m: usize, n: usize) -> usize {
    if side == Side::Left { m } else { n }
}

/// An element of `a * b` or of `b * a`.
fn beside<T: Tested>(
    side: Side,
    a: impl Fn(usize, usize) -> Complex64,
    b: &Operand<T>,
    [i, j]: [usize; 2],
) -> Complex64 {
    match side {
        Side::Left => sum(b.shape[0], |l| a(i, l) * b.at(l, j)),
        Side::Right => sum(b.shape[1], |l| b.at(i, l) * a(l, j)),
    }
}

fn symm<T: Tested>(case: &mut Case) -> Result<()> {
    symmetric::<T>(case, false)
}

fn hemm<T: Tested>(case: &mut Case) -> Result<()> {
    symmetric::<T>(case, true)
}

fn symmetric<T: Tested>(case: &mut Case, is_hermitian: bool) -> Result<()> {
    let (m, n, side, on) = (case.size("m"), case.size("n"), case.pick("side", SIDES), case.on);
    let (alpha, beta) = (case.scale::<T>("alpha")?, case.scale("beta")?);
    let a = Half::mirrored(case, order(side, m, n));
    let (b, mut c) = (case.input("b", [m, n], PLAIN), case.output("c", [m, n]));
    c.spoil_unless_scaled(beta.exact);
    let (start, lda, ldb, ldc) = (a.whole.start(), a.whole.leading, b.leading, c.leading);
    let routine = if is_hermitian { raw::hemm } else { raw::symm };
    match (case.is_raw, is_hermitian) {
        // SAFETY: the operands have these sizes.
        (true, _) => unsafe {
            routine(
                on,
                side,
                a.stored(),
                m,
                n,
                alpha.raw,
                start,
                lda,
                b.start(),
                ldb,
                beta.raw,
                c.start(),
                ldc,
            )
        },
        (_, true) => {
            blas::hemm(on, side, alpha.host, a.view(), b.matrix(), beta.host, c.matrix_mut())
        }
        (_, false) => {
            blas::symm(on, side, alpha.host, a.view(), b.matrix(), beta.host, c.matrix_mut())
        }
    }?;
    let a = |i, j| a.mirror(is_hermitian, i, j);
    c.expect(case, m.max(n), |i, j| {
        alpha.exact * beside(side, a, &b, [i, j]) + c.scaled(beta.exact, i, j)
    })
}

fn syrk<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, k, triangle, on) =
        (case.size("n"), case.size("k"), case.pick("triangle", TRIANGLES), case.on);
    let (alpha, beta) = (case.scale::<T>("alpha")?, case.scale("beta")?);
    let (a, mut c) =
        (case.input("a", [n, k], &[Form::Plain, Form::Transposed]), case.output("c", [n, n]));
    c.spoil_unless_scaled(beta.exact);
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            raw::syrk(
                on,
                triangle,
                a.op,
                n,
                k,
                alpha.raw,
                a.start(),
                a.leading,
                beta.raw,
                c.start(),
                c.leading,
            )
        },
        false => {
            blas::syrk(on, alpha.host, a.matrix(), beta.host, c.matrix_mut().triangle(triangle))
        }
    }?;
    let new = |i, j| alpha.exact * sum(k, |l| a.at(i, l) * a.at(j, l)) + c.scaled(beta.exact, i, j);
    c.expect(case, k, |i, j| is_in(triangle, i, j).then(|| new(i, j)))
}

fn herk<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, k, triangle, on) =
        (case.size("n"), case.size("k"), case.pick("triangle", TRIANGLES), case.on);
    let (alpha, beta) = (case.scale::<T::Real>("alpha")?, case.scale("beta")?);
    let (a, mut c) =
        (case.input::<T>("a", [n, k], &[Form::Plain, Form::Adjoint]), case.output("c", [n, n]));
    c.change(|i, j, old| if i == j { old.re.into() } else { old });
    c.spoil_unless_scaled(beta.exact);
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            raw::herk(
                on,
                triangle,
                a.op,
                n,
                k,
                alpha.raw,
                a.start(),
                a.leading,
                beta.raw,
                c.start(),
                c.leading,
            )
        },
        false => {
            blas::herk(on, alpha.host, a.matrix(), beta.host, c.matrix_mut().triangle(triangle))
        }
    }?;
    let new = |i, j| {
        alpha.exact * sum(k, |l| a.at(i, l) * a.at(j, l).conj()) + c.scaled(beta.exact, i, j)
    };
    c.expect(case, k, |i, j| is_in(triangle, i, j).then(|| new(i, j)))
}

fn trmm<T: Tested>(case: &mut Case) -> Result<()> {
    triangular::<T>(case, false)
}

fn trsm<T: Tested>(case: &mut Case) -> Result<()> {
    triangular::<T>(case, true)
}

fn triangular<T: Tested>(case: &mut Case, is_inverse: bool) -> Result<()> {
    let (m, n, side, on) = (case.size("m"), case.size("n"), case.pick("side", SIDES), case.on);
    let (alpha, a) = (case.scale::<T>("alpha")?, Half::triangular(case, order(side, m, n)));
    let (mut b, Operand { op, leading, .. }) = (case.output("b", [m, n]), &a.whole);
    let routine = if is_inverse { raw::trsm } else { raw::trmm };
    match (case.is_raw, is_inverse) {
        // SAFETY: the operands have these sizes.
        (true, _) => unsafe {
            routine(
                on,
                side,
                a.stored(),
                *op,
                a.diagonal,
                m,
                n,
                alpha.raw,
                a.whole.start(),
                *leading,
                b.start(),
                b.leading,
            )
        },
        (_, true) => blas::trsm(on, side, alpha.host, a.view(), b.matrix_mut()),
        (_, false) => blas::trmm(on, side, alpha.host, a.view(), b.matrix_mut()),
    }?;
    let applied = a.applied(is_inverse);
    b.expect(case, m.max(n), |i, j| alpha.exact * beside(side, |i, j| applied[i][j], &b, [i, j]))
}

fn geam<T: Tested>(case: &mut Case) -> Result<()> {
    let (m, n, on) = (case.size("m"), case.size("n"), case.on);
    let (alpha, beta) = (case.scale::<T>("alpha")?, case.scale("beta")?);
    let (a, mut b) = (case.input("a", [m, n], OPS), case.input("b", [m, n], OPS));
    let mut c = case.output("c", [m, n]);
    b.spoil_unless_scaled(beta.exact);
    let (lda, ldb, ldc) = (a.leading, b.leading, c.leading);
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            raw::geam(
                on,
                a.op,
                b.op,
                m,
                n,
                alpha.raw,
                a.start(),
                lda,
                beta.raw,
                b.start(),
                ldb,
                c.start(),
                ldc,
            )
        },
        false => blas::geam(on, alpha.host, a.matrix(), beta.host, b.matrix(), c.matrix_mut()),
    }?;
    c.expect(case, 2, |i, j| a.scaled(alpha.exact, i, j) + b.scaled(beta.exact, i, j))
}
