//! Our own kernels. All of them make a cyclic convolution, which also gives transforms of any length.

mod bluestein;
mod cyclic;
mod long;
mod roots;
mod route;
pub mod rows;
mod signals;
mod wins;

pub use bluestein::Bluestein;
pub use cyclic::Cyclic;
use hip::Result;
use hip::prelude::*;
use long::Cut;
pub use roots::Roots;
pub use route::Route;
pub use rows::Job;
pub use signals::Signals;
pub use wins::{is_awkward, wins};

use crate::real::Pair;
use crate::{Complex, Real};

/// The calls whose kernels take no closure of the user's, and so are compiled once, in this crate.
pub trait Kernels: Sized {
    fn fill_roots(stream: &Stream, roots: Roots, table: &mut Slice<Pair<Self>>) -> Result<()>
    where
        Self: Real;

    fn arrange(
        stream: &Stream,
        from: &Slice<Pair<Self>>,
        radices: [usize; 2],
        scale: Self,
        to: &mut Slice<Pair<Self>>,
    ) -> Result<()>
    where
        Self: Real;

    fn multiply_spectra(
        stream: &Stream,
        filter: &Slice<Complex<Self>>,
        spectra: &mut Slice<Complex<Self>>,
    ) -> Result<()>;

    /// # Safety
    /// As [`Cut::launch`].
    unsafe fn cut(
        cut: &Cut<Self>,
        stream: &Stream,
        is_back: bool,
        job: Job<Self>,
        weights: &Slice<Pair<Self>>,
    ) -> Result<()>
    where
        Self: Real;

    /// # Safety
    /// As [`Cyclic::convolve`].
    unsafe fn convolve(
        cyclic: &Cyclic<Self>,
        stream: &Stream,
        job: Job<Self>,
        weights: &Slice<Pair<Self>>,
        spectrum: &Slice<Pair<Self>>,
    ) -> Result<()>
    where
        Self: Real;
}

macro_rules! kernels {
    ($($real:ty),*) => {$(
        impl Kernels for $real {
            #[inline(never)]
            fn fill_roots(stream: &Stream, roots: Roots, table: &mut Slice<Pair<Self>>) -> Result<()> {
                let len = table.len();
                roots::fill_roots::<Self>(roots, table).launch(stream, len)
            }

            #[inline(never)]
            fn arrange(stream: &Stream, from: &Slice<Pair<Self>>, radices: [usize; 2], scale: Self, to: &mut Slice<Pair<Self>>) -> Result<()> {
                cyclic::arrange(from, radices, scale, to).launch(stream, from.len())
            }

            #[inline(never)]
            fn multiply_spectra(
                stream: &Stream,
                filter: &Slice<Complex<Self>>,
                spectra: &mut Slice<Complex<Self>>,
            ) -> Result<()> {
                let len = spectra.len();
                crate::convolution::multiply_spectra(filter, spectra).launch(stream, len)
            }

            #[inline(never)]
            unsafe fn cut(
                cut: &Cut<Self>,
                stream: &Stream,
                is_back: bool,
                job: Job<Self>,
                weights: &Slice<Pair<Self>>,
            ) -> Result<()> {
                let launch = if is_back { Cut::launch::<true> } else { Cut::launch::<false> };
                // SAFETY: the caller's duty.
                unsafe { launch(cut, stream, job, weights) }
            }

            #[inline(never)]
            unsafe fn convolve(
                cyclic: &Cyclic<Self>,
                stream: &Stream,
                job: Job<Self>,
                weights: &Slice<Pair<Self>>,
                spectrum: &Slice<Pair<Self>>,
            ) -> Result<()> {
                // SAFETY: the caller's duty.
                unsafe { cyclic.convolve(stream, job, weights, spectrum) }
            }
        }
    )*};
}

kernels!(f32, f64);
