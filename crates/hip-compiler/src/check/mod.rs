//! What makes a kernel a build error.

mod arguments;
mod host_code;
mod kernel_code;
mod layout;

pub use arguments::{no_host_pointers, same_layout};
pub use host_code::no_device_calls;
pub use kernel_code::runs_on_a_gpu;
pub use layout::{Access, Kind, Layout};
