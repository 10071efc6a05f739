use hip_algo::{exclusive_scan, exclusive_sum, inclusive_scan, inclusive_sum, select};

use crate::{lengths, panic_of, random, run};

/// The scan that starts with `identity`, and so has one more element than `x`.
fn running<T: Copy>(x: &[T], identity: T, op: impl Fn(T, T) -> T) -> Vec<T> {
    let mut totals = vec![identity];
    x.iter().for_each(|&x| totals.push(op(totals[totals.len() - 1], x)));
    totals
}

#[test]
fn sums_run_across_tiles() {
    for len in lengths(16_384) {
        let x = random(len, |rng| rng.u32(..));
        let expected = running(&x, 0, u32::wrapping_add);
        assert!(run(&x, len, 0, inclusive_sum).unwrap() == expected[1..], "{len} elements");
        assert!(run(&x, len, 1, exclusive_sum).unwrap() == expected[..len], "{len} elements");
    }
}

#[test]
fn a_scan_keeps_its_order_through_two_levels_of_tiles() {
    /// Composes two maps `x -> a * x + b`, and carries two sums along to make tiles short.
    fn then([a, b, s, t]: [u64; 4], [c, d, u, v]: [u64; 4]) -> [u64; 4] {
        [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d), s ^ u, t.wrapping_add(v)]
    }

    let (len, identity) = (34 * 2048 + 5, [1, 0, 0, 0]);
    let x = random(len, |rng| [(); 4].map(|()| rng.u64(..) | 1));
    let scanned = run(&x, len, 0, |stream, x, out| {
        exclusive_scan(stream, x, identity, hip::func!(then), out)
    });
    assert!(scanned.unwrap() == running(&x, identity, then)[..len]);
}

#[test]
fn a_float_scan_has_the_same_bits_on_every_run() {
    let x = random(50_000, |rng| rng.f32());
    let first = run(&x, x.len(), 0, inclusive_sum).unwrap();
    assert!(run(&x, x.len(), 1, inclusive_sum).unwrap() == first);
    let exact = running(&x.iter().copied().map(f64::from).collect::<Vec<_>>(), 0.0, |a, b| a + b);
    assert!(
        first
            .iter()
            .zip(&exact[1..])
            .all(|(&ours, exact)| (f64::from(ours) / exact - 1.0).abs() < 1e-6)
    );
}

#[test]
fn a_closure_that_panics_ends_the_scan_with_an_error() {
    for at in [0, 16_383, 20_000] {
        let mut x = vec![1_u8; 50_000];
        x[at] = 13;
        let most = hip::func!(|a: u8, b: u8| {
            assert!(a != 13 && b != 13, "unlucky");
            a.max(b)
        });
        let scanned = run(&x, x.len(), 0, |stream, x, out| inclusive_scan(stream, x, 0, most, out));
        assert_eq!(panic_of(scanned.map(drop)).message, "unlucky");
    }
}

#[test]
fn select_keeps_its_elements_in_order() {
    for (len, limit) in lengths(8192).into_iter().zip([50, 50, 0, 100, 50, 100, 30]) {
        let x = random(len, |rng| rng.u32(1..100_000));
        let mut expected: Vec<_> = x.iter().copied().filter(|x| x % 100 < limit).collect();
        let kept = run(&x, len, 1, |stream, x, out| {
            let mut count = stream.upload(&[7])?;
            select(stream, x, hip::func!(|x: u32| x % 100 < limit), out, &mut count)?;
            assert_eq!(count.to_vec()?, [expected.len()]);
            Ok(())
        });
        expected.resize(len, 0);
        assert!(kept.unwrap() == expected, "{len} elements");
    }
}

/// Wide elements make tiles short, so that few of them are enough for the large ones.
#[test]
fn a_long_selection_parks_some_of_its_elements() {
    let is_checked = cfg!(debug_assertions) && std::env::var_os("HIP_CHECK").is_some();
    if is_checked || hip::Device::best().unwrap().platform() == hip::Platform::Amd {
        return println!("skipped: too slow for the checked mode, and AMD may be an emulator");
    }
    let len = 256 * 2048 + 1100;
    let x = random(len, |rng| [rng.u64(..100), 1, 2, rng.u64(..)]);
    let mut expected: Vec<_> = x.iter().copied().filter(|x| x[0] < 70).collect();
    let kept = run(&x, len, 1, |stream, x, out| {
        let mut count = stream.zeros(1)?;
        select(stream, x, hip::func!(|x: [u64; 4]| x[0] < 70), out, &mut count)?;
        assert_eq!(count.to_vec()?, [expected.len()]);
        Ok(())
    });
    expected.resize(len, [0; 4]);
    assert!(kept.unwrap() == expected);
}
