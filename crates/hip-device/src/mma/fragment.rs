use std::marker::PhantomData;

use bytemuck::{Pod, cast};

use super::layout::{Layout, RUN};
use super::{Input, Order, SIZE, Source, unit};
use crate::unrolled::unrolled;
use crate::{Slot, warp};

/// The left factor of a product.
pub type A<T> = Fragment<role::A, T>;
/// The right factor of a product.
pub type B<T> = Fragment<role::B, T>;
/// A sum of products.
pub type Accumulator = Fragment<role::Accumulator, f32>;

/// The part that a [`Fragment`] plays in a product, which decides the elements that each lane holds.
pub trait Role: Copy + sealed::Role {}

mod sealed {
    pub trait Role {
        const IS_OPERAND: bool;
        /// Whether rows and columns are those of the layout, swapped.
        const IS_TRANSPOSED: bool;
    }
}

/// The three [`Role`]s.
pub mod role {
    macro_rules! roles {
        ($($name:ident: $is_operand:literal, $is_transposed:literal;)*) => {$(
            #[doc = concat!("The role of [`", stringify!($name), "`](super::", stringify!($name), ").")]
            #[derive(Clone, Copy)]
            pub enum $name {}

            impl super::Role for $name {}

            impl super::sealed::Role for $name {
                const IS_OPERAND: bool = $is_operand;
                const IS_TRANSPOSED: bool = $is_transposed;
            }
        )*};
    }

    roles! {
        A: true, false;
        B: true, true;
        Accumulator: false, false;
    }
}

/// One lane's share of a 16 by 16 tile. Which elements those are differs between architectures.
#[derive(Clone, Copy)]
pub struct Fragment<R, T> {
    /// Room for the largest layout. What is not used costs a GPU no registers.
    registers: [T; SIZE],
    role: PhantomData<R>,
}

impl<R: Role, T: Pod> Fragment<R, T> {
    /// A tile with every element equal to `value`.
    #[inline(always)]
    pub fn fill(value: T) -> Self {
        Self::from_fn(|_, _| value)
    }

    /// A tile of `element(row, column)`. More than one lane may ask for the same element.
    #[inline(always)]
    pub fn from_fn(mut element: impl FnMut(usize, usize) -> T) -> Self {
        Self::zeroed().map(|row, column, _| element(row, column))
    }

    /// Replaces each element with `f(row, column, element)`.
    #[inline(always)]
    #[must_use]
    pub fn map<U: Pod>(self, mut f: impl FnMut(usize, usize, T) -> U) -> Fragment<R, U> {
        let mut mapped = Fragment::zeroed();
        unrolled(Self::layout().registers(), |register| {
            let (row, column) = Self::position(register);
            mapped.registers[register] = f(row, column, self.registers[register]);
        });
        mapped
    }

    /// Calls `f(row, column, element)` for this lane's elements.
    ///
    /// An element of an [`Accumulator`] comes up in exactly one lane; one of a factor, in one or two.
    #[inline(always)]
    pub fn for_each(self, f: impl FnMut(usize, usize, T)) {
        _ = self.map(f);
    }

    /// Reads the tile that starts at `from[0]`.
    ///
    /// # Panics
    /// If the tile does not fit in the slice.
    #[inline(always)]
    #[track_caller]
    pub fn load<S: Source<T>>(from: &[S], order: Order) -> Self {
        order.check(from.len());
        // SAFETY: the check covers every position.
        let place = |position| unsafe { from.as_ptr().add(order.index(position)) };
        // SAFETY: an `S` is laid out as a `T`.
        let element = |position| unsafe { S::read::<T>(place(position)) };
        if !R::IS_OPERAND || size_of::<[T; RUN]>() != size_of::<u64>() {
            return Self::from_fn(|row, column| element((row, column)));
        }
        // Both ways make whole runs, or the optimiser would take the wide loads apart again.
        let (mut runs, count) = ([0_u64; SIZE / RUN], Self::layout().registers() / RUN);
        if Self::has_whole_runs(from.as_ptr().addr(), order) {
            // SAFETY: each run is contiguous and aligned, and lies within the tile.
            unrolled(count, |run| runs[run] = unsafe { S::read(place(Self::position(run * RUN))) });
        } else {
            unrolled(count, |run| {
                let nth = |i| element(Self::position(run * RUN + i));
                runs[run] = cast::<[T; RUN], _>([nth(0), nth(1), nth(2), nth(3)]);
            });
        }
        Self { registers: cast(runs), role: PhantomData }
    }

    /// Writes the tile, starting at `to[0]`.
    ///
    /// # Panics
    /// If the tile does not fit in the slice.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, to: &[Slot<T>], order: Order) {
        order.check(to.len());
        self.for_each(|row, column, element| {
            // SAFETY: the check covers every position.
            unsafe { to.get_unchecked(order.index((row, column))) }.set(element);
        });
    }

    /// Whether each run of registers is one aligned `u64` in memory.
    #[inline(always)]
    fn has_whole_runs(address: usize, order: Order) -> bool {
        // The CPU's slots are atomics, which must not race with accesses of another size.
        cfg!(hip_device)
            && matches!(order, Order::ColumnMajor(_)) == R::IS_TRANSPOSED
            && order.stride().is_multiple_of(RUN)
            && address.is_multiple_of(size_of::<u64>())
    }

    #[inline(always)]
    fn zeroed() -> Self {
        Self { registers: [T::zeroed(); SIZE], role: PhantomData }
    }

    #[inline(always)]
    fn layout() -> &'static Layout {
        if R::IS_OPERAND { &unit::layouts().operand } else { &unit::layouts().accumulator }
    }

    #[inline(always)]
    fn position(register: usize) -> (usize, usize) {
        let (row, column) = Self::layout().position(warp::lane(), register);
        if R::IS_TRANSPOSED { (column, row) } else { (row, column) }
    }
}

impl Accumulator {
    /// Adds the matrix product of `a` and `b`.
    ///
    /// Matrix units differ in the order of the sum and in how they round it, so the last bits differ
    /// between architectures.
    #[inline(always)]
    pub fn add_product<T: Input>(&mut self, a: A<T>, b: B<T>) {
        let [sums, unused] = cast(self.registers);
        let sums = unit::multiply::<T>(cast(a.registers), cast(b.registers), sums);
        self.registers = cast([sums, unused]);
    }
}
