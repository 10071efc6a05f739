use std::cmp::Ordering;

use bytemuck::cast_slice;
use hip_algo::Order::{self, Ascending, Descending};
use hip_algo::{Number, sort, sort_pairs};

use crate::{random, run};

fn check<K: Number>(keys: &[K], order: Order, compare: impl Fn(&K, &K) -> Ordering) {
    let sorted = run(keys, keys.len(), 1, |stream, keys, out| sort(stream, keys, order, out));
    let mut expected = keys.to_vec();
    expected.sort_by(|a, b| if order == Ascending { compare(a, b) } else { compare(b, a) });
    let same = cast_slice::<K, u8>(&sorted.unwrap()) == cast_slice::<K, u8>(&expected);
    assert!(same, "{} keys of {}, {order:?}", keys.len(), std::any::type_name::<K>());
}

#[test]
fn integers_sort_across_tiles() {
    for len in [0, 1, 6144, 6145, 9216, 9217] {
        check(&random(len, |rng| rng.u32(..)), Ascending, u32::cmp);
    }
    check(&random(1000, |rng| rng.i32(..)), Descending, i32::cmp);
    check(&random(6200, |rng| rng.i64(..)), Ascending, i64::cmp);
    check(&random(60_000, |rng| rng.i8(..)), Descending, i8::cmp);
    check(&[u32::MAX; 100], Ascending, u32::cmp);
}

#[test]
fn floats_sort_in_their_total_order() {
    let special = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN, 1e-45];
    let keys = [&random(500, |rng| f32::from_bits(rng.u32(..)))[..], &special].concat();
    check(&keys, Ascending, f32::total_cmp);
    check(&keys.into_iter().map(f64::from).collect::<Vec<_>>(), Descending, f64::total_cmp);
}

#[test]
fn pairs_with_equal_keys_keep_their_order() {
    fn check<K: Number + Ord, V: Number + PartialEq>(
        keys: &[K],
        value: impl Fn(usize) -> V,
        order: Order,
    ) {
        let values: Vec<_> = (0..keys.len()).map(value).collect();
        let mut expected: Vec<_> = keys.iter().copied().zip(values.iter().copied()).collect();
        expected.sort_by(|a, b| if order == Ascending { a.0.cmp(&b.0) } else { b.0.cmp(&a.0) });
        let mut sorted_values = Vec::new();
        let sorted_keys = run(keys, keys.len(), 0, |stream, keys, sorted| {
            let (values, mut moved) = (stream.upload(&values)?, stream.zeros(keys.len())?);
            sort_pairs(stream, (keys, &values), order, (sorted, &mut moved))?;
            moved.to_vec().map(|moved| sorted_values = moved)
        });
        assert!(sorted_keys.unwrap().into_iter().zip(sorted_values).eq(expected));
    }

    check(&random(500, |rng| rng.u32(..9)), |i| i as u32, Descending);
    check(&random(13_000, |rng| rng.i32(-300..300)), |i| i as f32, Ascending);
    check(&random(6000, |rng| rng.u16(..999)), |i| i, Descending);
}
