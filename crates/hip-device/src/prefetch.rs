/// Hints that some thread of the device will soon read `value`.
///
/// On NVIDIA it starts a read into the L2 cache, and does not wait for it. Elsewhere it does nothing.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(all(hip_device, target_arch = "nvptx64"))]
    crate::target::prefetch(std::ptr::from_ref(value).cast());
    let _ = value;
}
