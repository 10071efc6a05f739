//! How many of a kernel's blocks a device can run at once.

use hip_device::Dim3;

use crate::backend::Function;
use crate::shape::{Geometry, too_large};
use crate::{Device, Launch, Result, Shape, traced};

impl Launch<'_> {
    /// How many blocks of this kernel one multiprocessor can run at once, if each has these threads and
    /// so many bytes of [launch-sized](Shape::with_shared) shared memory.
    ///
    /// # Errors
    /// A block beyond the limits, or no code for this device.
    pub fn occupancy(
        &self,
        device: &Device,
        block: impl Into<Dim3>,
        shared_bytes: usize,
    ) -> Result<usize> {
        let block = block.into();
        traced!("Launch::occupancy", kernel = self.name, device, block, shared_bytes).run(|| {
            let shape = Shape::new(1, block).with_shared::<u8>(shared_bytes);
            let [narrow, wide] = self.versions(device)?.map(|function| {
                let geometry = shape.geometry(function);
                geometry.check(function, device.limits())?;
                occupancy(device, function, &geometry)
            });
            Ok(narrow?.min(wide?))
        })
    }

    /// The most blocks that a [cooperative](Shape::cooperative) launch of this kernel can have. The
    /// arguments and errors are those of [`occupancy`](Self::occupancy).
    pub fn resident_blocks(
        &self,
        device: &Device,
        block: impl Into<Dim3>,
        shared_bytes: usize,
    ) -> Result<usize> {
        Ok(self.occupancy(device, block, shared_bytes)? * device.properties().cooperating_units)
    }

    /// The smallest number of threads in a block with which a multiprocessor holds the most threads.
    pub fn fullest_block(&self, device: &Device, shared_bytes: usize) -> Result<usize> {
        let [narrow, wide] = self.versions(device)?;
        let (largest, warp) = (narrow.max_threads.min(wide.max_threads), device.warp_size());
        let (mut best, mut most) = (largest, 0);
        for threads in (warp..largest).step_by(warp).chain([largest]) {
            let resident = threads * self.occupancy(device, threads, shared_bytes)?;
            if resident > most {
                (best, most) = (threads, resident);
            }
        }
        Ok(best)
    }

    /// The arguments and the grid will pick one.
    fn versions(&self, device: &Device) -> Result<[&'static Function; 2]> {
        let version = |narrow| device.functions().get(device, self.name, self.describe, narrow);
        Ok([version(true)?, version(false)?])
    }
}

/// Refuses a cooperative grid that cannot run at once. `geometry` has been checked.
pub(crate) fn check_cooperative(
    device: &Device,
    function: &Function,
    geometry: &Geometry,
) -> Result<()> {
    if !geometry.cooperative {
        return Ok(());
    }
    let limit = occupancy(device, function, geometry)? * device.properties().cooperating_units;
    match geometry.grid.volume() {
        blocks if blocks <= limit => Ok(()),
        blocks => Err(too_large(function, "blocks in a cooperative grid", blocks, limit)),
    }
}

fn occupancy(device: &Device, function: &Function, geometry: &Geometry) -> Result<usize> {
    // SAFETY: the function is this device's.
    device.driver().gpu().map_or(Ok(1), |gpu| unsafe {
        gpu.occupancy(function.entry, geometry.block.volume(), geometry.shared_bytes)
    })
}
