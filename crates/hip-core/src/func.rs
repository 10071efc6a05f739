//! Closures for kernels. `hip::func!` writes the calls to this module.

use std::marker::PhantomData;

use hip_device::Value;
use hip_device::abi::{Bind, RawFunc, RawView, ReadOnly};

use crate::Slice;
use crate::build::Buffers;

/// A closure from `hip::func!`, which a kernel receives as an `F`.
///
/// A host function that passes a closure on to a kernel takes `f: impl Func<F>`, where `F` has the
/// kernel's bound, such as `F: Fn(f32) -> f32`.
#[diagnostic::on_unimplemented(
    message = "this closure cannot be passed to a kernel as it is",
    label = "wrap it in `hip::func!(..)`"
)]
pub trait Func<F>: Capture<Received = F> {}

#[diagnostic::do_not_recommend]
impl<F, T: Capture<Received = F>> Func<F> for T {}

/// What a closure can list among its captures: a buffer, or another closure.
///
/// # Safety
/// `send` must add to `buffers` exactly the views that its result binds, in order.
#[doc(hidden)]
pub unsafe trait Capture: Copy {
    type Sent: Bind<Self::Received>;
    type Received;

    fn send<'a>(self, buffers: &mut Buffers<'a>) -> Self::Sent
    where
        Self: 'a;

    /// As a method, this borrows a buffer and copies a closure.
    fn captured(self) -> Self {
        self
    }
}

// SAFETY: one view, one buffer.
unsafe impl<'b, T: Value> Capture for &'b Slice<T> {
    type Sent = RawView<T, ReadOnly>;
    type Received = &'b [T];

    fn send<'a>(self, buffers: &mut Buffers<'a>) -> Self::Sent
    where
        Self: 'a,
    {
        buffers.read(self)
    }
}

// SAFETY: no views.
unsafe impl Capture for () {
    type Sent = ();
    type Received = ();

    fn send<'a>(self, _: &mut Buffers<'a>)
    where
        Self: 'a,
    {
    }
}

// SAFETY: a pair is sent and bound from left to right.
unsafe impl<A: Capture, B: Capture> Capture for (A, B) {
    type Sent = (A::Sent, B::Sent);
    type Received = (A::Received, B::Received);

    fn send<'a>(self, buffers: &mut Buffers<'a>) -> Self::Sent
    where
        Self: 'a,
    {
        (self.0.send(buffers), self.1.send(buffers))
    }
}

/// The listed captures, and a closure that takes them and returns the user's.
#[derive(Clone, Copy)]
pub struct Closure<Site, Listed, Make> {
    listed: Listed,
    make: Make,
    site: PhantomData<Site>,
}

pub fn closure<Site, Listed, Make, F>(listed: Listed, make: Make) -> Closure<Site, Listed, Make>
where
    Listed: Capture,
    Make: Fn(Listed::Received) -> F + Value,
{
    Closure { listed, make, site: PhantomData }
}

// SAFETY: its views are those of `listed`.
unsafe impl<Site: Copy, Listed, Make, F> Capture for Closure<Site, Listed, Make>
where
    Listed: Capture,
    Make: Fn(Listed::Received) -> F + Copy + Send + Sync + 'static,
{
    type Sent = RawFunc<Site, Listed::Sent, Listed::Received, Make>;
    type Received = F;

    fn send<'a>(self, buffers: &mut Buffers<'a>) -> Self::Sent
    where
        Self: 'a,
    {
        RawFunc::new(self.listed.send(buffers), self.make)
    }
}
