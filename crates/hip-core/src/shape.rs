use hip_device::Dim3;

use crate::{Error, Limits, Result};

/// The threads of a launch: a grid of blocks.
///
/// A `usize` converts to a one-dimensional shape with at least that many threads, in blocks of 256 or
/// as many as the kernel allows. A launch with no blocks succeeds and does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    AtLeast { threads: usize },
    Exact { grid: Dim3, block: Dim3 },
}

const DEFAULT_BLOCK: usize = 256;

impl Shape {
    /// `grid` blocks of `block` threads each.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self(Kind::Exact { grid: grid.into(), block: block.into() })
    }

    /// The fewest blocks of `block` threads that give each position in `extent` a thread.
    pub fn covering(extent: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        let (extent, block) = (extent.into(), block.into());
        // An empty block is refused at the launch.
        let blocks = |axis: usize| axes(extent)[axis].div_ceil(axes(block)[axis].max(1));
        Self::new((blocks(0), blocks(1), blocks(2)), block)
    }

    /// The grid and the block, checked against the device's limits and the kernel's `max_threads`.
    /// None for a launch with no blocks.
    pub(crate) fn resolve(
        self,
        kernel: &'static str,
        max_threads: usize,
        limits: &Limits,
    ) -> Result<Option<(Dim3, Dim3)>> {
        const BLOCK: [&str; 3] = [
            "threads along x in a block",
            "threads along y in a block",
            "threads along z in a block",
        ];
        const GRID: [&str; 3] = ["blocks along x", "blocks along y", "blocks along z"];
        const AXIS: [&str; 3] = ["threads along x", "threads along y", "threads along z"];

        let max_threads = max_threads.min(limits.block_threads);
        let (grid, block) = match self.0 {
            Kind::Exact { grid, block } => (grid, block),
            Kind::AtLeast { threads } => {
                let block = max_threads.clamp(1, DEFAULT_BLOCK);
                (threads.div_ceil(block).into(), block.into())
            }
        };
        let check = |quantity, value: u128, limit: usize| match value <= limit as u128 {
            true => Ok(()),
            false => Err(Error::ShapeTooLarge { kernel, quantity, value, limit }),
        };

        if axes(block).contains(&0) {
            return Err(Error::EmptyBlock { kernel, block });
        }
        check("threads in a block", product(axes(block)), max_threads)?;
        for (axis, threads) in axes(block).into_iter().enumerate() {
            check(BLOCK[axis], threads as u128, axes(limits.block)[axis])?;
        }
        if axes(grid).contains(&0) {
            return Ok(None);
        }
        for (axis, blocks) in axes(grid).into_iter().enumerate() {
            check(GRID[axis], blocks as u128, axes(limits.grid)[axis])?;
            check(AXIS[axis], product([blocks, axes(block)[axis]]), limits.axis_threads)?;
        }
        let threads = product([grid.x, grid.y, grid.z, block.volume()]);
        check("threads in all", threads, Limits::LAUNCH_THREADS)?;
        Ok(Some((grid, block)))
    }
}

impl From<usize> for Shape {
    fn from(threads: usize) -> Self {
        Self(Kind::AtLeast { threads })
    }
}

fn axes(size: Dim3) -> [usize; 3] {
    [size.x, size.y, size.z]
}

fn product<const N: usize>(factors: [usize; N]) -> u128 {
    factors.into_iter().fold(1, |product, factor| product.saturating_mul(factor as u128))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;

    fn resolve(shape: impl Into<Shape>, max_threads: usize) -> Result<Option<(Dim3, Dim3)>> {
        shape.into().resolve("k", max_threads, Device::cpu().limits())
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
            (Shape::covering(8, 0), "blocks of (0, 1, 1)"),
        ] {
            assert!(refusal(shape).contains(text), "{}", refusal(shape));
        }
    }

    #[test]
    fn threads_along_an_axis_can_be_limited() {
        let limits = Limits { axis_threads: u32::MAX as usize, ..*Device::cpu().limits() };
        let error = Shape::from(1 << 32).resolve("k", 1024, &limits).unwrap_err();
        assert!(error.to_string().contains("4294967296 threads along x: the limit is 4294967295"));
    }
}
