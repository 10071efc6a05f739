//! Each routine against a plain reference, on whichever platform `HIP_PLATFORM` or the machine picks.
//!
//! The cases are a seeded sample of the grid that Netlib's testers use. `TEST_CASES` is how many each routine
//! gets for a type, a layer and an engine: a number, `all`, or `tiny` for one small raw call, as suits an emulator.

#[path = "../../../../tests/common/mod.rs"]
mod common;
mod errors;
mod grid;
mod level1;
mod level2;
mod level3;
mod operand;
mod products;
mod streams;
mod views;

/// A test for each routine and each scalar type.
macro_rules! conform {
    ($($routine:ident),*) => {$(
        mod $routine {
            crate::conform!(@ $routine: s f32, d f64, c hip_blas::Complex32, z hip_blas::Complex64);
        }
    )*};
    (@ $routine:ident: $($test:ident $type:ty),*) => {$(
        #[test]
        fn $test() {
            crate::grid::sweep(crate::grid::complete_engine(), super::$routine::<$type>);
        }
    )*};
}
use conform;
