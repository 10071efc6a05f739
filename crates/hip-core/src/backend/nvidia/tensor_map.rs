use hip_ffi::cuda::*;

use crate::Result;
use crate::backend::gpu::{output, pointer};
use crate::tensor_map::Tiling;

/// A context must be current.
pub(super) fn encode(cuda: &Cuda, tiling: &Tiling) -> Result<[u64; 16]> {
    // A copy needs only the size of the type.
    let element = match tiling.element_bytes {
        1 => CU_TENSOR_MAP_DATA_TYPE_UINT8,
        2 => CU_TENSOR_MAP_DATA_TYPE_UINT16,
        4 => CU_TENSOR_MAP_DATA_TYPE_UINT32,
        _ => CU_TENSOR_MAP_DATA_TYPE_UINT64,
    };
    // SAFETY: the call writes a map, and reads two of each size and one stride.
    let map = unsafe {
        output(|map| {
            call!(
                cuda,
                cuTensorMapEncodeTiled(
                    map,
                    element,
                    2,
                    pointer(tiling.address),
                    tiling.size.as_ptr(),
                    &tiling.stride_bytes,
                    tiling.tile.as_ptr(),
                    [1, 1].as_ptr(),
                    CU_TENSOR_MAP_INTERLEAVE_NONE,
                    CU_TENSOR_MAP_SWIZZLE_128B,
                    CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
                )
            )
        })
    };
    Ok(map?.opaque)
}
