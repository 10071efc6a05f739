use hip_device::Dim3;

use crate::backend::Function;
use crate::{Error, Limits, Result};

/// The threads of a launch: a grid of blocks.
///
/// A `usize` converts to a one-dimensional shape with at least that many threads, in blocks of 256 or
/// as many as the kernel allows. A launch with no blocks succeeds and does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    kind: Kind,
    shared_bytes: usize,
    cooperative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    AtLeast { threads: usize },
    Exact { grid: Dim3, block: Dim3 },
}

const DEFAULT_BLOCK: usize = 256;

impl Shape {
    /// `grid` blocks of `block` threads each.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self::of(Kind::Exact { grid: grid.into(), block: block.into() })
    }

    /// The fewest blocks of `block` threads that give each position in `extent` a thread.
    pub fn covering(extent: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        let (extent, block) = (extent.into(), block.into());
        // An empty block is refused at the launch.
        let blocks = |axis: usize| axes(extent)[axis].div_ceil(axes(block)[axis].max(1));
        Self::new((blocks(0), blocks(1), blocks(2)), block)
    }

    /// Gives each block shared memory for `len` elements, which the kernel takes with `shared!([T])`.
    ///
    /// With what the kernel declares, it can be as much as [`Limits::shared_bytes`].
    #[must_use]
    pub fn with_shared<T>(self, len: usize) -> Self {
        Self { shared_bytes: len.saturating_mul(size_of::<T>()), ..self }
    }

    /// Makes all the blocks run at once, so that the kernel can call `grid::sync`.
    ///
    /// There can be no more of them than [`Launch::resident_blocks`](crate::Launch::resident_blocks).
    #[must_use]
    pub fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    #[inline]
    fn of(kind: Kind) -> Self {
        Self { kind, shared_bytes: 0, cooperative: false }
    }

    /// What this shape comes to for one kernel.
    #[inline]
    pub(crate) fn geometry(&self, function: &Function) -> Geometry {
        let (grid, block) = match self.kind {
            Kind::Exact { grid, block } => (grid, block),
            Kind::AtLeast { threads } => {
                let block = function.max_threads.clamp(1, DEFAULT_BLOCK);
                (threads.div_ceil(block).into(), block.into())
            }
        };
        Geometry { grid, block, shared_bytes: self.shared_bytes, cooperative: self.cooperative }
    }
}

/// A shape with every size chosen.
#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub grid: Dim3,
    pub block: Dim3,
    /// What each block gets beyond the shared memory that its kernel declares.
    pub shared_bytes: usize,
    pub cooperative: bool,
}

impl Geometry {
    /// Checks the device's limits and the kernel's, and returns whether there are any blocks.
    #[inline]
    pub fn check(&self, function: &Function, limits: &Limits) -> Result<bool> {
        const BLOCK: [&str; 3] = [
            "threads along x in a block",
            "threads along y in a block",
            "threads along z in a block",
        ];
        const GRID: [&str; 3] = ["blocks along x", "blocks along y", "blocks along z"];
        const AXIS: [&str; 3] = ["threads along x", "threads along y", "threads along z"];

        let Self { grid, block, shared_bytes, .. } = *self;
        let check = |quantity, value: usize, limit| match value <= limit {
            true => Ok(()),
            false => Err(too_large(function, quantity, value, limit)),
        };
        let threads = block.x.saturating_mul(block.y).saturating_mul(block.z);
        if threads == 0 {
            return Err(Error::EmptyBlock { kernel: function.name, block });
        }
        check("threads in a block", threads, function.max_threads)?;
        for (axis, threads) in axes(block).into_iter().enumerate() {
            check(BLOCK[axis], threads, axes(limits.block)[axis])?;
        }
        check("bytes of launch-sized shared memory", shared_bytes, function.max_shared)?;
        if grid.x == 0 || grid.y == 0 || grid.z == 0 {
            return Ok(false);
        }
        // No device allows 2^31 blocks along x or 2^16 along the others, so only the last product is large.
        for (axis, blocks) in axes(grid).into_iter().enumerate() {
            check(GRID[axis], blocks, axes(limits.grid)[axis])?;
            check(AXIS[axis], blocks * axes(block)[axis], limits.axis_threads)?;
        }
        check("threads in all", grid.volume().saturating_mul(threads), Limits::LAUNCH_THREADS)?;
        Ok(true)
    }
}

#[cold]
pub(crate) fn too_large(
    function: &Function,
    quantity: &'static str,
    value: usize,
    limit: usize,
) -> Error {
    Error::ShapeTooLarge { kernel: function.name, quantity, value, limit }
}

impl From<usize> for Shape {
    #[inline]
    fn from(threads: usize) -> Self {
        Self::of(Kind::AtLeast { threads })
    }
}

fn axes(size: Dim3) -> [usize; 3] {
    [size.x, size.y, size.z]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;

    fn resolve(shape: impl Into<Shape>, max_threads: usize) -> Result<Option<(Dim3, Dim3)>> {
        within(Device::cpu().limits(), shape.into(), max_threads)
    }

    fn within(limits: &Limits, shape: Shape, max_threads: usize) -> Result<Option<(Dim3, Dim3)>> {
        let function = Function {
            name: "k",
            code: None,
            entry: 0,
            max_threads,
            max_shared: 100,
            variables: &[],
        };
        let geometry = shape.geometry(&function);
        Ok(geometry.check(&function, limits)?.then_some((geometry.grid, geometry.block)))
    }

    fn refusal(shape: impl Into<Shape>) -> String {
        resolve(shape, 1024).unwrap_err().to_string()
    }

    #[test]
    fn a_count_is_rounded_up_to_blocks_that_the_kernel_allows() {
        assert_eq!(resolve(257, 1024).unwrap(), Some((2.into(), 256.into())));
        assert_eq!(resolve(257, 64).unwrap(), Some((5.into(), 64.into())));
    }

    #[test]
    fn covering_rounds_up_each_axis() {
        assert_eq!(Shape::covering((33, 16), (16, 16)), Shape::new((3, 1), (16, 16)));
    }

    #[test]
    fn a_launch_with_no_blocks_is_empty() {
        assert_eq!(resolve(0, 1024).unwrap(), None);
        assert_eq!(resolve(Shape::new((usize::MAX, 0), 32), 1024).unwrap(), None);
    }

    #[test]
    fn a_refusal_names_the_value_and_the_limit() {
        for (shape, text) in [
            (Shape::new(1, (64, 32)), "2048 threads in a block: the limit is 1024"),
            (Shape::new(1, (1, 1, 65)), "65 threads along z in a block: the limit is 64"),
            (Shape::new((1, 65536), 1), "65536 blocks along y: the limit is 65535"),
            (Shape::from(usize::MAX), "blocks along x: the limit is 2147483647"),
            (Shape::new((1 << 30, 65535, 65535), 1024), "threads in all"),
            (Shape::new(1, (usize::MAX, usize::MAX, usize::MAX)), "threads in a block"),
            (
                Shape::from(1).with_shared::<u32>(26),
                "104 bytes of launch-sized shared memory: the limit is 100",
            ),
            (Shape::covering(8, 0), "blocks of (0, 1, 1)"),
        ] {
            assert!(refusal(shape).contains(text), "{}", refusal(shape));
        }
    }

    #[test]
    fn threads_along_an_axis_can_be_limited() {
        let limits = Limits { axis_threads: u32::MAX as usize, ..*Device::cpu().limits() };
        let error = within(&limits, Shape::from(1 << 32), 1024).unwrap_err();
        assert!(error.to_string().contains("4294967296 threads along x: the limit is 4294967295"));
    }
}
