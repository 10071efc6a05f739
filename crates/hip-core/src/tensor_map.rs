//! Describes matrices to Hopper's copy engine.

use bytemuck::Pod;
use hip_device::hopper::{Swizzled, TensorMap};

use crate::{Device, Error, Result, Slice};

/// A matrix and its tiles, within the hardware's limits. Sizes are columns first, and in elements.
pub(crate) struct Tiling {
    pub address: usize,
    pub element_bytes: usize,
    pub size: [u64; 2],
    pub stride_bytes: u64,
    pub tile: [u32; 2],
}

impl Device {
    /// Describes the row-major matrix at the start of `matrix`, whose rows start `stride` elements apart.
    ///
    /// The map does not keep the buffer alive: see [`TensorMap::load`].
    ///
    /// # Errors
    /// If the matrix is empty or does not fit in the slice, if a row does not start at a multiple of 16
    /// bytes, or if the device is not an NVIDIA GPU of compute capability 9.0 or later.
    pub fn tensor_map<T: Pod + Send + Sync, const GROUPS: usize>(
        &self,
        matrix: &Slice<T>,
        (rows, columns): (usize, usize),
        stride: usize,
    ) -> Result<TensorMap<T, GROUPS>> {
        const {
            assert!(1 <= GROUPS && GROUPS <= 32, "a tile has from 1 to 32 groups of rows");
            assert!(size_of::<T>() <= 8, "an element has at most 8 bytes");
        }
        let require = |holds: bool, rule: &dyn Fn() -> String| match holds {
            true => Ok(()),
            false => Err(Error::TensorMap { rows, columns, stride, rule: rule() }),
        };
        let (address, len) = (matrix.as_ptr().addr(), matrix.len());
        let sizes_fit = [rows, columns, stride].iter().all(|size| (1..1 << 31).contains(size));
        require(sizes_fit, &|| "each must be from 1 to 2^31 - 1".into())?;
        require(columns <= stride, &|| "the rows must not overlap".into())?;
        let needed = (rows - 1) * stride + columns;
        require(needed <= len, &|| format!("it needs {needed} elements, and the slice has {len}"))?;
        let stride_bytes = stride * size_of::<T>();
        require((address | stride_bytes).is_multiple_of(16), &|| {
            format!("its address ({address:#x}) and stride must be multiples of 16 bytes")
        })?;
        require(self.runs("sm_90"), &|| format!("that takes sm_90 or later, unlike {self}"))?;

        let words = self.driver().gpu().expect("it runs sm_90").encode_tensor_map(&Tiling {
            address,
            element_bytes: size_of::<T>(),
            size: [columns as u64, rows as u64],
            stride_bytes: stride_bytes as u64,
            tile: [Swizzled::<T>::COLUMNS as u32, (GROUPS * Swizzled::<T>::ROWS) as u32],
        })?;
        Ok(TensorMap::from_words(words))
    }
}
