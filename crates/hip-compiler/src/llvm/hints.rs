//! What the optimiser is told about an instruction: promises, and wishes for loops and branches.

use std::ops::Range;

use llvm_sys::prelude::*;

use super::{Type, Value};

impl Value {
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

    /// Promises that the operands of an `or` have no bit in common.
    pub fn disjoint(self) -> Self {
        self.opcode().inspect(|_| llvm!(core::LLVMSetIsDisjoint(self.0, 1)));
        self
    }

    /// Promises that nothing writes what this load reads.
    pub fn mark_unchanging(self) {
        let empty = llvm!(core::LLVMMDNodeInContext2(self.context(), std::ptr::null_mut(), 0));
        self.set_metadata("invariant.load", empty);
    }
}
