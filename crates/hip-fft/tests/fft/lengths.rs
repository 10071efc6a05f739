//! Accuracy in one dimension.

use hip_fft::Engine;
use rayon::prelude::*;

use crate::case::{Case, Way};
use crate::{assert_none, library};

/// Checks complex signals of each length, and real ones where `has_real` says so.
fn check(engines: &[Engine], lengths: Vec<usize>, has_real: impl Fn(usize) -> bool) {
    let kinds = |len| {
        [false, true]
            .into_iter()
            .take(1 + usize::from(has_real(len)))
            .map(move |is_real| (len, is_real))
    };
    let cases: Vec<_> = lengths.into_iter().flat_map(kinds).collect();
    // These threads wait for the device, which on the CPU has the global pool.
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    let failures = |(len, is_real)| {
        // Short signals come in batches, so that the error is a mean of many.
        let case = Case::new(&[len], 64usize.div_ceil(len), is_real);
        let failures = case.failures(engines, &[Way::Keeping]);
        failures.iter().for_each(|failure| println!("{failure}"));
        failures
    };
    assert_none(
        pool.install(|| {
            cases.into_par_iter().with_max_len(1).flat_map(failures).collect::<Vec<_>>()
        }),
    );
}

/// Lengths up to `2^bits`, spread evenly over their logarithms.
fn sample(count: usize, bits: std::ops::Range<u32>) -> Vec<usize> {
    let mut rng = fastrand::Rng::with_seed(6);
    bits.cycle().take(count).map(|bits| rng.usize(1 << bits..2 << bits) + 1).collect()
}

#[test]
fn a_few_lengths_in_the_library() {
    check(
        &[library()],
        [vec![1, 3, 4, 97, 256, 1000, 2053, 2062], sample(13, 0..13)].concat(),
        |_| true,
    );
}

#[test]
fn a_few_lengths_in_our_kernels() {
    check(&[Engine::Own], vec![1, 2, 67, 300, 4099], |len| len < 4096);
}

#[test]
#[ignore = "it is slow without optimisation"]
fn every_length_to_2048_in_the_library() {
    // A vendor takes milliseconds for a plan, and real signals need two.
    check(&[library()], (1..=2048).collect(), |len| {
        library() == Engine::Cpu || len <= 64 || len % 15 == 0
    });
}

#[test]
#[ignore = "it is slow without optimisation"]
fn every_length_to_2048_in_our_kernels() {
    check(&[Engine::Own], (1..=2048).collect(), |_| true);
}

#[test]
#[ignore = "it is slow without optimisation"]
fn long_signals() {
    let engines =
        if library() == Engine::Cpu { &[Engine::Cpu][..] } else { &[Engine::Vendor, Engine::Own] };
    // The first is a prime.
    let lengths =
        [vec![(1 << 22) - 3, 1 << 22, 65537], sample(11, 11..22), sample(18, 12..18)].concat();
    check(engines, lengths, |len| len != (1 << 22) - 3);
}
