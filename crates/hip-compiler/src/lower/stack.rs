//! Moves to registers the local arrays that LLVM has left in memory for no good reason.
//!
//! An iterator tests its pointer for null. Once LLVM has given that pointer the stack's address space, it can
//! no longer answer the test, and takes it for a use of the array's address.

use anyhow::Result;

use crate::llvm::{Machine, Module, Opcode, Predicate, Value};

pub fn free(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    let tests: Vec<_> = kernel.instructions().filter_map(|it| Some((it, answer(it)?))).collect();
    if tests.is_empty() {
        return Ok(());
    }
    for (test, answer) in tests {
        test.replace_with(test.ty().constant(answer.into()));
    }
    machine
        .run(module, "function(sroa<modify-cfg>,instcombine<no-verify-fixpoint>,simplifycfg,adce)")
}

/// The result, if this compares a local with null.
fn answer(test: Value) -> Option<bool> {
    if test.opcode()? != Opcode::LLVMICmp || !test.operand(1).is_cast_of_null() {
        return None;
    }
    let mut pointer = test.operand(0);
    while pointer.opcode()? == Opcode::LLVMGetElementPtr && pointer.is_in_bounds() {
        pointer = pointer.operand(0);
    }
    match (pointer.opcode()?, test.predicate()) {
        (Opcode::LLVMAlloca, Predicate::LLVMIntNE) => Some(true),
        (Opcode::LLVMAlloca, Predicate::LLVMIntEQ) => Some(false),
        _ => None,
    }
}
