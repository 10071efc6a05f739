//! Copies of boxes within 2-D and 3-D arrays.

use std::ops::Range;

use hip_device::{Dim3, Value};

use crate::backend::{Driver, RawStream};
use crate::order::{Access, Span};
use crate::trace::Work;
use crate::{Error, Result, Slice, Stream, traced};

/// A box of elements in an array that fills the start of a slice, with `x` varying fastest.
///
/// `Region::of((640, 480)).x(10..20).y(0..5)` is ten columns of the first five rows of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    array: Dim3,
    ranges: [Range<usize>; 3],
}

impl Region {
    /// The whole of an array with so many columns, rows and planes.
    pub fn of(array: impl Into<Dim3>) -> Self {
        let array = array.into();
        Self { array, ranges: [0..array.x, 0..array.y, 0..array.z] }
    }

    /// Only these columns.
    #[must_use]
    pub fn x(self, columns: Range<usize>) -> Self {
        self.along(0, columns)
    }

    /// Only these rows.
    #[must_use]
    pub fn y(self, rows: Range<usize>) -> Self {
        self.along(1, rows)
    }

    /// Only these planes.
    #[must_use]
    pub fn z(self, planes: Range<usize>) -> Self {
        self.along(2, planes)
    }

    fn along(mut self, axis: usize, range: Range<usize>) -> Self {
        self.ranges[axis] = range;
        self
    }

    fn size(&self) -> Dim3 {
        let [x, y, z] = &self.ranges;
        Dim3::new(x.len(), y.len(), z.len())
    }

    /// Where it lies in `len` elements at `address`.
    fn place<T>(&self, address: usize, len: usize) -> Result<Pitched> {
        let Self { array, ranges } = self;
        if array.x.saturating_mul(array.y).saturating_mul(array.z) > len {
            let reason = format!("an array of {array} does not fit in a slice of {len} elements");
            return Err(Error::Region(reason));
        }
        for (range, (axis, end)) in
            ranges.iter().zip([('x', array.x), ('y', array.y), ('z', array.z)])
        {
            if range.start > range.end || range.end > end {
                return Err(Error::Region(format!(
                    "{range:?} along {axis} is not within 0..{end}"
                )));
            }
        }
        // Only the place of an empty box can be out of range, and that is not used.
        let [x, y, z] = ranges.each_ref().map(|range| std::num::Wrapping(range.start));
        let [columns, rows, size] = [array.x, array.y, size_of::<T>()].map(std::num::Wrapping);
        let start = address.wrapping_add((((z * rows + y) * columns + x) * size).0);
        Ok(Pitched { start, pitch: (columns * size).0, rows: rows.0 })
    }
}

/// One side of a [`BoxCopy`].
#[derive(Clone, Copy)]
pub(crate) struct Pitched {
    pub start: usize,
    /// The bytes from one row to the next.
    pub pitch: usize,
    /// The rows from one plane to the next.
    pub rows: usize,
}

impl Pitched {
    fn row(&self, y: usize, z: usize) -> usize {
        self.start + (z * self.rows + y) * self.pitch
    }
}

/// A copy that has been validated and is not empty.
#[derive(Clone, Copy)]
pub(crate) struct BoxCopy {
    pub to: Pitched,
    pub from: Pitched,
    /// In bytes along `x`.
    pub size: Dim3,
}

impl BoxCopy {
    /// Each side is an address, a length and a region.
    fn new<T>(to: (usize, usize, Region), from: (usize, usize, Region)) -> Result<Option<Self>> {
        let (size, other) = (from.2.size(), to.2.size());
        let (to, from) = (to.2.place::<T>(to.0, to.1)?, from.2.place::<T>(from.0, from.1)?);
        if size != other {
            return Err(Error::Region(format!("it has the size {size}, and its target {other}")));
        }
        let is_empty = [size.x, size.y, size.z, size_of::<T>()].contains(&0);
        Ok((!is_empty).then(|| Self {
            to,
            from,
            size: Dim3 { x: size.x * size_of::<T>(), ..size },
        }))
    }

    /// From a side's first byte to its last.
    fn span(&self, side: Pitched, access: Access) -> Span {
        let Dim3 { x, y, z } = self.size;
        let bytes = side.row(y - 1, z - 1) + x - side.start;
        let has_gaps = bytes > x * y * z && access == Access::Overwrite;
        Span { start: side.start, bytes, access: if has_gaps { Access::Update } else { access } }
    }

    /// # Safety
    /// As [`Driver::copy`].
    unsafe fn queue(&self, driver: &dyn Driver, stream: RawStream) -> Result<()> {
        let Self { to, from, size } = self;
        let mut rows = (0..size.z).flat_map(|z| (0..size.y).map(move |y| (y, z)));
        // SAFETY: the caller's duty.
        unsafe {
            match driver.gpu() {
                Some(gpu) if gpu.takes_box(self) => gpu.copy_box(stream, self),
                _ => rows.try_for_each(|(y, z)| {
                    driver.copy(stream, to.row(y, z), from.row(y, z), size.x)
                }),
            }
        }
    }
}

impl Stream {
    /// Copies between two regions of equal size on this stream's device, in stream order.
    pub fn copy_region<T: Value>(
        &self,
        to: &mut Slice<T>,
        target: Region,
        from: &Slice<T>,
        source: Region,
    ) -> Result<()> {
        traced!("Stream::copy_region", stream = self, to, target, from, source).run(|| {
            let (to, from) =
                ((to.address(), to.len(), target), (from.address(), from.len(), source));
            let Some(copy) = BoxCopy::new::<T>(to, from)? else { return Ok(()) };
            let spans = [copy.span(copy.to, Access::Overwrite), copy.span(copy.from, Access::Read)];
            let what = Work::Transfer("copy", copy.size.volume());
            // SAFETY: the operation owns both boxes, and the borrows keep them apart.
            self.transfer(what, &spans, move |driver, raw| unsafe { copy.queue(driver, raw) })
        })
    }

    /// As [`write`](Self::write), between two regions of equal size.
    pub fn write_region<T: Value>(
        &self,
        to: &mut Slice<T>,
        target: Region,
        from: &[T],
        source: Region,
    ) -> Result<()> {
        traced!("Stream::write_region", stream = self, to, target, len = from.len(), source).run(
            || {
                let from = (from.as_ptr().expose_provenance(), from.len(), source);
                let copy = BoxCopy::new::<T>((to.address(), to.len(), target), from)?;
                copy.map_or(Ok(()), |copy| {
                    self.exchange_box(copy.span(copy.to, Access::Overwrite), copy)
                })
            },
        )
    }

    /// As [`read`](Self::read), between two regions of equal size.
    pub fn read_region<T: Value>(
        &self,
        to: &mut [T],
        target: Region,
        from: &Slice<T>,
        source: Region,
    ) -> Result<()> {
        traced!("Stream::read_region", stream = self, len = to.len(), target, from, source).run(
            || {
                let to = (to.as_mut_ptr().expose_provenance(), to.len(), target);
                let copy = BoxCopy::new::<T>(to, (from.address(), from.len(), source))?;
                copy.map_or(Ok(()), |copy| {
                    self.exchange_box(copy.span(copy.from, Access::Read), copy)
                })
            },
        )
    }

    fn exchange_box(&self, span: Span, copy: BoxCopy) -> Result<()> {
        // SAFETY: both callers borrow both sides until the copy is over.
        self.exchange(span, copy.size.volume(), || unsafe {
            copy.queue(self.device().driver(), self.raw())
        })
    }
}
