/// The same value, of which the optimiser then knows nothing. It costs no instruction.
///
/// On NVIDIA, what a loop computes from it stays in the loop, and does not hold a register throughout.
/// Elsewhere it does nothing.
#[inline(always)]
pub fn opaque(value: u32) -> u32 {
    cfg_select! {
        all(hip_device, target_arch = "nvptx64") => crate::target::opaque(value),
        _ => value,
    }
}
