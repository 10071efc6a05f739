//! `hip-blas` beside cuBLAS, which is called directly, with its handle made beforehand.

pub mod gemm;
pub mod routines;

use std::sync::OnceLock;

use anyhow::{Result, ensure};
use hip::prelude::*;
use hip_blas::{Complex32, Complex64, Scalar};
use libloading::Library;
use num_traits::ToPrimitive;

use crate::bench::Bench;
use crate::cuda::shared_library;

/// The most arguments that a function has. Each is an integer or a pointer, and so takes one word.
const WORDS: usize = 18;
#[rustfmt::skip]
type Function = unsafe extern "C" fn(
    usize, usize, usize, usize, usize, usize, usize, usize, usize,
    usize, usize, usize, usize, usize, usize, usize, usize, usize,
) -> usize;

struct Cublas {
    library: &'static Library,
    handle: usize,
}

impl Cublas {
    fn on(stream: &Stream) -> Result<Self> {
        static LIBRARY: OnceLock<&Library> = OnceLock::new();
        if LIBRARY.get().is_none() {
            _ = LIBRARY.set(shared_library(include_str!("peer.cu"), &["-lcublas", "-lcublasLt"])?);
        }
        let library = *LIBRARY.wait();
        // SAFETY: this is the function's type, and the stream is live.
        let handle = unsafe {
            library.get::<unsafe extern "C" fn(usize) -> usize>("open_cublas")?(
                stream.as_raw().addr(),
            )
        };
        ensure!(handle != 0, "cuBLAS gave no handle");
        Ok(Self { library, handle })
    }

    /// A call of a function with the handle and these arguments, which gives what it returns.
    ///
    /// # Safety
    /// The arguments must be the function's, whenever the call is made.
    unsafe fn bind(&self, name: &str, arguments: &[usize]) -> Result<impl Fn() -> usize + use<>> {
        // SAFETY: the C calling convention lets a function ignore further words.
        let (function, mut w) =
            (*unsafe { self.library.get::<Function>(name) }?, [self.handle; WORDS]);
        w[1..=arguments.len()].copy_from_slice(arguments);
        // SAFETY: the caller's duty.
        #[rustfmt::skip]
        let call = move || unsafe {
            function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15], w[16], w[17])
        };
        Ok(call)
    }

    /// As [`bind`](Self::bind), for a function that returns a status.
    unsafe fn call(
        &self,
        name: &str,
        arguments: &[usize],
    ) -> Result<impl Fn(&Stream) -> Result<()> + use<>> {
        // SAFETY: the caller's duty.
        let (call, name) = (unsafe { self.bind(name, arguments) }?, name.to_owned());
        Ok(move |_: &Stream| {
            let status = call() as u32;
            ensure!(status == 0, "{name} failed with status {status}");
            Ok(())
        })
    }
}

trait Number: Scalar {
    /// The letter in cuBLAS's names.
    const LETTER: char;
    const NAME: &str;

    /// From a real and an imaginary part, which a real type drops.
    fn of(re: f64, im: f64) -> Self;
}

macro_rules! numbers {
    ($($number:ty, $letter:literal, $name:literal, $of:expr;)*) => {$(
        impl Number for $number {
            const LETTER: char = $letter;
            const NAME: &str = $name;

            fn of(re: f64, im: f64) -> Self {
                $of(re, im)
            }
        }
    )*};
}

numbers! {
    f32, 'S', "f32", |re, _| re as f32;
    f64, 'D', "f64", |re, _| re;
    Complex32, 'C', "c32", |re, im| Complex32::new(re as f32, im as f32);
    Complex64, 'Z', "c64", Complex64::new;
}

/// Numbers between -1 and 1.
fn random<T: Number>(bench: &Bench, purpose: &str, len: usize) -> Result<Buffer<T>> {
    bench.repeating(purpose, len, |rng| T::of(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0))
}

/// Compares two results at their start and their end.
fn compare<T: Number>(case: &str, ours: &Slice<T>, peers: &Slice<T>) -> Result<()> {
    let part = ours.len().min(1 << 18);
    for start in [0, ours.len() - part] {
        let (ours, peers) = (ours[start..][..part].to_vec()?, peers[start..][..part].to_vec()?);
        ensure!(peers.iter().any(|peer| !peer.is_zero()), "{case} gives only zeros");
        agree(case, &ours, &peers)?;
    }
    Ok(())
}

fn agree<T: Number>(case: &str, ours: &[T], peers: &[T]) -> Result<()> {
    let size = |value: T| value.abs().to_f64().unwrap_or(f64::NAN);
    let tolerance = 1e-4 * peers.iter().map(|&peer| size(peer)).fold(0.0, f64::max);
    let is_close = |(&ours, &peer): (&T, &T)| size(ours - peer) <= tolerance;
    ensure!(ours.iter().zip(peers).all(is_close), "{case} differs from its peer");
    Ok(())
}

fn word<T>(pointer: *const T) -> usize {
    pointer.expose_provenance()
}
