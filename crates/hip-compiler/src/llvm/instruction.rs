//! Reads and changes instructions.

use llvm_sys::LLVMValueKind as Kind;

use super::{Block, Opcode, Ordering, Predicate, Type, Update, Value};

impl Value {
    pub fn opcode(self) -> Option<Opcode> {
        (self.kind() == Kind::LLVMInstructionValueKind)
            .then(|| llvm!(core::LLVMGetInstructionOpcode(self.0)))
    }

    pub fn block(self) -> Block {
        Block(llvm!(core::LLVMGetInstructionParent(self.0)))
    }

    pub fn function(self) -> Value {
        Value(llvm!(core::LLVMGetBasicBlockParent(self.block().0)))
    }

    pub fn next(self) -> Option<Value> {
        Value::new(llvm!(core::LLVMGetNextInstruction(self.0)))
    }

    /// What this calls, if it is a call: a function, a pointer or assembly.
    pub fn callee(self) -> Option<Value> {
        let is_call = matches!(self.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke));
        is_call.then(|| Value(llvm!(core::LLVMGetCalledValue(self.0))))
    }

    pub fn call_signature(self) -> Type {
        Type(llvm!(core::LLVMGetCalledFunctionType(self.0)))
    }

    pub fn arguments(self) -> Vec<Value> {
        self.operands().take(llvm!(core::LLVMGetNumArgOperands(self.0)) as usize).collect()
    }

    /// Replaces this instruction.
    pub fn replace_with(self, other: Value) {
        self.replace_uses_with(other);
        self.erase();
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        llvm!(core::LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1));
    }

    pub fn ordering(self) -> Ordering {
        llvm!(core::LLVMGetOrdering(self.0))
    }

    /// What a read-modify-write does.
    pub fn update(self) -> Update {
        llvm!(core::LLVMGetAtomicRMWBinOp(self.0))
    }

    pub fn has_scope(self, name: &str) -> bool {
        let scope =
            llvm!(core::LLVMGetSyncScopeID(self.context(), name.as_ptr().cast(), name.len()));
        llvm!(core::LLVMGetAtomicSyncScopeID(self.0)) == scope
    }

    pub fn set_ordering(self, ordering: Ordering) {
        llvm!(core::LLVMSetOrdering(self.0, ordering));
    }

    pub fn add_fast_math_flags(self, flags: llvm_sys::LLVMFastMathFlags) {
        let present = llvm!(core::LLVMGetFastMathFlags(self.0));
        llvm!(core::LLVMSetFastMathFlags(self.0, present | flags));
    }

    pub fn is_phi(self) -> bool {
        self.opcode() == Some(Opcode::LLVMPHI)
    }

    pub fn incoming(self) -> Vec<(Value, Block)> {
        (0..)
            .zip(self.operands())
            .map(|(index, value)| (value, Block(llvm!(core::LLVMGetIncomingBlock(self.0, index)))))
            .collect()
    }

    pub fn incoming_from(self, block: Block) -> Value {
        self.incoming()
            .into_iter()
            .find(|&(_, from)| from == block)
            .expect("the block is a predecessor")
            .0
    }

    pub fn set_operand(self, index: u32, value: Value) {
        llvm!(core::LLVMSetOperand(self.0, index, value.0));
    }

    pub fn predicate(self) -> Predicate {
        llvm!(core::LLVMGetICmpPredicate(self.0))
    }

    /// Whether this only computes, and does no harm whatever its operands are.
    pub fn is_speculatable(self) -> bool {
        use Opcode::*;
        match self.opcode() {
            Some(LLVMUDiv | LLVMURem) => {
                self.operand(1).as_int().is_some_and(|divisor| divisor != 0)
            }
            Some(LLVMCall) => self
                .callee()
                .is_some_and(|callee| callee.is_function() && callee.has_attribute("speculatable")),
            opcode => matches!(
                opcode,
                Some(
                    LLVMAdd
                        | LLVMSub
                        | LLVMMul
                        | LLVMShl
                        | LLVMLShr
                        | LLVMAShr
                        | LLVMAnd
                        | LLVMOr
                        | LLVMXor
                        | LLVMICmp
                        | LLVMFCmp
                        | LLVMSelect
                        | LLVMTrunc
                        | LLVMZExt
                        | LLVMSExt
                        | LLVMBitCast
                        | LLVMFreeze
                        | LLVMExtractValue
                        | LLVMGetElementPtr
                )
            ),
        }
    }

    /// This value as some other plus a constant, by a sum that does not wrap.
    pub fn as_sum(self) -> (Value, u64) {
        let is_sum = self.is_disjoint_or()
            || self.opcode() == Some(Opcode::LLVMAdd) && llvm!(core::LLVMGetNUW(self.0)) != 0;
        match is_sum.then(|| self.operand(1).as_int()).flatten() {
            Some(constant) => {
                let (base, more) = self.operand(0).as_sum();
                (base, more.saturating_add(constant))
            }
            None => (self, 0),
        }
    }

    /// Which operand is the address, if this is a load or a store.
    pub fn address_operand(self) -> Option<u32> {
        match self.opcode()? {
            Opcode::LLVMLoad => Some(0),
            Opcode::LLVMStore => Some(1),
            _ => None,
        }
    }

    /// What the first index of a `getelementptr` counts.
    pub fn stepped_type(self) -> Type {
        Type(llvm!(core::LLVMGetGEPSourceElementType(self.0)))
    }

    /// Of a `getelementptr` only.
    pub fn is_in_bounds(self) -> bool {
        llvm!(core::LLVMIsInBounds(self.0)) != 0
    }

    /// What a pointer was worked out from.
    pub fn root(self) -> Value {
        match self.opcode() {
            Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast) => self.operand(0).root(),
            _ => self,
        }
    }

    pub fn is_disjoint_or(self) -> bool {
        self.opcode() == Some(Opcode::LLVMOr) && llvm!(core::LLVMGetIsDisjoint(self.0)) != 0
    }
}
