//! Levels 2 and 3. A vector is a matrix of one column.

use num_traits::Zero;

use super::grid::Grid;
use super::triangles;
use crate::product::{Operand, Product};
use crate::{Diagonal, Element, Factor, Op, Scalar, Side, Triangle};

unsafe fn plain<T: Copy>(rows: usize, columns: usize, start: *const T, leading: usize) -> Grid<T> {
    Grid::new(Op::None, rows, columns, start, leading)
}

pub unsafe fn gemm<T: Element, C: Element<Sum = T::Sum>>(product: &Product<T, C>) {
    let &Product { m, n, k, count, alpha, a, b, beta, c } = product;
    let (alpha, beta, mut room) = (alpha.get(), beta.get(), <[Vec<_>; 3]>::default());
    for index in 0..count {
        let [a_room, b_room, c_room] = &mut room;
        let sums = widened(c, index, [m, n], c_room);
        let (a, b) = (widened(a, index, [m, k], a_room), widened(b, index, [k, n], b_room));
        sums.multiply(alpha, a, b, beta);
        if size_of::<C>() < size_of::<T::Sum>() {
            let c = plain(m, n, c.matrix(index).start.get(), c.leading);
            c.fill(|row, column| C::narrow(sums.get(row, column)));
        }
    }
}

/// One of a batch's matrices, in the type of its sums: itself if that is its type, or else a copy.
unsafe fn widened<T: Element>(
    operand: Operand<T>,
    index: usize,
    [rows, columns]: [usize; 2],
    room: &mut Vec<T::Sum>,
) -> Grid<T::Sum> {
    let matrix = operand.matrix(index);
    if size_of::<T>() == size_of::<T::Sum>() {
        return Grid::new(operand.op, rows, columns, matrix.start.get().cast(), operand.leading);
    }
    room.resize(rows * columns, T::Sum::zero());
    let copy = plain(rows, columns, room.as_mut_ptr(), rows);
    copy.fill(|row, column| matrix.get([row, column]));
    copy
}

#[rustfmt::skip]
pub unsafe fn gemv<T: Scalar>(
    op: Op, m: usize, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
    x: *const T, incx: isize, beta: Factor<T>, y: *mut T, incy: isize,
) {
    let a = Grid::new(op, op.rows(m, n), op.rows(n, m), a, lda);
    if a.columns > 0 {
        let x = Grid::vector(a.columns, x, incx);
        Grid::vector(a.rows, y, incy).multiply(alpha.get(), a, x, beta.get());
    }
}

#[rustfmt::skip]
pub unsafe fn geam<T: Scalar>(
    op_a: Op, op_b: Op, m: usize, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
    beta: Factor<T>, b: *const T, ldb: usize, c: *mut T, ldc: usize,
) {
    let (a, b) = (Grid::new(op_a, m, n, a, lda), Grid::new(op_b, m, n, b, ldb));
    let (alpha, beta) = (alpha.get(), beta.get());
    plain(m, n, c, ldc).fill(|row, column| a.term(alpha, row, column) + b.term(beta, row, column));
}

/// Defines two routines that differ in one flag.
macro_rules! twins {
    ($($plain:ident, $other:ident $parameters:tt |$flag:ident| $body:block)*) => {$(
        pub unsafe fn $plain<T: Scalar> $parameters { let $flag = false; $body }
        pub unsafe fn $other<T: Scalar> $parameters { let $flag = true; $body }
    )*};
}

twins! {
    ger, gerc(m: usize, n: usize, alpha: Factor<T>, x: *const T, incx: isize, y: *const T, incy: isize,
        a: *mut T, lda: usize) |is_conjugated| {
        let (x, y) = (Grid::vector(m, x, incx), Grid::vector(n, y, incy).conj_if(is_conjugated));
        plain(m, n, a, lda).multiply(alpha.get(), x, y.t(), T::one());
    }

    symv, hemv(triangle: Triangle, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        x: *const T, incx: isize, beta: Factor<T>, y: *mut T, incy: isize) |is_hermitian| {
        let (x, y) = (Grid::vector(n, x, incx), Grid::vector(n, y, incy));
        mirrored(is_hermitian, triangle, alpha.get(), plain(n, n, a, lda), x, beta.get(), y);
    }

    symm, hemm(side: Side, triangle: Triangle, m: usize, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        b: *const T, ldb: usize, beta: Factor<T>, c: *mut T, ldc: usize) |is_hermitian| {
        let a = plain(side.order(m, n), side.order(m, n), a, lda);
        let (triangle, [a, b, c]) = on_left(side, triangle, [a, plain(m, n, b, ldb), plain(m, n, c, ldc)]);
        mirrored(is_hermitian, triangle, alpha.get(), a, b, beta.get(), c);
    }

    trmv, trsv(triangle: Triangle, op: Op, diagonal: Diagonal, n: usize, a: *const T, lda: usize,
        x: *mut T, incx: isize) |is_inverse| {
        let (a, x) = (Grid::new(op, n, n, a, lda), Grid::vector(n, x, incx));
        triangular(is_inverse, triangle.after(op), diagonal, T::one(), a, x);
    }

    trmm, trsm(side: Side, triangle: Triangle, op: Op, diagonal: Diagonal, m: usize, n: usize,
        alpha: Factor<T>, a: *const T, lda: usize, b: *mut T, ldb: usize) |is_inverse| {
        let a = Grid::new(op, side.order(m, n), side.order(m, n), a, lda);
        let (triangle, [a, b]) = on_left(side, triangle.after(op), [a, plain(m, n, b, ldb)]);
        triangular(is_inverse, triangle, diagonal, alpha.get(), a, b);
    }
}

#[rustfmt::skip]
pub unsafe fn syrk<T: Scalar>(
    triangle: Triangle, op: Op, n: usize, k: usize, alpha: Factor<T>, a: *const T, lda: usize,
    beta: Factor<T>, c: *mut T, ldc: usize,
) {
    rank_k(false, triangle, [alpha.get(), beta.get()], Grid::new(op, n, k, a, lda), plain(n, n, c, ldc));
}

#[rustfmt::skip]
pub unsafe fn herk<T: Scalar>(
    triangle: Triangle, op: Op, n: usize, k: usize, alpha: Factor<T::Real>, a: *const T, lda: usize,
    beta: Factor<T::Real>, c: *mut T, ldc: usize,
) {
    let factors = [alpha.get(), beta.get()].map(T::from_real);
    rank_k(true, triangle, factors, Grid::new(op, n, k, a, lda), plain(n, n, c, ldc));
}

/// A product from the right is the transpose of one from the left.
fn on_left<T: Copy, const N: usize>(
    side: Side,
    triangle: Triangle,
    grids: [Grid<T>; N],
) -> (Triangle, [Grid<T>; N]) {
    if side == Side::Left { (triangle, grids) } else { (triangle.other(), grids.map(Grid::t)) }
}

#[rustfmt::skip]
fn mirrored<T: Scalar>(
    is_hermitian: bool, triangle: Triangle, alpha: T, a: Grid<T>, b: Grid<T>, beta: T, c: Grid<T>,
) {
    c.scale(beta);
    if a.rows > 0 && !alpha.is_zero() {
        let lower = if triangle == Triangle::Lower { a } else { a.t().conj_if(is_hermitian) };
        triangles::add_mirrored(is_hermitian, alpha, lower, b, c);
    }
}

#[rustfmt::skip]
fn triangular<T: Scalar>(
    is_inverse: bool, triangle: Triangle, diagonal: Diagonal, alpha: T, a: Grid<T>, b: Grid<T>,
) {
    b.scale(alpha);
    if a.rows > 0 && !alpha.is_zero() {
        // Counted from its last row and column, an upper triangle is a lower one.
        let reversed = (a.upside_down().t().upside_down().t(), b.upside_down());
        let (a, b) = if triangle == Triangle::Lower { (a, b) } else { reversed };
        triangles::apply(a, diagonal, is_inverse, b);
    }
}

#[rustfmt::skip]
fn rank_k<T: Scalar>(is_hermitian: bool, triangle: Triangle, [alpha, beta]: [T; 2], a: Grid<T>, c: Grid<T>) {
    let (a, c) = if triangle == Triangle::Lower { (a, c) } else { (a.conj_if(is_hermitian), c.t()) };
    if c.rows > 0 {
        triangles::update(is_hermitian, alpha, a, beta, c);
    }
}
