use hip_device::Dim3;

/// The most that a device allows. A kernel may allow smaller blocks than its device does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Threads in a block.
    pub block_threads: usize,
    /// Threads along each axis of a block.
    pub block: Dim3,
    /// Blocks along each axis of a grid.
    pub grid: Dim3,
    /// Threads along any one axis of a whole launch.
    pub axis_threads: usize,
    /// Bytes of shared memory in a block: what its kernel declares and what its launch adds.
    pub shared_bytes: usize,
    /// Bytes of memory in all.
    pub memory_bytes: usize,
}

impl Limits {
    /// Threads in a block, on every platform.
    pub(crate) const BLOCK_THREADS: usize = 1024;
    /// Threads in a launch, on every platform. An index plus this stride cannot overflow.
    pub(crate) const LAUNCH_THREADS: usize = isize::MAX as usize;
}
