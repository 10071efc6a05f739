//! A `libamdhip64` that runs nothing, and gathers each launch's parameters as HIP does: as many as the code
//! object lists, each of the size that it gives. Its device memory is the host's.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;
use std::process::Command;
use std::{fs, ptr, slice};

use hip_ffi::runtime::{
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, Runtime, hipDeviceProp_tR0600, hipFunction_attribute,
};

use crate::metadata::{self, Parameter};

/// A parameter, and the bytes that the runtime gave for it.
pub struct Passed {
    pub parameter: Parameter,
    bytes: Vec<MaybeUninit<u8>>,
}

impl Passed {
    /// Checks that the code object has room for just a `T`, and returns that.
    ///
    /// # Safety
    /// The runtime must have passed a `T`, or any bytes must be one.
    #[track_caller]
    pub unsafe fn read<T>(&self, kind: &str) -> T {
        let Self { parameter, bytes } = self;
        assert_eq!((&*parameter.kind, parameter.size), (kind, size_of::<T>().max(1)));
        assert!(parameter.offset.is_multiple_of(align_of::<T>()), "{parameter:?}");
        // SAFETY: the caller's duty.
        unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
    }
}

thread_local! {
    /// This thread's last launch.
    pub static PASSED: RefCell<Vec<Passed>> = RefCell::default();
}

/// The most arguments that a function of HIP takes.
const WORDS: usize = 11;

const FORWARDER: &str = "
int (*answer)(const char *, long *);
#define FORWARD(name) \\
  int name(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k) { \\
    long words[] = {a, b, c, d, e, f, g, h, i, j, k}; \\
    return answer(#name, words); \\
  }
";

/// Loads the library, which the runtime then prefers to any real one.
pub fn install() {
    let bindings = include_str!("../../crates/hip-ffi/src/runtime.rs");
    let names = bindings.split("pub fn ").skip(1).filter_map(|rest| Some(rest.split_once('(')?.0));
    let functions: String = names.map(|name| format!("FORWARD({name})\n")).collect();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let soname = Runtime::SONAMES[0];
    fs::write(folder.path().join("hip.c"), format!("{FORWARDER}{functions}")).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "hip.c", "-o", soname, &format!("-Wl,-soname,{soname}")]);
    assert!(cc.current_dir(&folder).status().unwrap().success());
    // SAFETY: the library is the one above, and `answer` has this type.
    unsafe {
        let library = libloading::Library::new(folder.path().join(soname)).unwrap();
        type Answer = unsafe extern "C" fn(*const c_char, &[usize; WORDS]) -> c_int;
        library.get::<*mut Answer>("answer").unwrap().write(answer);
        std::mem::forget(library);
    }
}

/// There is one device for each of these.
pub fn architectures() -> Vec<&'static str> {
    hip::architectures().into_iter().filter(|arch| arch.starts_with("gfx")).collect()
}

pub fn pointer<T>(address: usize) -> *mut T {
    ptr::with_exposed_provenance_mut(address)
}

/// Every call succeeds, and those that are not named here do nothing.
unsafe extern "C" fn answer(name: *const c_char, words: &[usize; WORDS]) -> c_int {
    let [out, second, third, ..] = *words;
    // SAFETY: each arm uses the arguments that HIP's header gives its function.
    unsafe {
        match CStr::from_ptr(name).to_str().unwrap() {
            "hipRuntimeGetVersion" => *pointer::<c_int>(out) = 70_200_000,
            "hipGetDeviceCount" => *pointer(out) = architectures().len() as c_int,
            "hipGetDevicePropertiesR0600" => describe(&mut *pointer(out), second as u32),
            "hipMalloc" | "hipHostMalloc" => {
                *pointer(out) = alloc::alloc_zeroed(Layout::from_size_align(second, 4096).unwrap())
            }
            "hipHostGetDevicePointer" | "hipModuleGetFunction" => *pointer(out) = second,
            "hipMemcpyAsync" => ptr::copy(pointer::<u8>(second), pointer(out), third),
            "hipModuleLoadData" => *pointer(out) = Box::into_raw(Box::new(load(pointer(second)))),
            "hipFuncGetAttribute"
                if second as hipFunction_attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK =>
            {
                *pointer::<c_int>(out) = 1024
            }
            "hipModuleLaunchKernel" => {
                let (parameters, values) = (&*pointer::<Vec<Parameter>>(out), pointer(words[9]));
                PASSED.set(gather(parameters, values));
            }
            _ => {}
        }
    }
    0
}

fn describe(device: &mut hipDeviceProp_tR0600, ordinal: u32) {
    let name = bytemuck::cast_slice(architectures()[ordinal as usize].as_bytes());
    device.gcnArchName[..name.len()].copy_from_slice(name);
    (device.warpSize, device.maxThreadsPerBlock, device.multiProcessorCount) = (32, 1024, 1);
    (device.maxThreadsDim, device.maxGridSize) = ([1024; 3], [1024; 3]);
    device.totalGlobalMem = 1 << 30;
}

/// HIP is not told a code object's length. It ends with its table of sections.
unsafe fn load(code_object: *const u8) -> Vec<Parameter> {
    use object::LittleEndian as Order;
    // SAFETY: the runtime passes a whole code object.
    unsafe {
        let file = &*code_object.cast::<object::elf::FileHeader64<Order>>();
        let table = usize::from(file.e_shnum.get(Order) * file.e_shentsize.get(Order));
        metadata::parameters(slice::from_raw_parts(
            code_object,
            file.e_shoff.get(Order) as usize + table,
        ))
    }
}

/// Stops at a null value, so that too few of them fail the test and do not crash it.
unsafe fn gather(parameters: &[Parameter], values: *const *const MaybeUninit<u8>) -> Vec<Passed> {
    // SAFETY: the runtime owes HIP these bytes.
    let passed = |(index, parameter): (usize, &Parameter)| unsafe {
        let value = Some(*values.add(index)).filter(|value| !value.is_null())?;
        let bytes = slice::from_raw_parts(value, parameter.size).to_vec();
        Some(Passed { parameter: parameter.clone(), bytes })
    };
    parameters.iter().enumerate().map(passed).collect::<Option<_>>().unwrap_or_default()
}
