use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMTypeKind, LLVMValueKind as Kind, LLVMVisibility};

use super::{Block, Linkage, list, text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    pub fn function(self, parameters: &[Type], variadic: bool) -> Type {
        let mut parameters: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
        Type(llvm!(core::LLVMFunctionType(
            self.0,
            parameters.as_mut_ptr(),
            parameters.len() as u32,
            variadic.into()
        )))
    }

    pub fn array(self, len: u64) -> Type {
        Type(llvm!(core::LLVMArrayType2(self.0, len)))
    }

    pub fn constant(self, value: u64) -> Value {
        Value(llvm!(core::LLVMConstInt(self.0, value, 0)))
    }

    pub fn all_ones(self) -> Value {
        Value(llvm!(core::LLVMConstAllOnes(self.0)))
    }

    pub fn undefined(self) -> Value {
        Value(llvm!(core::LLVMGetUndef(self.0)))
    }

    pub fn address_space(self) -> u32 {
        llvm!(core::LLVMGetPointerAddressSpace(self.0))
    }

    pub fn int_bits(self) -> Option<u32> {
        let is_int = llvm!(core::LLVMGetTypeKind(self.0)) == LLVMTypeKind::LLVMIntegerTypeKind;
        is_int.then(|| llvm!(core::LLVMGetIntTypeWidth(self.0)))
    }

    /// 32 for `f32`, 64 for `f64`.
    pub fn float_bits(self) -> Option<u32> {
        match llvm!(core::LLVMGetTypeKind(self.0)) {
            LLVMTypeKind::LLVMFloatTypeKind => Some(32),
            LLVMTypeKind::LLVMDoubleTypeKind => Some(64),
            _ => None,
        }
    }
}

/// A global, a constant, an argument or an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub(super) fn kind(self) -> Kind {
        llvm!(core::LLVMGetValueKind(self.0))
    }

    pub(super) fn context(self) -> LLVMContextRef {
        llvm!(core::LLVMGetTypeContext(self.ty().0))
    }

    pub fn ty(self) -> Type {
        Type(llvm!(core::LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut len = 0;
        text(llvm!(core::LLVMGetValueName2(self.0, &mut len)), len)
    }

    /// The name as Rust writes it.
    pub fn path(self) -> String {
        format!("{:#}", rustc_demangle::demangle(&self.name()))
    }

    pub fn set_name(self, name: &str) {
        llvm!(core::LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn operand(self, index: u32) -> Value {
        Value(llvm!(core::LLVMGetOperand(self.0, index)))
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..llvm!(core::LLVMGetNumOperands(self.0)) as u32).map(move |index| self.operand(index))
    }

    pub fn users(self) -> impl Iterator<Item = Value> {
        let uses =
            list(llvm!(core::LLVMGetFirstUse(self.0)), |item| llvm!(core::LLVMGetNextUse(item)));
        uses.into_iter().map(|item| Value(llvm!(core::LLVMGetUser(item))))
    }

    pub fn replace_uses_with(self, other: Value) {
        llvm!(core::LLVMReplaceAllUsesWith(self.0, other.0));
    }

    /// Deletes a global or an instruction that nothing uses.
    pub fn erase(self) {
        match self.kind() {
            Kind::LLVMFunctionValueKind => llvm!(core::LLVMDeleteFunction(self.0)),
            Kind::LLVMGlobalVariableValueKind => llvm!(core::LLVMDeleteGlobal(self.0)),
            _ => llvm!(core::LLVMInstructionEraseFromParent(self.0)),
        }
    }

    pub fn is_function(self) -> bool {
        self.kind() == Kind::LLVMFunctionValueKind
    }

    pub fn is_variable(self) -> bool {
        self.kind() == Kind::LLVMGlobalVariableValueKind
    }

    pub fn is_constant(self) -> bool {
        llvm!(core::LLVMIsConstant(self.0)) != 0
    }

    pub fn is_assembly(self) -> bool {
        self.kind() == Kind::LLVMInlineAsmValueKind
    }

    pub fn set_alignment(self, bytes: u32) {
        llvm!(core::LLVMSetAlignment(self.0, bytes));
    }
}

/// Globals.
impl Value {
    pub fn is_declaration(self) -> bool {
        llvm!(core::LLVMIsDeclaration(self.0)) != 0
    }

    pub fn is_read_only(self) -> bool {
        llvm!(core::LLVMIsGlobalConstant(self.0)) != 0
    }

    /// A function's signature, or what a variable holds.
    pub fn content_type(self) -> Type {
        Type(llvm!(core::LLVMGlobalGetValueType(self.0)))
    }

    pub fn set_initializer(self, value: Value) {
        llvm!(core::LLVMSetInitializer(self.0, value.0));
    }

    pub fn is_local(self) -> bool {
        matches!(
            llvm!(core::LLVMGetLinkage(self.0)),
            Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage
        )
    }

    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(core::LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility));
        llvm!(core::LLVMSetLinkage(self.0, linkage));
    }

    pub fn parameter(self, index: u32) -> Value {
        Value(llvm!(core::LLVMGetParam(self.0, index)))
    }

    pub fn parameters(self) -> impl Iterator<Item = Value> {
        (0..llvm!(core::LLVMCountParams(self.0))).map(move |index| self.parameter(index))
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        let first = llvm!(core::LLVMGetFirstBasicBlock(self.0));
        list(first, |item| llvm!(core::LLVMGetNextBasicBlock(item))).into_iter().map(Block)
    }

    pub fn append_block(self) -> Block {
        Block(llvm!(core::LLVMAppendBasicBlockInContext(self.context(), self.0, c"".as_ptr())))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(Block::instructions)
    }

    /// The direct calls to this function.
    pub fn calls(self) -> Vec<Value> {
        self.users().filter(|user| user.callee() == Some(self)).collect()
    }
}

/// Attributes of a function or a call.
impl Value {
    pub fn add_attribute(self, name: &str) {
        let attribute =
            llvm!(core::LLVMCreateEnumAttribute(self.context(), attribute_kind(name), 0));
        if self.is_function() {
            llvm!(core::LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute));
        } else {
            llvm!(core::LLVMAddCallSiteAttribute(self.0, LLVMAttributeFunctionIndex, attribute));
        }
    }

    /// Whether this is a parameter that points to memory that nothing writes while its function runs.
    pub fn is_unchanging_parameter(self) -> bool {
        if llvm!(core::LLVMIsAArgument(self.0)).is_null() {
            return false;
        }
        let function = Value(llvm!(core::LLVMGetParamParent(self.0)));
        let has = |index, name| {
            !llvm!(core::LLVMGetEnumAttributeAtIndex(function.0, index, attribute_kind(name)))
                .is_null()
        };
        (1..)
            .zip(function.parameters())
            .any(|(index, it)| it == self && has(index, "noalias") && has(index, "readonly"))
    }

    /// Of a function only.
    pub fn has_attribute(self, name: &str) -> bool {
        !llvm!(core::LLVMGetEnumAttributeAtIndex(
            self.0,
            LLVMAttributeFunctionIndex,
            attribute_kind(name)
        ))
        .is_null()
    }

    pub fn remove_attribute(self, name: &str) {
        let (index, kind) = (LLVMAttributeFunctionIndex, attribute_kind(name));
        let (text, len) = (name.as_ptr().cast(), name.len() as u32);
        match (self.is_function(), kind) {
            (true, 0) => llvm!(core::LLVMRemoveStringAttributeAtIndex(self.0, index, text, len)),
            (true, _) => llvm!(core::LLVMRemoveEnumAttributeAtIndex(self.0, index, kind)),
            (false, 0) => llvm!(core::LLVMRemoveCallSiteStringAttribute(self.0, index, text, len)),
            (false, _) => llvm!(core::LLVMRemoveCallSiteEnumAttribute(self.0, index, kind)),
        }
    }
}

/// Zero for an attribute that is only a string.
fn attribute_kind(name: &str) -> u32 {
    llvm!(core::LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&super::take_message(llvm!(core::LLVMPrintValueToString(self.0))))
    }
}
