//! Constant and global device variables. Tests run at once, so each has its own.

use hip::prelude::*;

use crate::common::{output, stream};

hip::constant! {
    static WEIGHTS: [[f32; 2]; 2] = [[1.0, 2.0], [3.0, 4.0]];
    static BIAS: f32 = 0.5;
    static STEP: u64 = 0;
}

hip::global! {
    static COUNTS: [u32; 3] = [100, 200, 300];
    static TOTAL: u64 = 0;
}

fn weight(i: usize) -> f32 {
    WEIGHTS[i / 2][i % 2].get() + BIAS.get()
}

#[hip::kernel]
fn weigh<T: Copy + From<f32>>(out: Disjoint<T>) {
    out.for_each(|(i, out)| *out = weight(i).into());
}

#[test]
fn kernels_read_a_constants_initial_value_and_then_what_was_set() -> hip::Result<()> {
    assert_eq!(output::<f32>(4, weigh)?, [1.5, 2.5, 3.5, 4.5]);
    stream().set(&WEIGHTS, &[[0.0, -1.0], [-2.0, -3.0]])?;
    assert_eq!(output::<f64>(4, weigh)?, [0.5, -0.5, -1.5, -2.5]);
    assert_eq!((stream().get(&WEIGHTS)?[1], stream().get(&BIAS)?), ([-2.0, -3.0], 0.5));
    Ok(())
}

#[hip::kernel]
fn count() {
    COUNTS[global_id() % 3].atomic_add(1);
}

#[hip::kernel]
fn read_counts(out: Disjoint<u32>) {
    out.for_each(|(i, out)| *out = COUNTS[i].get());
}

#[test]
fn two_kernels_and_the_host_share_a_global() -> hip::Result<()> {
    count().launch(&stream(), Shape::new(2, 30))?;
    assert_eq!(output(3, read_counts)?, [120, 220, 320]);
    assert_eq!(stream().get(&COUNTS)?, [120, 220, 320]);
    Ok(())
}

#[hip::kernel]
fn append_step() {
    TOTAL.set(TOTAL.get() * 10 + STEP.get());
}

#[test]
fn uses_on_different_streams_take_effect_in_the_order_of_the_calls() -> hip::Result<()> {
    let streams = [stream(), stream(), stream()];
    for step in 1..=9 {
        streams[step % 3].set(&STEP, &(step as u64))?;
        append_step().launch(&streams[step % 2], Shape::new(1, 1))?;
    }
    assert_eq!(streams[2].get(&TOTAL)?, 123_456_789);
    Ok(())
}
