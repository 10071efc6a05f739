//! Makes each device variable that a kernel uses a parameter. A variable in the module would be that
//! kernel's alone.

use std::collections::BTreeSet;

use super::entry;
use crate::llvm::{Builder, Module, Opcode, Value};

const ADDRESS: &str = "__hip_variable";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    /// See `hip_device::Variable`.
    pub key: u64,
    pub align: u64,
    pub constant: bool,
}

impl Variable {
    fn of(call: Value) -> Self {
        let [key, align, constant] = [0, 1, 2]
            .map(|index| call.operand(index).as_int().expect("`variable` passes constants"));
        Self { key, align, constant: constant != 0 }
    }
}

/// In the order of their parameters.
pub fn used(module: &Module) -> Vec<Variable> {
    let distinct: BTreeSet<_> = module.calls_to(ADDRESS).into_iter().map(Variable::of).collect();
    distinct.into_iter().collect()
}

/// Answers the requests for an address that have been inlined into the kernel.
pub fn bind(module: &Module, kernel: Value, variables: &[Variable]) {
    for call in module.calls_to(ADDRESS).into_iter().filter(|call| call.function() == kernel) {
        let index = variables.binary_search(&Variable::of(call)).expect("it was listed");
        let address = entry::variable(kernel, index);
        call.replace_with(Builder::before(call).cast(
            Opcode::LLVMAddrSpaceCast,
            address,
            call.ty(),
        ));
    }
}
