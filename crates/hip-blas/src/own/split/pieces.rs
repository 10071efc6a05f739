use std::array;

use hip::{bf16, hopper};

pub const PIECES: usize = 3;

/// Pieces that add up to each value exactly, largest first, unless it is tiny, huge or no number.
#[inline(always)]
pub fn pieces(values: [f32; 8]) -> [[bf16; 8]; PIECES] {
    let mut rest: [[f32; 2]; 4] = bytemuck::cast(values);
    array::from_fn(|_| {
        let pairs: [u32; 4] = rest.map(|pair| bytemuck::cast(hopper::round_pair(pair)));
        // A `bf16` is the upper half of an `f32`.
        let widened = pairs.map(|pair| [pair << 16, pair & 0xffff_0000].map(f32::from_bits));
        rest = array::from_fn(|i| [rest[i][0] - widened[i][0], rest[i][1] - widened[i][1]]);
        bytemuck::cast(pairs)
    })
}
