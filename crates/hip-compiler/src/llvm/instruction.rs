//! Blocks and the instructions in them.

use std::ops::Range;

use llvm_sys::LLVMValueKind as Kind;
use llvm_sys::prelude::*;

use super::{Opcode, Ordering, Predicate, Type, Update, Value, list};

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

    /// Promises that an addition, product or left shift has no unsigned overflow.
    pub fn never_wrapping(self) -> Self {
        self.opcode().inspect(|_| llvm!(core::LLVMSetNUW(self.0, 1)));
        self
    }

    /// Promises that an instruction has no signed overflow.
    pub fn never_overflowing(self) {
        llvm!(core::LLVMSetNSW(self.0, 1));
    }

    /// Promises that a load or a call gives an integer in a range.
    pub fn set_range(self, Range { start, end }: Range<u64>) {
        // An intrinsic's own attribute would hide the metadata.
        if self.callee().is_some() {
            let kind = llvm!(core::LLVMGetEnumAttributeKindForName(c"range".as_ptr(), 5));
            let bits = self.ty().int_bits().expect("only an integer has a range");
            let range = llvm!(core::LLVMCreateConstantRangeAttribute(
                self.context(),
                kind,
                bits,
                &start,
                &end
            ));
            return llvm!(core::LLVMAddCallSiteAttribute(
                self.0,
                llvm_sys::LLVMAttributeReturnIndex,
                range
            ));
        }
        let mut ends =
            [start, end].map(|end| llvm!(core::LLVMValueAsMetadata(self.ty().constant(end).0)));
        let range =
            llvm!(core::LLVMMDNodeInContext2(self.context(), ends.as_mut_ptr(), ends.len()));
        self.set_metadata("range", range);
    }

    /// Gives a loop its options, through the branches that jump back to its start.
    pub fn set_loop_options(branches: &[Value], options: &[(&str, Option<Value>)]) {
        let Some(context) = branches.first().map(|branch| branch.context()) else { return };
        let node = |mut parts: Vec<_>| {
            llvm!(core::LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len()))
        };
        let options = options.iter().map(|&(name, value)| {
            let name =
                llvm!(core::LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len()));
            let value = value.map(|value| llvm!(core::LLVMValueAsMetadata(value.0)));
            node([name].into_iter().chain(value).collect())
        });
        // A loop's list of options starts with itself.
        let itself = llvm!(debuginfo::LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0));
        let options = node([itself].into_iter().chain(options).collect());
        llvm!(debuginfo::LLVMMetadataReplaceAllUsesWith(itself, options));
        branches.iter().for_each(|branch| branch.set_metadata("llvm.loop", options));
    }

    /// Whether the loop that this branch closes has an option whose name starts so.
    pub fn has_loop_option(self, start: &str) -> bool {
        let kind = llvm!(core::LLVMGetMDKindIDInContext(self.context(), c"llvm.loop".as_ptr(), 9));
        let options = Value::new(llvm!(core::LLVMGetMetadata(self.0, kind)));
        options.is_some_and(|options| {
            options.operands().skip(1).any(|option| option.to_string().contains(start))
        })
    }

    /// Says that a branch nearly always takes its first arm.
    pub fn expect_true(self) {
        let (context, int) =
            (self.context(), Type(llvm!(core::LLVMInt32TypeInContext(self.context()))));
        let [likely, unlikely] =
            [1 << 20, 1].map(|weight| llvm!(core::LLVMValueAsMetadata(int.constant(weight).0)));
        let mut parts = [
            llvm!(core::LLVMMDStringInContext2(context, c"branch_weights".as_ptr(), 14)),
            likely,
            unlikely,
        ];
        self.set_metadata(
            "prof",
            llvm!(core::LLVMMDNodeInContext2(context, parts.as_mut_ptr(), parts.len())),
        );
    }

    pub fn forget_location(self) {
        llvm!(debuginfo::LLVMInstructionSetDebugLoc(self.0, std::ptr::null_mut()));
    }

    fn set_metadata(self, kind: &str, node: LLVMMetadataRef) {
        let kind = llvm!(core::LLVMGetMDKindIDInContext(
            self.context(),
            kind.as_ptr().cast(),
            kind.len() as u32
        ));
        llvm!(core::LLVMSetMetadata(
            self.0,
            kind,
            llvm!(core::LLVMMetadataAsValue(self.context(), node))
        ));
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

    /// Promises that the operands of an `or` have no bit in common.
    pub fn disjoint(self) -> Self {
        self.opcode().inspect(|_| llvm!(core::LLVMSetIsDisjoint(self.0, 1)));
        self
    }
}
