//! This script is also the GPU compiler: the macros run it again for each crate that has kernels.

fn main() -> impl std::process::Termination {
    hip_compiler::main()
}
