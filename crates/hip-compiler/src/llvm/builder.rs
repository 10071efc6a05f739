use std::ffi::c_char;

use llvm_sys::prelude::*;

use super::{Block, Opcode, Ordering, Type, Value};

const UNNAMED: *const c_char = c"".as_ptr();

/// Writes instructions at one place.
pub struct Builder(LLVMBuilderRef);

impl Builder {
    /// New instructions take the source location of `instruction`.
    pub fn before(instruction: Value) -> Self {
        let builder = Self(llvm!(core::LLVMCreateBuilderInContext(instruction.context())));
        llvm!(core::LLVMPositionBuilderBefore(builder.0, instruction.0));
        builder
    }

    pub fn at_end(block: Block) -> Self {
        let context = Value(llvm!(core::LLVMBasicBlockAsValue(block.0))).context();
        let builder = Self(llvm!(core::LLVMCreateBuilderInContext(context)));
        llvm!(core::LLVMPositionBuilderAtEnd(builder.0, block.0));
        builder
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let mut arguments: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let (signature, count) = (function.content_type().0, arguments.len() as u32);
        Value(llvm!(core::LLVMBuildCall2(
            self.0,
            signature,
            function.0,
            arguments.as_mut_ptr(),
            count,
            UNNAMED
        )))
    }

    pub fn alloca(&self, content: Type) -> Value {
        Value(llvm!(core::LLVMBuildAlloca(self.0, content.0, UNNAMED)))
    }

    /// `pointer` moved on by some bytes.
    pub fn offset(&self, pointer: Value, bytes: u64) -> Value {
        let byte = llvm!(core::LLVMInt8TypeInContext(pointer.context()));
        let mut bytes =
            Type(llvm!(core::LLVMInt64TypeInContext(pointer.context()))).constant(bytes).0;
        Value(llvm!(core::LLVMBuildInBoundsGEP2(self.0, byte, pointer.0, &mut bytes, 1, UNNAMED)))
    }

    pub fn load(&self, content: Type, pointer: Value, offset: u64) -> Value {
        Value(llvm!(core::LLVMBuildLoad2(
            self.0,
            content.0,
            self.offset(pointer, offset).0,
            UNNAMED
        )))
    }

    pub fn store(&self, value: Value, pointer: Value, offset: u64) {
        llvm!(core::LLVMBuildStore(self.0, value.0, self.offset(pointer, offset).0));
    }

    /// Converts `value`, unless it already has the type.
    pub fn cast(&self, how: Opcode, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildCast(self.0, how, value.0, to.0, UNNAMED)))
    }

    pub fn phi(&self, of: Type) -> Value {
        Value(llvm!(core::LLVMBuildPhi(self.0, of.0, UNNAMED)))
    }

    /// A fence for the whole system.
    pub fn fence(&self, ordering: Ordering) {
        llvm!(core::LLVMBuildFence(self.0, ordering, 0, UNNAMED));
    }

    pub fn jump(&self, to: Block) {
        llvm!(core::LLVMBuildBr(self.0, to.0));
    }

    pub fn branch_if_equal(&self, left: Value, right: Value, equal: Block, different: Block) {
        let condition = llvm!(core::LLVMBuildICmp(
            self.0,
            llvm_sys::LLVMIntPredicate::LLVMIntEQ,
            left.0,
            right.0,
            UNNAMED
        ));
        llvm!(core::LLVMBuildCondBr(self.0, condition, equal.0, different.0));
    }

    pub fn ret(&self, value: Option<Value>) {
        llvm!(core::LLVMBuildRet(self.0, value.map_or(std::ptr::null_mut(), |value| value.0)));
    }

    pub fn unreachable(&self) {
        llvm!(core::LLVMBuildUnreachable(self.0));
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(core::LLVMDisposeBuilder(self.0));
    }
}
