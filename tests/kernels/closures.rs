use hip::prelude::*;

use crate::{input, stream};

#[hip::kernel]
fn map<T: Copy>(f: impl Fn(T) -> T, x: Disjoint<T>) {
    x.for_each(|(_, x)| *x = f(*x));
}

fn mapped<F: Fn(u32) -> u32>(f: impl Func<F>) -> Vec<u32> {
    let stream = stream();
    let mut x = stream.upload(&[0, 1, 2]).unwrap();
    map(f, &mut x).launch(&stream, 3).unwrap();
    x.to_vec().unwrap()
}

#[test]
fn a_closure_captures_values() {
    let (scale, offsets) = (3_u8, [10, 20, 30]);
    assert_eq!(
        mapped(hip::func!(move |x: u32| x * u32::from(scale) + offsets[x as usize])),
        [10, 23, 36]
    );
}

/// Rust gives all of these closures one type name.
#[test]
fn closures_of_one_function_stay_apart() {
    macro_rules! times {
        ($factor:literal) => {
            hip::func!(|x: u32| x * $factor)
        };
    }
    assert_eq!(mapped(hip::func!(|x: u32| x + 1)), [1, 2, 3]);
    assert_eq!(mapped(hip::func!(|x: u32| x + 2)), [2, 3, 4]);
    assert_eq!(
        [mapped(times!(2)), mapped(times!(2)), mapped(times!(3))],
        [[0, 2, 4], [0, 2, 4], [0, 3, 6]]
    );
}

#[test]
fn a_closure_reads_the_buffers_that_it_lists() {
    let table = stream().upload(&[5_u32, 6, 7, 8]).unwrap();
    let bytes = input(&[1_u8, 2, 3]);
    let f = hip::func!([table, tail = &table[1..], bytes] |i: u32| {
        table[i as usize] * 100 + tail[i as usize] * 10 + u32::from(bytes[i as usize])
    });
    assert_eq!(mapped(f), [561, 672, 783]);
}

#[test]
fn closures_compose() {
    fn twice<F: Fn(u32) -> u32>(f: impl Func<F>) -> Vec<u32> {
        mapped(hip::func!([f] |x: u32| f(f(x))))
    }

    let next = input(&[1_u32, 2, 0]);
    assert_eq!(twice(hip::func!([next] |x: u32| next[x as usize])), [2, 0, 1]);
    assert_eq!(twice(hip::func!(|x: u32| x + 5)), [10, 11, 12]);
}

#[test]
fn a_named_function_is_a_closure_too() {
    assert_eq!(mapped(hip::func!(u32::swap_bytes)), [0, 1 << 24, 2 << 24]);
}
