//! Work in flight owns its buffers, and streams wait for each other's.

use hip::prelude::*;

use crate::{count_up, stream};

/// Slow enough that the host runs ahead of it.
#[hip::kernel]
fn slowly_add(rounds: u32, x: &[u32], y: Disjoint<u32>) {
    for (i, y) in y {
        let noise =
            (0..rounds).fold(i as u32, |noise, round| noise.wrapping_mul(noise | 3) ^ round);
        *y += x[(i + usize::from(noise == u32::MAX)) % x.len()];
    }
}

const ROUNDS: u32 = 500;

#[test]
fn streams_see_each_others_writes_in_program_order() -> hip::Result<()> {
    let streams = [stream(), stream(), stream()];
    let (mut a, mut b) = (streams[0].upload(&[0; 32])?, streams[1].upload(&[1; 32])?);
    for turn in 0..10 {
        slowly_add(ROUNDS, &b, &mut a).launch(&streams[turn % 3], 32)?;
        std::mem::swap(&mut a, &mut b);
    }
    assert_eq!(b.to_vec()?, [89; 32]);
    Ok(())
}

#[test]
fn a_write_waits_for_readers_on_other_streams() -> hip::Result<()> {
    let (reader, writer) = (stream(), stream());
    let (mut x, mut y) = (writer.upload(&[7; 32])?, reader.zeros(32)?);
    slowly_add(ROUNDS, &x, &mut y).launch(&reader, 32)?;
    count_up(&mut x).launch(&writer, 32)?;
    assert_eq!(y.to_vec()?, [7; 32]);
    Ok(())
}

#[test]
fn buffers_and_streams_can_be_dropped_or_forgotten_in_flight() -> hip::Result<()> {
    let other = stream();
    let mut y = other.zeros(32)?;
    for forget in [false, true] {
        let (stream, x) = (stream(), other.upload(&[5; 32])?);
        slowly_add(ROUNDS, &x, &mut y).launch(&stream, 32)?;
        if forget {
            std::mem::forget((stream, x))
        } else {
            drop((stream, x))
        }
        // This would take the place of `x`, if that were free.
        other.upload(&[1000_u32; 32])?;
    }
    assert_eq!(y.to_vec()?, [10; 32]);
    Ok(())
}

#[test]
fn many_launches_need_no_wait_from_the_user() -> hip::Result<()> {
    let stream = stream();
    let mut x = stream.zeros(1)?;
    (0..2500).try_for_each(|_| count_up(&mut x).launch(&stream, Shape::new(1, 1)))?;
    assert_eq!(x.to_vec()?, [2500]);
    Ok(())
}
