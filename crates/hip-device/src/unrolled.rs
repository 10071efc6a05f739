/// Calls `f` with each number below `count`, which is at most 16.
///
/// An array stays in registers only if every index is a constant, and the optimiser leaves a loop with a
/// large body rolled.
#[inline(always)]
pub(crate) fn unrolled(count: usize, mut f: impl FnMut(usize)) {
    macro_rules! steps {
        ($($step:literal)*) => {$(if $step < count { f($step) })*};
    }
    if cfg!(hip_device) {
        steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    } else {
        (0..count).for_each(f);
    }
}
