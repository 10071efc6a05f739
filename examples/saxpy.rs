//! `y = a * x + y` on the best device.

use hip::prelude::*;

#[hip::kernel]
fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += a * x[i];
    }
}

fn main() -> hip::Result<()> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let x = stream.upload(&vec![1.0f32; 1 << 20])?;
    let mut y = stream.zeros(x.len())?;
    saxpy(2.0, &x, &mut y).launch(&stream, x.len())?;
    assert_eq!(y.to_vec()?[0], 2.0);

    let held = hip::architectures().join(", ");
    println!(
        "saxpy ran on {} ({}); this binary holds code for: {held}",
        device.name(),
        device.platform()
    );
    Ok(())
}
