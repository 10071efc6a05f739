//! Routines that give one number: to the host, which waits for it, or into a slice of one element.

use std::cell::RefCell;

use bytemuck::Pod;
use hip::{Device, DevicePtr, Error, HostBuffer, Result, Slice, Value, traced};

use super::Call;
use crate::{Blas, Scalar, VectorRef, check, raw};

/// Where a result goes.
enum To<'a, R> {
    Device(&'a mut Slice<R>),
    /// Room for any result, in pinned memory.
    Host(&'a mut Slice<[u8; 16]>),
}

impl<'a, R> To<'a, R> {
    fn place(self, call: &mut Call<'a>) -> Result<DevicePtr<R>> {
        match self {
            Self::Device(slice) => call.result(slice),
            Self::Host(room) => call.result(room).map(|place| DevicePtr::new(place.get().cast())),
        }
    }
}

/// Has the device write a result straight to the host, which spares a copy, and waits for it.
fn waited<R: Value + Pod>(on: Blas, queue: impl FnOnce(To<R>) -> Result<()>) -> Result<R> {
    thread_local!(static SPARE: RefCell<Option<(Device, HostBuffer<[u8; 16]>)>> = const { RefCell::new(None) });
    if on.stream.is_capturing() {
        return Err(Error::Capture { action: "return a result to the host" });
    }
    let device = on.stream.device();
    let spare = SPARE.take().filter(|(owner, _)| owner == device);
    let mut room = spare.map_or_else(|| on.stream.pinned(1), |(_, room)| Ok(room))?;
    queue(To::Host(&mut room))?;
    let result = bytemuck::pod_read_unaligned(&room.view()?[0][..size_of::<R>()]);
    SPARE.set(Some((device.clone(), room)));
    Ok(result)
}

/// Defines both forms of each reduction, from the function that queues it.
macro_rules! reductions {
    ($(
        $(#[$doc:meta])*
        $name:ident($($vector:ident),*) -> $host:ty = $finish:expr,
        $(#[$into_doc:meta])*
        $into:ident -> $result:ty = $queue:expr;
    )*) => {$(
        $(#[$doc])*
        pub fn $name<'a, T: Scalar>(
            on: impl Into<Blas<'a>>,
            $($vector: impl Into<VectorRef<'a, T>>),*
        ) -> Result<$host> {
            let (on, $($vector),*) = (on.into(), $($vector.into()),*);
            traced!(concat!("hip_blas::", stringify!($name)), on $(, $vector)*)
                .run(|| waited::<$result>(on, |to| $queue(on, $($vector,)* to)).map($finish))
        }

        #[doc = concat!("As [`", stringify!($name), "`], into a slice of one element, without waiting.")]
        $(#[$into_doc])*
        pub fn $into<'a, T: Scalar>(
            on: impl Into<Blas<'a>>,
            $($vector: impl Into<VectorRef<'a, T>>,)*
            result: &mut Slice<$result>,
        ) -> Result<()> {
            let (on, $($vector),*) = (on.into(), $($vector.into()),*);
            traced!(concat!("hip_blas::", stringify!($into)), on $(, $vector)*, result)
                .run(|| $queue(on, $($vector,)* To::Device(result)))
        }
    )*};
}

reductions! {
    /// The sum of `x[i] * y[i]`.
    dot(x, y) -> T = |sum| sum,
    dot_into -> T = inner_product;

    /// The sum of `conj(x[i]) * y[i]`.
    dotc(x, y) -> T = |sum| sum,
    dotc_into -> T = |on, x: VectorRef<'a, T>, y, to| inner_product(on, x.conj(), y, to);

    /// The Euclidean norm.
    nrm2(x) -> T::Real = |norm| norm,
    nrm2_into -> T::Real = |on, x, to| of_sizes(on, x, false, to, raw::nrm2);

    /// The sum of `|re| + |im|`.
    asum(x) -> T::Real = |sum| sum,
    asum_into -> T::Real = |on, x, to| of_sizes(on, x, false, to, raw::asum);

    /// The index of the first largest `|re| + |im|`, if there are any elements.
    iamax(x) -> Option<usize> = |place| (place as usize).checked_sub(1),
    /// As in classic BLAS, it counts from 1, and is 0 if there are no elements.
    iamax_into -> i32 = |on, x, to| of_sizes(on, x, true, to, raw::iamax);
}

fn inner_product<T: Scalar>(on: Blas, x: VectorRef<T>, y: VectorRef<T>, to: To<T>) -> Result<()> {
    check::shape("y", y.shape(), x.shape())?;
    let (x, y) = if y.layout.is_conjugated { (y, x) } else { (x, y) };
    let (n, is_conjugated) = (x.len(), x.layout.is_conjugated);
    let ([mut x_room, mut y_room], mut call) = ([None, None], Call::on(on.stream));
    let result = to.place(&mut call)?;
    let (x, incx) = call.vector(if is_conjugated { x.conj() } else { x }, &mut x_room)?;
    let (y, incy) = call.vector(y, &mut y_room)?;
    let routine = if is_conjugated { raw::dotc } else { raw::dot };
    // SAFETY: these are the call's pointers, and the borrows keep the result apart.
    unsafe { call.run(|| routine(on, n, x, incx, y, incy, result)) }
}

/// Queues a routine that conjugation does not affect, and that only goes forwards.
fn of_sizes<'a, T: Scalar, R>(
    on: Blas<'a>,
    x: VectorRef<T>,
    is_ordered: bool,
    to: To<R>,
    routine: unsafe fn(Blas<'a>, usize, *const T, isize, DevicePtr<R>) -> Result<()>,
) -> Result<()> {
    let (mut room, mut call) = (None, Call::on(on.stream));
    let result = to.place(&mut call)?;
    let fits = x.increment() > 0 || x.increment() < 0 && !is_ordered;
    let x = if fits { x } else { x.copied(on.stream, &mut room)? };
    let (n, incx, x) = (x.len(), x.increment().abs(), call.read(x));
    // SAFETY: these are the call's pointers, and the borrows keep the result apart.
    unsafe { call.run(|| routine(on, n, x, incx, result)) }
}
