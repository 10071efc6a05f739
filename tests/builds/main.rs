//! Builds real projects with cargo, since the GPU compiler runs only in a real build.

mod mistakes;
mod project;
mod projects;
mod random;
mod rebuilds;
mod traps;
