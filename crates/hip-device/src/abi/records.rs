//! What the runtime and a GPU kernel write for each other.

/// The most 64-bit words that a panic's message can carry.
pub const REPORT_WORDS: usize = 10;

/// The first parameter of every GPU kernel.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Header {
    /// Device memory that no other launch uses meanwhile.
    pub flags: *mut Flags,
    /// Host memory that the device can write.
    pub report: *mut Report,
    /// Not zero, and not that of any earlier launch with the same `flags` or `report`.
    pub ticket: u64,
    /// The number of threads in the launch.
    pub threads: u64,
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// The size of each block's launch-sized shared memory.
    pub shared_bytes: u32,
    /// Whether all the blocks run at once.
    pub cooperative: bool,
}

// The compiler reads this field.
const _: () = assert!(std::mem::offset_of!(Header, threads) == 24);

/// What the threads of a launch tell each other.
#[repr(C)]
pub struct Flags {
    /// The thread that first swaps the launch's ticket into this writes the report.
    pub claim: u64,
    /// The state of [`grid::sync`](crate::grid::sync). A cooperative launch finds it zero.
    pub arrivals: u32,
}

/// A panic on a GPU. The launch has failed if, once it is over, `ticket` is its own.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Report {
    /// The ticket of the launch that wrote this.
    pub ticket: u64,
    /// An index into the code's table of panic sites.
    pub site: u64,
    /// The block that panicked.
    pub block: [u32; 3],
    /// The thread within it.
    pub thread: [u32; 3],
    /// The values in the message.
    pub words: [u64; REPORT_WORDS],
    /// The runtime copies [`Printer::count`] here after a launch that prints, failed or not.
    pub printed: u64,
}

/// The most 64-bit words that one print can carry.
pub const PRINT_WORDS: usize = 30;

/// The entries in a stream's ring of prints.
pub const PRINTS: u64 = 1 << 15;

/// Where a GPU kernel's prints go.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Printer {
    /// Device memory that numbers the stream's prints from 1, dropped ones included.
    pub count: *mut u64,
    /// Host memory that the device can write. A print's place is its number modulo [`PRINTS`].
    pub ring: *mut Print,
    /// A print with a higher number is dropped, since its place has not been read.
    pub last: u64,
}

/// One call of `print!` or its kin on a GPU.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Print {
    /// Which of the stream's prints this is.
    pub number: u64,
    /// An index into the code's table of prints.
    pub site: u64,
    /// The values in the text.
    pub words: [u64; PRINT_WORDS],
}
