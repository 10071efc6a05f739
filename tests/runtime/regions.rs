use std::ops::Range;

use hip::prelude::*;
use hip::{Error, Region};

use crate::common::stream;

/// A box of this size at a random place in a random array, with the array's length and the box's indices.
fn somewhere(rng: &mut fastrand::Rng, size: [usize; 3]) -> (Region, usize, Vec<usize>) {
    let [x, y, z]: [Range<usize>; 3] = size.map(|len| {
        let start = rng.usize(0..3);
        start..start + len
    });
    let array =
        Dim3::new(x.end + rng.usize(0..3), y.end + rng.usize(0..3), z.end + rng.usize(0..2));
    let region = Region::of(array).x(x.clone()).y(y.clone()).z(z.clone());
    let rows = z.flat_map(|z| y.clone().map(move |y| (z * array.y + y) * array.x));
    (region, array.volume(), rows.flat_map(|row| x.clone().map(move |x| row + x)).collect())
}

#[test]
fn a_box_is_copied_in_each_direction_and_nothing_else_changes() {
    let (stream, mut rng) = (stream(), fastrand::Rng::with_seed(1));
    for _ in 0..12 {
        let size = [rng.usize(0..9), rng.usize(1..5), rng.usize(1..4)];
        let (source, source_len, from_indices) = somewhere(&mut rng, size);
        let (target, target_len, to_indices) = somewhere(&mut rng, size);
        let from: Vec<u16> = (1..=source_len as u16).collect();
        let mut expected = vec![0; target_len];
        to_indices.iter().zip(from_indices).for_each(|(&to, at)| expected[to] = from[at]);

        let on_device = stream.upload(&from).unwrap();
        let [mut copied, mut written] = [(); 2].map(|()| stream.zeros(target_len).unwrap());
        let mut read = vec![0; target_len];
        stream.copy_region(&mut copied, target.clone(), &on_device, source.clone()).unwrap();
        stream.write_region(&mut written, target.clone(), &from, source.clone()).unwrap();
        stream.read_region(&mut read, target.clone(), &on_device, source.clone()).unwrap();
        for got in [copied.to_vec().unwrap(), written.to_vec().unwrap(), read] {
            assert_eq!(got, expected, "{source:?} to {target:?}");
        }
    }
}

#[test]
fn a_bad_region_is_refused_with_its_values() {
    let stream = stream();
    let mut to = stream.zeros::<u8>(12).unwrap();
    for (target, text) in [
        (Region::of((4, 4)), "an array of (4, 4, 1) does not fit in a slice of 12"),
        (Region::of((usize::MAX, 3)), "does not fit"),
        (Region::of((4, 3)).y(1..4), "1..4 along y is not within 0..3"),
        (Region::of((3, 4)), "the size (4, 3, 1), and its target (3, 4, 1)"),
    ] {
        let error = stream.write_region(&mut to, target, &[1; 12], Region::of((4, 3))).unwrap_err();
        assert!(matches!(error, Error::Region(_)) && error.to_string().contains(text), "{error}");
    }
    assert_eq!(to.to_vec().unwrap(), [0; 12]);
}
