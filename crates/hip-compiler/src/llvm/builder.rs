use std::ffi::c_char;

use llvm_sys::prelude::*;

use super::{Block, Opcode, Ordering, Predicate, Type, Value};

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
        self.call_as(function.content_type(), function, arguments)
    }

    /// Inline assembly that has side effects.
    pub fn assembly(&self, text: &str, constraints: &str, result: Type, inputs: &[Value]) -> Value {
        let types: Vec<_> = inputs.iter().map(|input| input.ty()).collect();
        let signature = result.function(&types, false);
        let assembly = llvm!(core::LLVMGetInlineAsm(
            signature.0,
            text.as_ptr().cast(),
            text.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            1,
            0,
            llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
            0
        ));
        self.call_as(signature, Value(assembly), inputs)
    }

    fn call_as(&self, signature: Type, function: Value, arguments: &[Value]) -> Value {
        let mut arguments: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let (signature, count) = (signature.0, arguments.len() as u32);
        Value(llvm!(core::LLVMBuildCall2(
            self.0,
            signature,
            function.0,
            arguments.as_mut_ptr(),
            count,
            UNNAMED
        )))
    }

    /// `pointer` moved on by some bytes.
    pub fn offset(&self, pointer: Value, bytes: u64) -> Value {
        let byte = llvm!(core::LLVMInt8TypeInContext(pointer.context()));
        let mut bytes =
            Type(llvm!(core::LLVMInt64TypeInContext(pointer.context()))).constant(bytes).0;
        Value(llvm!(core::LLVMBuildInBoundsGEP2(self.0, byte, pointer.0, &mut bytes, 1, UNNAMED)))
    }

    /// `pointer` moved on by `steps * stride` bytes, perhaps out of bounds.
    pub fn step(&self, pointer: Value, stride: u64, mut steps: Value) -> Value {
        let byte = Type(llvm!(core::LLVMInt8TypeInContext(pointer.context())));
        let unit = if stride == 1 { byte } else { byte.array(stride) };
        Value(llvm!(core::LLVMBuildGEP2(self.0, unit.0, pointer.0, &mut steps.0, 1, UNNAMED)))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(core::LLVMBuildFreeze(self.0, value.0, UNNAMED)))
    }

    pub fn load(&self, content: Type, pointer: Value, offset: u64) -> Value {
        Value(llvm!(core::LLVMBuildLoad2(
            self.0,
            content.0,
            self.offset(pointer, offset).0,
            UNNAMED
        )))
    }

    /// Converts `value`, unless it already has the type.
    pub fn cast(&self, how: Opcode, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildCast(self.0, how, value.0, to.0, UNNAMED)))
    }

    /// Truncates an integer, or extends it with zeros.
    pub fn resize(&self, value: Value, to: Type) -> Value {
        Value(llvm!(core::LLVMBuildIntCast2(self.0, value.0, to.0, 0, UNNAMED)))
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

    pub fn branch(&self, condition: Value, if_true: Block, if_false: Block) -> Value {
        Value(llvm!(core::LLVMBuildCondBr(self.0, condition.0, if_true.0, if_false.0)))
    }

    pub fn compare(&self, how: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(core::LLVMBuildICmp(self.0, how, left.0, right.0, UNNAMED)))
    }

    pub fn binary(&self, how: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(core::LLVMBuildBinOp(self.0, how, left.0, right.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        Value(llvm!(core::LLVMBuildSelect(self.0, condition.0, if_true.0, if_false.0, UNNAMED)))
    }

    pub fn not(&self, value: Value) -> Value {
        Value(llvm!(core::LLVMBuildNot(self.0, value.0, UNNAMED)))
    }

    /// `first && second`: unlike `and`, it is false whenever `first` is, even if `second` is poison.
    pub fn both(&self, first: Value, second: Value) -> Value {
        self.select(first, second, first.ty().constant(0))
    }

    /// Copies an instruction to here, with its operands mapped.
    pub fn copy(&self, instruction: Value, map: impl Fn(Value) -> Value) -> Value {
        let copy = Value(llvm!(core::LLVMInstructionClone(instruction.0)));
        (0..)
            .zip(instruction.operands())
            .for_each(|(index, operand)| copy.set_operand(index, map(operand)));
        llvm!(core::LLVMInsertIntoBuilder(self.0, copy.0));
        copy
    }

    /// Moves an instruction to here.
    pub fn adopt(&self, instruction: Value) {
        llvm!(core::LLVMInstructionRemoveFromParent(instruction.0));
        llvm!(core::LLVMInsertIntoBuilder(self.0, instruction.0));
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
