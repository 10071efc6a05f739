//! Peers written in CUDA C++: built by the machine's nvcc, and launched straight through the driver.

use std::ffi::{CString, c_void};
use std::process::Command;
use std::{fs, ptr};

use anyhow::{Context, Result, ensure};
use cudarc::driver::sys;
use hip::{Dim3, Stream};
use libloading::Library;

/// Compiles `source` with `nvcc -O3` for the local GPU, and returns the output.
pub fn nvcc(source: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("peer.cu"), source)?;
    let mut nvcc = Command::new("nvcc");
    nvcc.args(["-O3", "-arch=native", "peer.cu", "-o", "peer"])
        .args(flags)
        .current_dir(folder.path());
    ensure!(nvcc.status().context("cannot run nvcc")?.success(), "nvcc failed");
    Ok(fs::read(folder.path().join("peer"))?)
}

/// Builds and loads host functions with their kernels. The library is never unloaded.
pub fn shared_library(source: &str, libraries: &[&str]) -> Result<&'static Library> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, nvcc(source, &[&["-shared", "-Xcompiler", "-fPIC"], libraries].concat())?)?;
    // SAFETY: loading it only registers its kernels.
    Ok(Box::leak(Box::new(unsafe { Library::new(file.path()) }?)))
}

/// Compiled `extern "C" __global__` functions. The device's context must be current.
pub struct Module(sys::CUmodule);

impl Module {
    pub fn compile(source: &str) -> Result<Self> {
        let (cubin, mut module) = (nvcc(source, &["-cubin"])?, ptr::null_mut());
        // SAFETY: nvcc has just made the image.
        unsafe { sys::cuModuleLoadData(&mut module, cubin.as_ptr().cast()) }.result()?;
        Ok(Self(module))
    }

    pub fn function(&self, name: &str) -> Result<Function> {
        let mut function = ptr::null_mut();
        // SAFETY: the module is never unloaded.
        unsafe { sys::cuModuleGetFunction(&mut function, self.0, CString::new(name)?.as_ptr()) }
            .result()?;
        Ok(Function(function))
    }
}

pub struct Function(sys::CUfunction);

impl Function {
    /// Each argument is one word, of which a narrower parameter takes the low bytes.
    ///
    /// # Safety
    /// The arguments and the shape must be what the function expects.
    pub unsafe fn launch<const N: usize>(
        &self,
        stream: &Stream,
        grid: Dim3,
        block: Dim3,
        mut arguments: [u64; N],
    ) -> Result<()> {
        let mut pointers = arguments.each_mut().map(|word| ptr::from_mut(word).cast::<c_void>());
        let [x, y, z, width, height, depth] =
            [grid.x, grid.y, grid.z, block.x, block.y, block.z].map(|size| size as u32);
        let (stream, pointers) = (stream.as_raw().cast(), pointers.as_mut_ptr());
        // SAFETY: the caller's duty.
        Ok(unsafe {
            sys::cuLaunchKernel(
                self.0,
                x,
                y,
                z,
                width,
                height,
                depth,
                0,
                stream,
                pointers,
                ptr::null_mut(),
            )
        }
        .result()?)
    }
}

/// What can be an argument of [`Function::launch`].
pub trait Word {
    fn word(&self) -> u64;
}

impl Word for usize {
    fn word(&self) -> u64 {
        *self as u64
    }
}

impl Word for f32 {
    fn word(&self) -> u64 {
        self.to_bits().into()
    }
}

impl<T> Word for hip::Slice<T> {
    fn word(&self) -> u64 {
        self.as_ptr() as u64
    }
}
