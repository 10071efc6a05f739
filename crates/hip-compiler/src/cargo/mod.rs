//! What cargo asked of rustc, for this crate and for those below it.
//!
//! A device pass repeats those requests for a GPU. It so gets the host's very versions, features and
//! patches, reuses the host's procedural macros and build scripts, and needs no network.

mod dep_info;
mod invocation;
mod manifest;
mod records;
mod unit;

pub use dep_info::DepInfo;
pub use invocation::Invocation;
pub use manifest::Manifest;
pub use unit::{Dependency, Graph, Unit};
