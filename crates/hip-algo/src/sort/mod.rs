//! Radix sort, a byte at a time from the lowest, after Adinets and Merrill's Onesweep.
//!
//! One launch counts the digits of every pass. Each pass then reads and writes the keys once.

mod alone;
mod keys;
mod look_back;
mod pass;
mod rank;

use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value};
pub use keys::{Bits, Encoding};
use keys::{Code, Sorts};

use crate::tuning::{self, SORT_THREADS, THREADS};
use crate::{Number, check_len, histogram, tile};

/// The values that a digit can have.
const RADIX: usize = 256;

/// Which way to sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The least key first.
    Ascending,
    /// The greatest key first.
    Descending,
}

/// Writes the keys to `sorted`, in order. Floats are ordered as by [`f32::total_cmp`].
///
/// # Errors
/// If the lengths differ.
pub fn sort<K: Number>(
    stream: &Stream,
    keys: &Slice<K>,
    order: Order,
    sorted: &mut Slice<K>,
) -> Result<()> {
    hip::traced!("hip_algo::sort", stream, keys, order, sorted).run(|| {
        check_len("sorted", sorted.len(), keys.len())?;
        let code = Code::new(K::ENCODING, order);
        let (from, mut to) = (stream.zeros::<()>(keys.len())?, stream.zeros(keys.len())?);
        let keys = Move { from: keys.cast(), to: sorted.cast_mut() };
        <K::Bits as Bits>::Home::sort(stream, code, keys, Move { from: &from, to: &mut to })
    })
}

/// [`sort`] that moves a value with each key. Equal keys stay in the order that they had.
///
/// To move a larger value, sort its index.
///
/// # Errors
/// If the lengths differ.
pub fn sort_pairs<K: Number, V: Number>(
    stream: &Stream,
    (keys, values): (&Slice<K>, &Slice<V>),
    order: Order,
    (sorted_keys, sorted_values): (&mut Slice<K>, &mut Slice<V>),
) -> Result<()> {
    hip::traced!("hip_algo::sort_pairs", stream, keys, values, order, sorted_keys, sorted_values)
        .run(|| {
            check_len("values", values.len(), keys.len())?;
            check_len("sorted_keys", sorted_keys.len(), keys.len())?;
            check_len("sorted_values", sorted_values.len(), keys.len())?;
            let code = Code::new(K::ENCODING, order);
            let keys = Move { from: keys.cast(), to: sorted_keys.cast_mut() };
            let values = Move { from: values.cast(), to: sorted_values.cast_mut() };
            <V::Bits as Bits>::HomeAsValues::<K::Bits>::sort(stream, code, keys, values)
        })
}

/// Where keys or values are, and where they go.
pub struct Move<'a, T> {
    from: &'a Slice<T>,
    to: &'a mut Slice<T>,
}

impl<T> Move<'_, T> {
    /// What one pass reads and writes. Passes take turns with `spare`, so that the last fills `to`.
    fn in_pass<'b>(
        &'b mut self,
        spare: &'b mut Slice<T>,
        pass: usize,
        passes: usize,
    ) -> Move<'b, T> {
        let (to, other) =
            if (passes - pass) % 2 == 1 { (&mut *self.to, spare) } else { (spare, &mut *self.to) };
        Move { from: if pass == 0 { self.from } else { other }, to }
    }
}

fn run<K: Bits, V: Value + Pod>(
    stream: &Stream,
    code: Code<K>,
    mut keys: Move<K>,
    mut values: Move<V>,
) -> Result<()> {
    let (len, passes, tiling) = (keys.from.len(), size_of::<K>(), tuning::sort::<K, V>());
    if len == 0 {
        return Ok(());
    }
    if alone::shared_bytes::<K, V>(len) <= tuning::SORT_ALONE_BYTES {
        return alone::run(stream, code, keys, values);
    }
    let tiles = tiling.tiles(len);
    let mut scratch = stream.zeros::<u64>(passes * RADIX + look_back::words(tiles))?;
    let (counts, words) = scratch.split_at_mut(passes * RADIX);
    let counts = counts.cast_mut();
    count_digits(keys.from, code, counts).launch(stream, histogram::shape::<K>(len))?;

    let (mut spare_keys, mut spare_values) = (stream.unspecified(len)?, stream.unspecified(len)?);
    let staged_bytes = pass::shared_bytes::<K, V>();
    let shape = Shape::new(tiles, SORT_THREADS).with_shared::<u8>(staged_bytes);
    for pass in 0..passes {
        let keys = keys.in_pass(&mut spare_keys, pass, passes);
        let values = values.in_pass(&mut spare_values, pass, passes);
        let (counts, pass) = (&counts[pass * RADIX..][..RADIX], pass as u32);
        // SAFETY: every pass has the same keys, in another order, and this is the shape that it needs.
        unsafe {
            pass::sort_by_digit(
                keys.from,
                values.from,
                code,
                pass,
                counts,
                words,
                keys.to,
                values.to,
            )
        }
        .launch(stream, shape)?;
    }
    Ok(())
}

/// Counts each digit of each pass.
#[hip::kernel(max_threads = THREADS)]
fn count_digits<K: Bits>(keys: &[K], code: Code<K>, counts: Scatter<usize>) {
    let own = &shared!([u32; 8 * RADIX])[..size_of::<K>() * RADIX];
    histogram::through_shared(own, &counts, || {
        tile::sweep(keys, |key| {
            for pass in 0..size_of::<K>() {
                own[pass * RADIX..][code.encode(key).digit(pass as u32)].atomic_add(1);
            }
        });
    });
}
