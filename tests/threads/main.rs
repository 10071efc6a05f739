//! How threads work together: votes, atomics, waits, reductions and scans.

mod atomics;
mod collectives;
#[path = "../common/mod.rs"]
mod common;
mod waits;

use common::*;
