//! What generated code calls to build a [`Launch`]. Not for users.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use hip_device::Value;
use hip_device::abi::{Kernel, Need, RawView, ReadOnly, describe};
use smallvec::SmallVec;

use crate::order::{Access, INLINE_BUFFERS, Span};
use crate::{Launch, Slice};

/// The buffers among a kernel's arguments, in order, borrowed for `'a`.
#[derive(Default)]
pub struct Buffers<'a> {
    pub(crate) spans: SmallVec<[Span; INLINE_BUFFERS]>,
    pub(crate) need: Need,
    borrows: PhantomData<&'a mut ()>,
}

impl<'a> Buffers<'a> {
    /// No buffers yet.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends a buffer that the kernel only reads.
    #[inline]
    pub fn read<T: Value>(&mut self, slice: &'a Slice<T>) -> RawView<T, ReadOnly> {
        self.spans.push(slice.span(Access::Read));
        RawView::new(slice.len())
    }

    /// Notes what a view needs of the launch's shape.
    #[inline]
    pub fn need(&mut self, need: Need) {
        self.need = self.need.and(need);
    }

    /// Appends a buffer that the kernel may write.
    #[inline]
    pub fn write<T: Value, A>(&mut self, slice: &'a mut Slice<T>) -> RawView<T, A> {
        // Threads count up to the length, and elements that take no space could be many more.
        let len = slice.len();
        assert!(size_of::<T>() > 0 || len <= isize::MAX as usize, "cannot deal out {len} elements");
        self.spans.push(slice.span(Access::Update));
        RawView::new(slice.len())
    }
}

/// Erases the type of a call to a kernel. `name` is for error messages.
///
/// # Safety
/// Each thread of `kernel` must take exactly the views that `buffers` returned, in order, and running it
/// must be sound under any shape. `kernel` must be `Copy + Send + Sync`, and whatever else it borrows must
/// outlive its run.
#[inline]
pub unsafe fn launch<'a, K: Kernel>(
    name: &'static str,
    buffers: Buffers<'a>,
    kernel: K,
) -> Launch<'a> {
    let start = (&raw const kernel).cast::<MaybeUninit<u8>>();
    // SAFETY: any bytes, padding included, can be viewed as `MaybeUninit`.
    let bytes = unsafe { std::slice::from_raw_parts(start, size_of::<K>()) };
    // A GPU kernel's parameter cannot be empty.
    let bytes = if bytes.is_empty() { &[MaybeUninit::new(0)] } else { bytes };
    Launch { name, describe: describe::<K>, arguments: SmallVec::from_slice(bytes), buffers }
}
