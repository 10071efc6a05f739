use crate::target;

/// Reading the failure flag is a trip to memory, which would slow a short wait.
const TRIES_PER_LOOK: u32 = 64;

/// Spins until `ready` returns `true`. If the launch fails meanwhile, the thread ends here.
///
/// `ready` should read with an atomic load. It may wait for another warp of this block, or for a block
/// that has already started. Unlike a bare loop, this lets those run on the CPU.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn wait_until(mut ready: impl FnMut() -> bool) {
    let mut tries = 0_u32;
    while !ready() {
        tries = tries.wrapping_add(1);
        // Only a launch's first panic is reported, so nobody sees this one.
        assert!(
            !(tries.is_multiple_of(TRIES_PER_LOOK) && target::has_failed()),
            "the launch has failed"
        );
        target::pause();
    }
}
