//! Each kind of transform, in each way of calling it.

use hip_fft::{Engine, Norm};

use crate::case::{Case, Way};
use crate::{assert_none, library};

fn check(engine: Engine, cases: impl IntoIterator<Item = Case>) {
    let ways = [Way::Keeping, Way::Destroying, Way::InPlace];
    assert_none(cases.into_iter().flat_map(|case| case.failures(&[engine], &ways)));
}

fn both(shape: &[usize], count: usize) -> [Case; 2] {
    [false, true].map(|is_real| Case::new(shape, count, is_real))
}

fn strided(case: Case, signals: &[usize], spectra: &[usize]) -> Case {
    let given = |strides: &[usize]| (!strides.is_empty()).then(|| strides.to_vec());
    Case { signals: given(signals), spectra: given(spectra), ..case }
}

#[test]
fn one_dimension() {
    check(library(), [both(&[16], 3), both(&[15], 3), both(&[67], 2)].concat());
}

#[test]
fn two_dimensions() {
    check(library(), [both(&[6, 8], 2), both(&[4, 9], 1)].concat());
}

#[test]
fn three_dimensions() {
    check(library(), [both(&[4, 3, 8], 2), both(&[3, 4, 5], 1)].concat());
}

#[test]
fn axes_of_one_value() {
    check(library(), [both(&[1], 16), both(&[1, 8, 1], 2), both(&[4, 1, 6], 1)].concat());
}

#[test]
fn each_norm() {
    let with = |norm| both(&[16], 3).map(|case| Case { norm, ..case });
    check(library(), [Norm::Ortho, Norm::Forward, Norm::Unscaled].into_iter().flat_map(with));
}

#[test]
fn padded_rows() {
    let cases = [
        strided(Case::new(&[16], 3, true), &[18, 1], &[]),
        strided(Case::new(&[15], 3, true), &[16, 1], &[]),
        strided(Case::new(&[6, 8], 1, true), &[0, 10, 1], &[]),
        strided(Case::new(&[4, 3, 8], 2, true), &[120, 30, 10, 1], &[]),
        strided(Case::new(&[6, 8], 2, true), &[100, 14, 1], &[50, 7, 1]),
    ];
    check(library(), cases);
}

#[test]
fn strides_and_gaps() {
    let each = |shape: &[usize], signals: &[usize], spectra: &[usize]| {
        both(shape, 3).map(|case| strided(case, signals, spectra))
    };
    let cases = [
        each(&[16], &[21, 1], &[19, 1]),
        each(&[6, 8], &[54, 9, 1], &[]),
        // Interleaved signals.
        each(&[16], &[1, 3], &[1, 3]),
        each(&[6, 8], &[130, 20, 2], &[60, 9, 1]),
        // Column-major.
        each(&[6, 8], &[48, 1, 6], &[48, 1, 6]),
        each(&[4, 3, 8], &[], &[200, 45, 9, 1]),
    ];
    check(library(), cases.concat());
}

#[test]
fn real_signals_at_an_odd_element() {
    check(library(), [Case { is_offset: true, ..Case::new(&[16], 3, true) }]);
}

#[test]
fn our_kernels_in_one_dimension() {
    let spaced =
        both(&[6], 2).map(|case| Case { norm: Norm::Ortho, ..strided(case, &[9, 1], &[7, 1]) });
    check(
        Engine::Own,
        spaced.into_iter().chain([strided(Case::new(&[5], 2, true), &[1, 2], &[1, 2])]),
    );
}

#[test]
fn our_kernels_in_three_dimensions() {
    check(Engine::Own, both(&[2, 3, 4], 1));
}

/// The vendors take several passes over these, and keep values between them wherever they find room.
#[test]
#[ignore = "it is slow without optimisation"]
fn large_arrays() {
    let gaps = both(&[1 << 16], 2).map(|case| strided(case, &[140_000, 2], &[200_000, 3]));
    let rows = both(&[200, 300], 2).map(|case| strided(case, &[70_000, 320, 1], &[70_000, 310, 1]));
    check(
        library(),
        [
            both(&[1 << 17], 2),
            both(&[10007], 3),
            both(&[512, 384], 1),
            both(&[67, 32, 50], 2),
            gaps,
            rows,
        ]
        .concat(),
    );
}
