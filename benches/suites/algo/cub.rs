//! Calls the functions of `cub.cu`.

use std::ffi::c_void;
use std::ptr;

use anyhow::{Result, ensure};
use hip::prelude::*;
use libloading::Library;

#[derive(Clone, Copy)]
#[repr(C)]
struct Call {
    scratch: *mut u8,
    scratch_bytes: usize,
    stream: *mut c_void,
    len: usize,
    inputs: [*const c_void; 2],
    outputs: [*const c_void; 2],
}

/// One of CUB's algorithms with its arguments, and scratch memory that is allocated only once.
pub struct Peer {
    function: unsafe extern "C" fn(*mut Call) -> i32,
    call: Call,
    scratch: Option<Buffer<u8>>,
}

impl Peer {
    /// # Safety
    /// The buffers must be those that the function expects, and outlive the peer.
    pub unsafe fn new<T, U>(
        library: &'static Library,
        name: &str,
        stream: &Stream,
        inputs: [&Slice<T>; 2],
        (first, second): (&mut Slice<T>, &mut Slice<U>),
    ) -> Result<Self> {
        let call = Call {
            scratch: ptr::null_mut(),
            scratch_bytes: 0,
            stream: stream.as_raw(),
            len: inputs[0].len(),
            inputs: inputs.map(|input| input.as_ptr().cast()),
            outputs: [first.as_ptr().cast(), second.as_ptr().cast()],
        };
        // SAFETY: all the library's functions have this signature.
        let mut peer = Self { function: *unsafe { library.get(name) }?, call, scratch: None };
        peer.run()?;
        peer.call.scratch =
            peer.scratch.insert(stream.zeros(peer.call.scratch_bytes)?).as_mut_ptr();
        Ok(peer)
    }

    pub fn run(&mut self) -> Result<()> {
        // SAFETY: promised to `new`.
        let code = unsafe { (self.function)(&mut self.call) };
        ensure!(code == 0, "CUB failed with error {code}");
        Ok(())
    }
}
