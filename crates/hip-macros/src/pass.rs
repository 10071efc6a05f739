//! Which compilation the macros are expanding in.

use std::env;

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// The user's own build, or a check, or an editor.
    Outer,
    /// The compiler's look at the host's side of the crate.
    Host,
    Device,
    /// A second try, after the crate did not compile for a GPU.
    DeviceWithoutHostBodies,
}

impl Pass {
    pub fn current() -> Self {
        match env::var("HIP_PASS").as_deref() {
            Ok("host") => Self::Host,
            Ok("device") => Self::Device,
            Ok("device-without-host-bodies") => Self::DeviceWithoutHostBodies,
            _ => Self::Outer,
        }
    }
}
