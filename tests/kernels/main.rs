//! The core of the kernel language, and launches.

mod arguments;
mod blocks;
mod closures;
#[path = "../common/mod.rs"]
mod common;
mod indices;
mod language;
mod launches;
mod math;
mod ordering;
mod panics;

use common::*;
use hip::prelude::*;

#[hip::kernel]
fn count_up(out: Disjoint<u32>) {
    for (i, out) in out {
        *out += i as u32 + 1;
    }
}

fn counted_up(len: u32) -> Vec<u32> {
    (1..=len).collect()
}
