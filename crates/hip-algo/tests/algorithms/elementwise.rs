use hip_algo::{histogram, map, zip};

use crate::{lengths, random, run};

#[test]
fn map_and_zip_reach_every_element_at_any_offset() {
    for (len, offset) in lengths(1024).into_iter().zip([0, 1].into_iter().cycle()) {
        let (x, bias) = (random(len, |rng| rng.u16(..)), 0.5);
        let mapped = run(&x, len, offset, |stream, x, out| {
            map(stream, x, hip::func!(|x: u16| f64::from(x) + bias), out)
        });
        assert_eq!(mapped.unwrap(), x.iter().map(|&x| f64::from(x) + bias).collect::<Vec<_>>());

        let y = random(len, |rng| rng.u8(1..));
        let zipped = run(&x, len, offset, |stream, x, out| {
            zip(stream, x, &stream.upload(&y)?, hip::func!(|x: u16, y: u8| x / u16::from(y)), out)
        });
        let expected: Vec<_> = x.iter().zip(&y).map(|(&x, &y)| x / u16::from(y)).collect();
        assert_eq!(zipped.unwrap(), expected);
    }
}

#[test]
fn a_histogram_counts_the_bins_that_it_has() {
    for (len, bins) in [(0, 5), (130, 0), (4097, 300), (9000, 8192), (9000, 8193)] {
        let x = random(len, |rng| rng.u32(..bins as u32 + 9));
        let counts = run(&x, bins, len % 2, |stream, x, counts| {
            stream.write(counts, &vec![7; bins])?;
            histogram(stream, x, hip::func!(|x: u32| x as usize), counts)
        });
        let mut expected = vec![0; bins + 9];
        x.iter().for_each(|&x| expected[x as usize] += 1);
        assert_eq!(counts.unwrap(), expected[..bins]);
    }
}

#[test]
fn a_wrong_length_is_named() {
    let error = run::<u32, u32>(&[1, 2, 3], 2, 0, hip_algo::inclusive_sum).unwrap_err();
    assert_eq!(error.to_string(), "`out` has 2 elements, but must have 3");
}
