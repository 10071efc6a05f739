//! Basic blocks.

use llvm_sys::prelude::*;

use super::{Opcode, Value, list};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub fn instructions(self) -> impl Iterator<Item = Value> {
        let first = llvm!(core::LLVMGetFirstInstruction(self.0));
        list(first, |item| llvm!(core::LLVMGetNextInstruction(item))).into_iter().map(Value)
    }

    pub fn terminator(self) -> Value {
        Value(llvm!(core::LLVMGetBasicBlockTerminator(self.0)))
    }

    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..llvm!(core::LLVMGetNumSuccessors(end)))
            .map(|index| Block(llvm!(core::LLVMGetSuccessor(end, index))))
            .collect()
    }

    pub fn predecessors(self) -> Vec<Block> {
        Value(llvm!(core::LLVMBasicBlockAsValue(self.0))).users().map(Value::block).collect()
    }

    /// The condition that ends this block, and where it goes if that is true and if it is false.
    pub fn conditional_branch(self) -> Option<(Value, [Block; 2])> {
        let end = self.terminator();
        let arms =
            self.successors().try_into().ok().filter(|_| end.opcode() == Some(Opcode::LLVMBr))?;
        Some((end.operand(0), arms)).filter(|(condition, _)| !condition.is_constant())
    }
}
