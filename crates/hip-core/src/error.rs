use std::fmt;
use std::sync::Arc;

use hip_device::Dim3;

use crate::{KernelPanic, Platform};

/// The result of a call to the runtime.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, with the offending value and the limit or the remedy.
///
/// `Debug` prints the same text as `Display`, so an error that `main` returns reads well.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A kernel panicked, or `HIP_CHECK=1` found a fault in it. The device is still usable.
    #[error("{0}")]
    Panic(Arc<KernelPanic>),

    /// Unsafe or foreign code has broken the device, which cannot be used again in this process.
    #[error(
        "{cause}\nthe device has faulted in {} {}",
        if .launches.len() == 1 { "this launch:" } else { "one of these (HIP_LAUNCH_BLOCKING=1 tells which):" },
        .launches.join(", ")
    )]
    Fault {
        /// What the driver said.
        cause: Box<Error>,
        /// The kernels that were in flight, each with the call that launched it.
        launches: Vec<String>,
    },

    /// A callback of this stream panicked. The panic hook has had its message.
    #[error("a callback of this stream panicked")]
    CallbackPanicked,

    /// There are fewer devices than that.
    #[error("there is no device {index}: this program can see {count}, counted from 0")]
    NoSuchDevice {
        /// The one that was asked for.
        index: usize,
        /// How many there are.
        count: usize,
    },

    /// The device cannot do that.
    #[error("{device} has no {feature}")]
    Unsupported {
        /// Such as `managed memory`.
        feature: &'static str,
        /// The device.
        device: String,
    },

    /// A call on a capturing stream cannot be part of a graph.
    #[error("a graph cannot {action}: do that before or after the capture")]
    Capture {
        /// Such as `wait for the host`.
        action: &'static str,
    },

    /// A graph was replayed while the host was using memory that one of the two writes.
    #[error(
        "a graph's replay and the host cannot use the memory at {address:#x} at once: drop its view \
         first, or let the other thread's call return"
    )]
    InUse {
        /// The start of the slice.
        address: usize,
    },

    /// A region does not suit its slice or the other side of the copy.
    #[error("cannot copy this region: {0}")]
    Region(String),

    /// Memory from other code cannot be made a buffer.
    #[error("cannot make a buffer of {len} elements at {address:#x}: {reason}")]
    ForeignMemory {
        /// The pointer's address.
        address: usize,
        /// The number of elements.
        len: usize,
        /// What is wrong with them.
        reason: &'static str,
    },

    /// A module from another compiler cannot be loaded.
    #[error("cannot load {module}: {reason}")]
    Module {
        /// Its file, or `the module`.
        module: String,
        /// What is wrong with it.
        reason: String,
    },

    /// A module has no kernel of that name.
    #[error("{module} has no kernel `{name}`: declare it `extern \"C\"`, or give its mangled name")]
    NoSuchKernel {
        /// Its file, or `the module`.
        module: String,
        /// The name that was asked for.
        name: String,
    },

    /// An environment variable has a value that means nothing.
    #[error("{variable}={value} is not valid: use one of {}", .expected.join(", "))]
    Environment {
        /// The variable's name.
        variable: &'static str,
        /// Its value.
        value: String,
        /// The values that it can have.
        expected: Vec<&'static str>,
    },

    /// The file that `HIP_PROFILE` names cannot be made.
    #[error("cannot write {}, which HIP_PROFILE names: {reason}", .path.display())]
    Profile {
        /// The file.
        path: std::path::PathBuf,
        /// The system's words.
        reason: String,
    },

    /// A platform was asked for, or its GPU is in the machine, but it cannot be used.
    #[error("cannot use the {platform} GPU: {reason}. Set HIP_PLATFORM=cpu to run on the CPU")]
    Unavailable {
        /// The platform.
        platform: Platform,
        /// Such as a missing library or symbol.
        reason: String,
    },

    /// A call to the vendor's library failed.
    #[error("{call} failed: {message} (error {code})")]
    Driver {
        /// The function that was called.
        call: &'static str,
        /// The vendor's error code.
        code: u32,
        /// The vendor's description of it.
        message: String,
    },

    /// An allocation did not fit. The program can free some memory and go on.
    #[error("out of memory: cannot allocate {bytes} bytes on {device}, which has {total} in all")]
    OutOfMemory {
        /// The size that was asked for.
        bytes: u128,
        /// The size of the device's memory.
        total: usize,
        /// The device.
        device: String,
    },

    /// A buffer, graph or module was given to a stream of another device.
    #[error(
        "what belongs to {buffer} cannot be used on {stream}: copy a buffer over with `Stream::copy`"
    )]
    WrongDevice {
        /// The device that holds the buffer.
        buffer: String,
        /// The device on which it was to be used.
        stream: String,
    },

    /// The two sides of a copy differ in length.
    #[error("cannot copy {from} elements to a slice of {to}: the lengths must be equal")]
    LengthMismatch {
        /// The length of the source.
        from: usize,
        /// The length of the destination.
        to: usize,
    },

    /// A slice given to a library has the wrong length.
    #[error("`{argument}` has {len} elements, but must have {expected}")]
    WrongLength {
        /// The parameter's name.
        argument: &'static str,
        /// The slice's length.
        len: usize,
        /// The length that the call needs.
        expected: usize,
    },

    /// An argument of a library's routine is out of range, or does not fit the others.
    #[error("`{argument}` is not valid: {reason}")]
    InvalidArgument {
        /// The parameter's name.
        argument: &'static str,
        /// Its value, and the limit.
        reason: String,
    },

    /// A routine needs a vendor's library that cannot be loaded.
    #[error("`{routine}` needs {library}: {reason}")]
    MissingLibrary {
        /// The routine's name.
        routine: &'static str,
        /// Such as `rocBLAS`.
        library: &'static str,
        /// The file or the symbol that is missing.
        reason: String,
    },

    /// The engine that a library was told to use cannot run a routine on this device.
    #[error(
        "`Engine::{engine}` has no `{routine}` for {device}: name no engine, to get one that has"
    )]
    NoEngine {
        /// The engine's name.
        engine: String,
        /// The routine's name.
        routine: &'static str,
        /// The device.
        device: String,
    },

    /// Two events cannot be compared, because different devices recorded them.
    #[error("cannot time from an event on {start} to one on {end}: record both on one device")]
    UnrelatedEvents {
        /// The device of the earlier event.
        start: String,
        /// The device of the later event.
        end: String,
    },

    /// A launch's shape is beyond what the device or the kernel allows.
    #[error("cannot launch `{kernel}` with {value} {quantity}: the limit is {limit}")]
    ShapeTooLarge {
        /// The kernel's name.
        kernel: &'static str,
        /// What there is too much of, such as `threads in a block`.
        quantity: &'static str,
        /// How many were asked for, or `usize::MAX` if that is fewer.
        value: usize,
        /// The most that are allowed.
        limit: usize,
    },

    /// A launch's blocks have no threads.
    #[error("cannot launch `{kernel}` with blocks of {block}: each dimension must be at least 1")]
    EmptyBlock {
        /// The kernel's name.
        kernel: &'static str,
        /// The size of a block.
        block: Dim3,
    },

    /// No crate compiled this instance of a generic kernel.
    #[error(
        "this instance of `{kernel}` was not compiled: write `hip::kernels!();` once in the crate \
         that calls it, and wrap any closure that it takes in `hip::func!`\ninstance: {instance}"
    )]
    MissingInstance {
        /// The kernel's name.
        kernel: &'static str,
        /// The instance's full type.
        instance: &'static str,
    },

    /// Two different instances of a kernel cannot be told apart.
    #[error(
        "two different instances of `{kernel}` have the same name: rename one of their types, or \
         use one version of the crate that defines them\ninstance: {instance}"
    )]
    AmbiguousInstance {
        /// The kernel's name.
        kernel: &'static str,
        /// The type name that both have.
        instance: &'static str,
    },

    /// A kernel with the `arch` option was launched on some other device.
    #[error(
        "`{kernel}` is written for {} alone, and cannot run on {device}: choose a kernel with \
         `Device::runs`",
        .only.join(", ")
    )]
    WrongArchitecture {
        /// The kernel's name.
        kernel: &'static str,
        /// The architectures that it names.
        only: &'static [&'static str],
        /// The device on which it was to run.
        device: String,
    },

    /// A tensor map cannot describe this matrix.
    #[error("cannot map a matrix of {rows} by {columns} with a stride of {stride}: {rule}")]
    TensorMap {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
        /// The elements from one row to the next.
        stride: usize,
        /// The rule that it breaks.
        rule: String,
    },

    /// Two device variables cannot be told apart.
    #[error("two device variables `{name}` come from the same line of one module: rename one")]
    AmbiguousVariable {
        /// The name that both have.
        name: &'static str,
    },

    /// The binary holds no code that this GPU can run.
    #[error(
        "`{kernel}` has no code for this GPU ({architecture}); the binary holds it for {}. \
         Build with HIP_TARGETS={architecture}, or set HIP_PLATFORM=cpu to run on the CPU",
        if .available.is_empty() { "the CPU alone".into() } else { .available.join(", ") }
    )]
    NoCode {
        /// The kernel's name.
        kernel: &'static str,
        /// The GPU's architecture.
        architecture: String,
        /// The architectures for which the kernel was compiled.
        available: Vec<&'static str>,
    },
}

impl Error {
    pub(crate) fn no_thread(error: std::io::Error) -> Self {
        let code = error.raw_os_error().unwrap_or(0) as u32;
        Self::Driver { call: "pthread_create", code, message: error.kind().to_string() }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
