//! The GPU code that the macros embed in a binary. `hip-compiler` writes these tables as Rust source.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use hip_device::abi::NARROW_BLOCKS;

use crate::shape::Geometry;

/// The kernel instances that one crate compiled.
pub struct Image {
    /// The crate's name.
    pub name: &'static str,
    /// Set where the crate's instances could not be listed, as in a doctest that reaches rustc on
    /// standard input. Any instance may then run on the CPU.
    pub unlisted: bool,
    pub kernels: &'static [Compiled],
}

inventory::collect!(Image);

/// One instance of a kernel.
pub struct Compiled {
    /// See [`Instance::key`](hip_device::abi::Instance::key).
    pub key: &'static str,
    /// Differs between two instances that have one key, such as those for the same type of two versions
    /// of a crate. Neither can then be launched. Several images may hold one instance.
    pub identity: u64,
    /// The symbol of the entry point in each piece of code.
    pub entry: &'static CStr,
    /// The most threads that the kernel allows in a block.
    pub max_threads: u32,
    /// The architectures that the kernel is written for. Empty if it is portable.
    pub only: &'static [&'static str],
    /// Empty in a build for the CPU alone.
    pub code: &'static [Code],
}

/// A module that holds one kernel, for one architecture.
pub struct Code {
    /// Such as `gfx90a`, `gfx11-generic`, `sm_75` or `sm_90a`.
    pub arch: &'static str,
    /// `None` in the version that serves every launch.
    pub narrow: Option<Narrow>,
    /// An AMD code object, or PTX that ends with a zero byte.
    pub bytes: &'static [u8],
    /// Indexed by [`Report::site`](hip_device::abi::Report::site).
    pub panics: &'static [PanicSite],
    /// In the order of their parameters.
    pub variables: &'static [Variable],
    /// Indexed by [`Print::site`](hip_device::abi::Print::site). `None` if the kernel takes no printer.
    pub prints: Option<&'static [PrintSite]>,
}

/// What the version of a kernel with 32-bit index arithmetic assumes, beside its views'
/// [`Need`](hip_device::abi::Need).
pub struct Narrow {
    /// Whether the sizes among the arguments are below two billion, and pass the checks that this version omits.
    pub accepts: fn(Sizes) -> bool,
    /// The most threads in a block along each axis.
    pub block: [usize; 3],
    /// The number of threads along x, if it must be just that.
    pub width: Option<usize>,
    /// Whether the launch has one dimension.
    pub flat: bool,
}

impl Narrow {
    /// # Safety
    /// `arguments` must be those of this code's kernel.
    #[inline]
    pub(crate) unsafe fn holds(
        &self,
        arguments: &[MaybeUninit<u8>],
        &Geometry { grid, block, .. }: &Geometry,
    ) -> bool {
        grid.x.max(grid.y).max(grid.z) < NARROW_BLOCKS
            && (!self.flat || [grid.y, grid.z, block.y, block.z] == [1; 4])
            && (block.x <= self.block[0] && block.y <= self.block[1] && block.z <= self.block[2])
            && self.width.is_none_or(|width| block.x == width)
            && (self.accepts)(Sizes(arguments))
    }
}

/// The `usize`s among a kernel's arguments. Only code from the compiler is given one.
#[derive(Clone, Copy)]
pub struct Sizes<'a>(&'a [MaybeUninit<u8>]);

impl Sizes<'_> {
    #[inline]
    pub fn at(self, offset: usize) -> u64 {
        // SAFETY: the compiler found a `usize` at this offset.
        unsafe { self.0.as_ptr().add(offset).cast::<u64>().read_unaligned() }
    }
}

/// A place where GPU code can panic.
pub struct PanicSite {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
    pub message: fn(&[u64]) -> String,
}

/// A place where GPU code prints.
pub struct PrintSite {
    pub to_stderr: bool,
    pub message: fn(&[u64]) -> String,
}

/// A device variable that a kernel uses.
pub struct Variable {
    pub key: u64,
    pub constant: bool,
}
