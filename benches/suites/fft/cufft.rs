//! Calls the functions of `peer.cu`. Every address must be valid for what its call does.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use hip::Stream;
use libloading::Library;

use crate::cuda::shared_library;

type Raw = *mut c_void;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Complex,
    RealForward,
    RealInverse,
}

#[derive(Clone, Copy)]
struct Functions {
    make_plan: unsafe extern "C" fn(*mut c_int, c_int, *const c_int, c_int, c_int, Raw) -> c_int,
    destroy: unsafe extern "C" fn(c_int) -> c_int,
    execute: unsafe extern "C" fn(c_int, c_int, Raw, Raw, c_int) -> c_int,
    copy: unsafe extern "C" fn(Raw, Raw, usize, Raw) -> c_int,
    divide: unsafe extern "C" fn(bool, Raw, usize, usize, Raw) -> c_int,
    multiply: unsafe extern "C" fn(bool, Raw, u32, Raw, u32, Raw) -> c_int,
}

fn functions() -> Result<Functions> {
    static FUNCTIONS: OnceLock<Functions> = OnceLock::new();
    if let Some(&functions) = FUNCTIONS.get() {
        return Ok(functions);
    }
    let library: &Library = shared_library(include_str!("peer.cu"), &["-lcufft"])?;
    // SAFETY: these are the functions' types.
    let functions = unsafe {
        Functions {
            make_plan: *library.get("make_plan")?,
            destroy: *library.get("cufftDestroy")?,
            execute: *library.get("execute")?,
            copy: *library.get("copy")?,
            divide: *library.get("divide")?,
            multiply: *library.get("multiply_spectra")?,
        }
    };
    Ok(*FUNCTIONS.get_or_init(|| functions))
}

/// A plan on one stream.
pub struct Peer {
    functions: Functions,
    handle: c_int,
    code: c_int,
    is_f64: bool,
    stream: Raw,
}

fn check(status: c_int) -> Result<()> {
    ensure!(status == 0, "the peer failed with status {status}");
    Ok(())
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "each is the caller's duty")]
impl Peer {
    pub fn new<T>(stream: &Stream, kind: Kind, shape: &[usize], batch: usize) -> Result<Self> {
        let (functions, is_f64, stream) = (functions()?, size_of::<T>() == 8, stream.as_raw());
        let code = [0x29, 0x2a, 0x2c][kind as usize] + 0x40 * c_int::from(is_f64);
        let (shape, mut handle): (Vec<_>, _) = (shape.iter().map(|&len| len as c_int).collect(), 0);
        let (rank, batch) = (shape.len() as c_int, batch as c_int);
        check(unsafe {
            (functions.make_plan)(&mut handle, rank, shape.as_ptr(), code, batch, stream)
        })?;
        Ok(Self { functions, handle, code, is_f64, stream })
    }

    pub unsafe fn execute(&self, from: Raw, to: Raw, is_inverse: bool) -> Result<()> {
        check(unsafe {
            (self.functions.execute)(
                self.handle,
                self.code,
                from,
                to,
                if is_inverse { 1 } else { -1 },
            )
        })
    }

    pub unsafe fn copy(&self, to: Raw, from: Raw, bytes: usize) -> Result<()> {
        check(unsafe { (self.functions.copy)(to, from, bytes, self.stream) })
    }

    pub unsafe fn divide(&self, values: Raw, numbers: usize, by: usize) -> Result<()> {
        check(unsafe { (self.functions.divide)(self.is_f64, values, numbers, by, self.stream) })
    }

    pub unsafe fn multiply(
        &self,
        spectra: Raw,
        bins: usize,
        filter: Raw,
        len: usize,
    ) -> Result<()> {
        check(unsafe {
            (self.functions.multiply)(
                self.is_f64,
                spectra,
                bins as u32,
                filter,
                len as u32,
                self.stream,
            )
        })
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // SAFETY: the plan is ours.
        unsafe { (self.functions.destroy)(self.handle) };
    }
}
