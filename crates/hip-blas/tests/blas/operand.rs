//! Matrices and vectors on the device, with guards around and between their elements.

use std::cell::OnceCell;
use std::sync::Arc;

use bytemuck::bytes_of;
use hip::{Buffer, Result, Slice, Stream, bf16, f16};
use hip_blas::{
    Batch, BatchMut, Complex32, Complex64, Element, Matrix, MatrixMut, Op, Scalar, Triangle,
    VectorMut, VectorRef,
};

use crate::grid::Case;

pub trait Number: Element<Sum: Exact> + Exact {}
impl<T: Element<Sum: Exact> + Exact> Number for T {}

pub trait Tested: Scalar<Real: Number> + Exact {}
impl<T: Scalar<Real: Number> + Exact> Tested for T {}

pub trait Exact: Copy {
    fn epsilon() -> f64;
    fn nearest(value: Complex64) -> Self;
    fn exact(self) -> Complex64;
}

macro_rules! exact {
    ($($type:ty, $epsilon:expr, $nearest:expr, $exact:expr;)*) => {$(
        impl Exact for $type {
            fn epsilon() -> f64 { $epsilon.into() }
            fn nearest(value: Complex64) -> Self { $nearest(value.re, value.im) }
            fn exact(self) -> Complex64 { $exact(self).into() }
        }
    )*};
}

exact! {
    f16, f16::EPSILON, |re, _| f16::from_f64(re), f64::from;
    bf16, bf16::EPSILON, |re, _| bf16::from_f64(re), f64::from;
    f32, f32::EPSILON, |re, _| re as f32, f64::from;
    f64, f64::EPSILON, |re, _| re, f64::from;
    Complex32, f32::EPSILON, |re, im| Self::new(re as f32, im as f32), |z: Self| Complex64::new(z.re.into(), z.im.into());
    Complex64, f64::EPSILON, Self::new, |z: Self| z;
}

/// What no routine may use or change.
pub const ROGUE: Complex64 = Complex64::new(-1e4, 1e4);
/// The guards before the first element.
const MARGIN: usize = 3;

/// How the matrix that a routine sees comes from the one that is stored by columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Plain,
    Transposed,
    Adjoint,
    Conjugated,
}

use Form::*;
pub const PLAIN: &[Form] = &[Plain];
pub const OPS: &[Form] = &[Plain, Transposed, Adjoint];
const OUTPUTS: &[Form] = &[Plain, Transposed];
const ALL: &[Form] = &[Plain, Transposed, Adjoint, Conjugated];

/// A matrix, or a vector as one column.
pub struct Operand<T> {
    pub shape: [usize; 2],
    pub op: Op,
    pub leading: usize,
    pub increment: isize,
    strides: [usize; 2],
    is_conjugated: bool,
    host: Vec<T>,
    /// Uploaded at its first use, when the elements are final.
    device: OnceCell<Buffer<T>>,
    stream: Arc<Stream>,
}

impl Case<'_> {
    /// A matrix to read: of any form, or in the raw layer of one of these.
    pub fn input<T: Number>(&mut self, name: &str, shape: [usize; 2], raw: &[Form]) -> Operand<T> {
        let form = self.pick(name, if self.is_raw { raw } else { ALL });
        self.matrix(shape, form)
    }

    pub fn output<T: Number>(&mut self, name: &str, shape: [usize; 2]) -> Operand<T> {
        let form = self.pick(name, if self.is_raw { PLAIN } else { OUTPUTS });
        self.matrix(shape, form)
    }

    /// A vector to read, which the safe layer may get conjugated.
    pub fn source<T: Number>(&mut self, name: &str, len: usize) -> Operand<T> {
        let is_conjugated = !self.is_raw && self.pick("conj", &[false, true]);
        let vector = self.vector(name, len, &[1, 2, -1, -2]);
        Operand { is_conjugated, ..vector }
    }

    pub fn target<T: Number>(&mut self, name: &str, len: usize) -> Operand<T> {
        self.vector(name, len, &[1, 2, -1, -2])
    }

    /// A vector for a routine whose raw form only goes forwards.
    pub fn forwards<T: Number>(&mut self, name: &str, len: usize) -> Operand<T> {
        self.vector(name, len, if self.is_raw { &[1, 2] } else { &[1, 2, -1, -2] })
    }

    fn vector<T: Number>(&mut self, name: &str, len: usize, increments: &[isize]) -> Operand<T> {
        let increment = self.pick(name, increments);
        self.operand([len, 1], [increment.unsigned_abs(), 0], Plain, 0, increment)
    }

    fn matrix<T: Number>(&mut self, shape: [usize; 2], form: Form) -> Operand<T> {
        let by_rows = matches!(form, Transposed | Adjoint);
        let leading = shape[usize::from(by_rows)].max(1) + self.rng.usize(..2);
        self.operand(shape, if by_rows { [leading, 1] } else { [1, leading] }, form, leading, 1)
    }

    fn operand<T: Number>(
        &mut self,
        shape: [usize; 2],
        strides: [usize; 2],
        form: Form,
        leading: usize,
        increment: isize,
    ) -> Operand<T> {
        let len = (shape[0] * strides[0]).max(shape[1] * strides[1]) + 2 * MARGIN;
        let (host, device) = (vec![T::nearest(ROGUE); len], OnceCell::new());
        let op = [Op::None, Op::Transpose, Op::Adjoint, Op::None][form as usize];
        let is_conjugated = matches!(form, Adjoint | Conjugated);
        let mut operand = Operand {
            shape,
            op,
            leading,
            increment,
            strides,
            is_conjugated,
            host,
            device,
            stream: self.stream.clone(),
        };
        let mut rng = self.rng.fork();
        operand.change(|_, _, _| Complex64::new(rng.f64() - 0.5, rng.f64() - 0.5) * 2.0);
        operand
    }
}

pub fn is_in(triangle: Triangle, row: usize, column: usize) -> bool {
    if triangle == Triangle::Lower { row >= column } else { row <= column }
}

pub fn sum(len: usize, term: impl Fn(usize) -> Complex64) -> Complex64 {
    (0..len).map(term).sum()
}

impl<T: Number> Operand<T> {
    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<T> {
        let [rows, columns] = self.shape;
        (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
    }

    fn index(&self, row: usize, column: usize) -> usize {
        let row = if self.increment < 0 { self.shape[0] - 1 - row } else { row };
        MARGIN + row * self.strides[0] + column * self.strides[1]
    }

    /// An element as the routine saw it.
    pub fn at(&self, row: usize, column: usize) -> Complex64 {
        let element = self.host[self.index(row, column)].exact();
        if self.is_conjugated { element.conj() } else { element }
    }

    pub fn change(&mut self, mut new: impl FnMut(usize, usize, Complex64) -> Complex64) {
        for (row, column) in self.places() {
            let index = self.index(row, column);
            self.host[index] = T::nearest(new(row, column, self.host[index].exact()));
        }
    }

    /// Makes the elements NaNs if `factor` is zero, since they must then not matter.
    pub fn spoil_unless_scaled(&mut self, factor: Complex64) {
        self.change(|_, _, old| if factor == Complex64::ZERO { old * f64::NAN } else { old })
    }

    pub fn scaled(&self, factor: Complex64, row: usize, column: usize) -> Complex64 {
        if factor == Complex64::ZERO { factor } else { factor * self.at(row, column) }
    }

    /// Compares the whole buffer. Where nothing is `expected`, the bits must be as they were.
    pub fn expect<E: Into<Option<Complex64>>>(
        &self,
        case: &mut Case,
        terms: usize,
        expected: impl Fn(usize, usize) -> E,
    ) -> Result<()> {
        let mut got = self.host.clone();
        self.stream.read(&mut got, self.device())?;
        for (row, column) in self.places() {
            if let Some(expected) = expected(row, column).into() {
                let index = self.index(row, column);
                case.agrees(&format!("({row}, {column})"), got[index], expected, terms);
                got[index] = self.host[index];
            }
        }
        if let Some(index) = (0..got.len()).find(|&i| bytes_of(&got[i]) != bytes_of(&self.host[i]))
        {
            case.fault(format!(
                "element {index} of the buffer is no output, but became {:?}",
                got[index]
            ));
        }
        Ok(())
    }

    fn device(&self) -> &Slice<T> {
        self.device.get_or_init(|| self.stream.upload(&self.host).unwrap())
    }

    fn elements_mut(&mut self) -> &mut Slice<T> {
        self.device();
        &mut self.device.get_mut().unwrap()[MARGIN..]
    }

    pub fn start(&self) -> *mut T {
        self.device()[MARGIN..].as_ptr().cast_mut()
    }

    pub fn matrix(&self) -> Matrix<'_, T> {
        let matrix = Matrix::strided(&self.device()[MARGIN..], self.shape, self.strides).unwrap();
        if self.is_conjugated { matrix.conj() } else { matrix }
    }

    pub fn matrix_mut(&mut self) -> MatrixMut<'_, T> {
        let (shape, strides) = (self.shape, self.strides);
        MatrixMut::strided(self.elements_mut(), shape, strides).unwrap()
    }

    /// The elements from one band of so many rows to the next.
    pub fn band(&self, rows: usize) -> usize {
        rows * self.strides[0]
    }

    fn bands(&self, count: usize) -> [[usize; 3]; 2] {
        let (rows, [down, across]) = (self.shape[0] / count, self.strides);
        [[count, rows, self.shape[1]], [self.band(rows), down, across]]
    }

    pub fn batch(&self, count: usize) -> Batch<'_, T> {
        let [shape, strides] = self.bands(count);
        let batch = Batch::strided(&self.device()[MARGIN..], shape, strides).unwrap();
        if self.is_conjugated { batch.conj() } else { batch }
    }

    pub fn batch_mut(&mut self, count: usize) -> BatchMut<'_, T> {
        let [shape, strides] = self.bands(count);
        BatchMut::strided(self.elements_mut(), shape, strides).unwrap()
    }

    pub fn vector(&self) -> VectorRef<'_, T> {
        if self.increment < 0 {
            self.matrix().column(0).reversed()
        } else {
            self.matrix().column(0)
        }
    }

    pub fn vector_mut(&mut self) -> VectorMut<'_, T> {
        let (is_reversed, vector) = (self.increment < 0, self.matrix_mut().column(0));
        if is_reversed { vector.reversed() } else { vector }
    }
}
