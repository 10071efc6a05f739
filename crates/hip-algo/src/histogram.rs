use hip::prelude::*;
use hip::{Result, Value};

use crate::tile;
use crate::tuning::{self, HISTOGRAM_BLOCKS, SHARED_BINS, THREADS};

/// Sets each `counts[k]` to the number of elements whose `bin` is `k`. Other bins are left out.
pub fn histogram<T: Value, F: Fn(T) -> usize>(
    stream: &Stream,
    x: &Slice<T>,
    bin: impl Func<F>,
    counts: &mut Slice<usize>,
) -> Result<()> {
    hip::traced!("hip_algo::histogram", stream, x, counts).run(|| {
        stream.fill_zeros(counts)?;
        let shared_bins = if counts.len() <= SHARED_BINS { counts.len() } else { 0 };
        count_bins(x, bin, counts)
            .launch(stream, shape::<T>(x.len()).with_shared::<u32>(shared_bins))
    })
}

/// Enough blocks that none can overflow a 32-bit count.
pub(crate) fn shape<T>(len: usize) -> Shape {
    Shape::new(tuning::sweep::<T>().tiles(len).min(HISTOGRAM_BLOCKS + (len >> 31)), THREADS)
}

#[hip::kernel(max_threads = THREADS)]
fn count_bins<T: Copy>(x: &[T], bin: impl Fn(T) -> usize, counts: Scatter<usize>) {
    let own = shared!([u32]);
    if own.is_empty() {
        tile::sweep(x, |x| _ = counts.get(bin(x)).map(|count| count.atomic_add(1)));
    } else {
        through_shared(own, &counts, || {
            tile::sweep(x, |x| _ = own.get(bin(x)).map(|count| count.atomic_add(1)));
        });
    }
}

/// Clears the block's `own` bins, has `count` fill them, and adds them to `totals`.
#[inline(always)]
pub(crate) fn through_shared(own: &[Slot<u32>], totals: &[Slot<usize>], count: impl FnOnce()) {
    let bins = || hip::unroll_by::<1, _>((thread_idx().x..own.len()).step_by(THREADS));
    for bin in bins() {
        own[bin].set(0);
    }
    barrier();
    count();
    barrier();
    for bin in bins() {
        if let count @ 1.. = own[bin].get() {
            totals[bin].atomic_add(count as usize);
        }
    }
}
