//! Ordinary Rust inside kernels.

use glam::{Quat, Vec3, Vec4};
use hip::prelude::*;
use num_complex::Complex;

use crate::{input, output};

/// Runs `$function` on each input in a kernel and on the host, and compares the two.
macro_rules! same_as_host {
    ($name:ident: $from:ty => $to:ty, $inputs:expr, $function:expr) => {
        #[test]
        fn $name() {
            #[hip::kernel]
            fn apply(x: &[$from], y: Disjoint<$to>) {
                for (i, y) in y {
                    // This also needs the parentheses that an `$expr` implies.
                    *y = $function(x[i]);
                }
            }

            let x: Vec<$from> = $inputs.into_iter().collect();
            let y = output(x.len(), |y| apply(input(&x), y)).unwrap();
            assert_eq!(y, x.into_iter().map($function).collect::<Vec<$to>>());
        }
    };
}

trait Area {
    fn area(&self) -> f32;
}

struct Square(f32);
struct Disc(f32);

impl Area for Square {
    fn area(&self) -> f32 {
        self.0 * self.0
    }
}

impl Area for Disc {
    fn area(&self) -> f32 {
        3.0 * self.0 * self.0
    }
}

static PRIMES: [u32; 6] = [2, 3, 5, 7, 11, 13];

#[inline(never)]
fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn floats() -> impl Iterator<Item = f32> {
    (1..200).map(|i| i as f32 * 0.37).chain([1e-40, 3e38])
}

same_as_host!(iterators: u32 => u32, 0..50, |n: u32| (0..n).filter(|i| i % 3 == 1).zip(5..).map(|(a, b)| a * b).sum::<u32>());
same_as_host!(read_only_statics: usize => u32, 0..20, |i: usize| PRIMES[i % 6]);
same_as_host!(tail_calls: u32 => u32, 1..60, |n| gcd(n, 36));
same_as_host!(wide_integers: u64 => u64, 1..40, |n: u64| (((u128::from(n) << 90) / (u128::from(n) + 12345)) >> 30) as u64);
same_as_host!(slice_comparison: u8 => u8, 0..20, |n: u8| u8::from([n, 1, 2][..usize::from(n % 4)] == [5, 1][..usize::from(n % 3)]));
same_as_host!(trait_objects: f32 => f32, floats(), |x| {
    let shapes: [&dyn Area; 2] = [&Square(x), &Disc(x)];
    shapes[x as usize % 2].area()
});
same_as_host!(function_pointers: u32 => u32, 0..30, |n: u32| [u32::count_ones, u32::reverse_bits, |n| n + 9][n as usize % 3](n));
same_as_host!(single_arithmetic_has_the_hosts_bits: f32 => [f32; 5], floats(), |x: f32| {
    [x * 1e-3 + 0.3, x.mul_add(1e-3, 0.3), 1.7 / (x + 1.0), x.sqrt(), x % 0.7]
});
same_as_host!(double_arithmetic_has_the_hosts_bits: f64 => [f64; 5], floats().map(f64::from), |x: f64| {
    [x * 1.1 + 0.3, x.mul_add(1.1, 0.3), 1.7 / x, x.sqrt(), x % 0.7]
});
same_as_host!(complex_numbers: f32 => [f32; 2], floats().take(50), |x| {
    let z = Complex::new(x, 1.0) * Complex::new(0.5, -x);
    [z.re, z.im]
});

#[test]
fn glam_types_cross_although_they_are_simd_only_on_the_host() {
    #[hip::kernel]
    fn rotate<T: Into<Vec4> + Copy>(by: Quat, points: &[T], out: Disjoint<[f32; 3]>) {
        for (i, out) in out {
            *out = (by * points[i].into().truncate()).into();
        }
    }

    let (by, point) = (Quat::from_rotation_z(0.5), Vec4::new(1.0, 2.0, 3.0, 4.0));
    let out = output(1, |out| rotate(by, input(&[point]), out)).unwrap();
    assert!(Vec3::from(out[0]).abs_diff_eq(by * point.truncate(), 1e-5), "{out:?}");
}

/// Some of these reach the compiler as intrinsics and some under C's names. LLVM can compile neither.
#[test]
fn math_is_bound() {
    macro_rules! check {
        ($float:ty) => {{
            fn all(x: $float) -> [$float; 12] {
                let named = [x.tan(), x.tanh(), x.cbrt(), x.atan2(2.0), x.ln_1p()];
                [
                    x.sin(),
                    x.cos(),
                    x.exp(),
                    x.exp2(),
                    x.ln(),
                    x.powf(1.3),
                    x.powi(3),
                    named[0],
                    named[1],
                    named[2],
                    named[3],
                    named[4],
                ]
            }

            #[hip::kernel]
            fn math(x: $float, out: Disjoint<[$float; 12]>) {
                out.for_each(|(_, out)| *out = all(x));
            }

            let seen = output(1, |out| math(0.7, out)).unwrap()[0];
            let close = |(seen, exact): ($float, $float)| {
                (seen / exact - 1.0).abs() < 5.0 * <$float>::EPSILON
            };
            assert!(seen.into_iter().zip(all(0.7)).all(close), "{seen:?}");
        }};
    }
    check!(f32);
    check!(f64);
}

#[test]
fn const_generics_make_instances() {
    #[hip::kernel(max_threads = 32 * N)]
    fn repeat<const N: usize>(out: Disjoint<[usize; N]>) {
        out.for_each(|(i, out)| *out = [i * N; N]);
    }

    assert_eq!(output(2, repeat::<2>).unwrap(), [[0; 2], [2; 2]]);
    assert_eq!(output(2, repeat::<3>).unwrap(), [[0; 3], [3; 3]]);
}
