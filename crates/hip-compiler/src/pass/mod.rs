//! Runs rustc again on the crate: once for the host, and once for each GPU vendor.

mod dependencies;
mod device;
mod host;
mod rejection;

pub use device::DevicePass;
pub use host::HostPass;

/// Tells the macros which pass they are expanding in. `hip-macros` reads it.
const PASS_VARIABLE: &str = "HIP_PASS";

/// Both kinds of pass emit one unoptimised module that holds every instance that host code names, with
/// the layouts of their types.
const WHOLE_CRATE: [&str; 3] = ["-Clink-dead-code", "-Ccodegen-units=1", "-Cdebuginfo=2"];
