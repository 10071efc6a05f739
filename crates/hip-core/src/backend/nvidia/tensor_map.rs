use cudarc::driver::sys::CUtensorMapDataType::*;
use cudarc::driver::sys::{
    CUtensorMapFloatOOBfill, CUtensorMapInterleave, CUtensorMapL2promotion, CUtensorMapSwizzle,
};

use crate::Result;
use crate::backend::gpu::{output, pointer};
use crate::tensor_map::Tiling;

/// A context must be current.
pub(super) fn encode(tiling: &Tiling) -> Result<[u64; 16]> {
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
            call!(cuTensorMapEncodeTiled(
                map,
                element,
                2,
                pointer(tiling.address),
                tiling.size.as_ptr(),
                &tiling.stride_bytes,
                tiling.tile.as_ptr(),
                [1, 1].as_ptr(),
                CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
                CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B,
                CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
            ))
        })
    };
    Ok(map?.opaque)
}
