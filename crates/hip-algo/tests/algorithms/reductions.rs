use hip::prelude::*;
use hip_algo::{map_reduce, sum};

use crate::{lengths, random, run};

#[test]
fn a_sum_wraps_and_misses_nothing() {
    for len in lengths(4096).into_iter().chain([4 * 4096 + 1]) {
        let x = random(len, |rng| rng.i32(..));
        let expected = x.iter().copied().fold(0, i32::wrapping_add);
        assert_eq!(run(&x, 1, len % 3, sum).unwrap(), [expected], "{len} elements");
    }
}

#[test]
fn a_float_sum_has_the_same_bits_at_any_offset_and_on_the_cpu() {
    let x = random(30_000, |rng| rng.f32() - 0.3);
    let cpu = Device::cpu().stream().unwrap();
    let mut expected = cpu.zeros(1).unwrap();
    sum(&cpu, &cpu.upload(&x).unwrap(), &mut expected).unwrap();
    let expected = expected.to_vec().unwrap();
    assert!((f64::from(expected[0]) - x.iter().copied().map(f64::from).sum::<f64>()).abs() < 0.01);
    for offset in [0, 1] {
        assert_eq!(run(&x, 1, offset, sum).unwrap(), expected);
    }
}

#[test]
fn map_reduce_maps_only_real_elements() {
    for len in [0, 5, 20_001] {
        let x = random(len, |rng| rng.u8(3..200));
        let range = run(&x, 1, 1, |stream, x, out| {
            let widen = hip::func!(|x: u8| [1000 / u16::from(x); 2]);
            let join = hip::func!(|a: [u16; 2], b: [u16; 2]| [a[0].min(b[0]), a[1].max(b[1])]);
            map_reduce(stream, x, widen, [u16::MAX, 0], join, out)
        });
        let mapped = || x.iter().map(|&x| 1000 / u16::from(x));
        let expected = [mapped().min().unwrap_or(u16::MAX), mapped().max().unwrap_or(0)];
        assert_eq!(range.unwrap(), [expected]);
    }
}
