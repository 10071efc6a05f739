use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::null_mut;

use anyhow::{Result, anyhow, bail, ensure};
use llvm_sys::prelude::*;
use llvm_sys::{LLVMDiagnosticSeverity, analysis::LLVMVerifierFailureAction};

use super::{Type, Value, c_string, list, take_buffer, take_message};

/// Owns types and constants. One thread uses it at a time.
pub struct Context {
    pub(super) raw: LLVMContextRef,
    errors: Box<RefCell<Vec<String>>>,
}

impl Context {
    pub fn new() -> Self {
        // Without a handler, LLVM prints an error and exits.
        extern "C" fn collect(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
            if llvm!(core::LLVMGetDiagInfoSeverity(info)) == LLVMDiagnosticSeverity::LLVMDSError {
                // SAFETY: the list lives as long as the context.
                let errors = unsafe { &*errors.cast::<RefCell<Vec<String>>>() };
                errors
                    .borrow_mut()
                    .push(take_message(llvm!(core::LLVMGetDiagInfoDescription(info))));
            }
        }
        let context = Self { raw: llvm!(core::LLVMContextCreate()), errors: Box::default() };
        let errors = (&raw const *context.errors).cast_mut().cast();
        llvm!(core::LLVMContextSetDiagnosticHandler(context.raw, Some(collect), errors));
        context
    }

    /// Fails with what LLVM has reported since the last call.
    pub(super) fn check(&self) -> Result<()> {
        let errors = self.errors.take();
        ensure!(errors.is_empty(), "{}", errors.join("\n"));
        Ok(())
    }

    /// Reads bitcode or textual IR.
    pub fn parse(&self, source: &[u8]) -> Result<Module<'_>> {
        let (mut raw, mut message) = (null_mut(), null_mut());
        let source = buffer(source);
        let failed =
            llvm!(ir_reader::LLVMParseIRInContext2(self.raw, source, &mut raw, &mut message)) != 0;
        llvm!(core::LLVMDisposeMemoryBuffer(source));
        if failed {
            bail!(take_message(message));
        }
        Ok(Module { raw, context: self })
    }

    /// Reads the names in some bitcode. A function's body is read only if linking needs it.
    pub fn parse_lazily(&self, bitcode: &[u8]) -> Result<Module<'_>> {
        let mut raw = null_mut();
        llvm!(bit_reader::LLVMGetBitcodeModuleInContext2(self.raw, buffer(bitcode), &mut raw));
        self.check().map(|()| Module { raw, context: self })
    }

    pub fn int(&self, bits: u32) -> Type {
        Type(llvm!(core::LLVMIntTypeInContext(self.raw, bits)))
    }

    pub fn pointer(&self) -> Type {
        Type(llvm!(core::LLVMPointerTypeInContext(self.raw, 0)))
    }

    pub fn void(&self) -> Type {
        Type(llvm!(core::LLVMVoidTypeInContext(self.raw)))
    }
}

fn buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    llvm!(core::LLVMCreateMemoryBufferWithMemoryRangeCopy(
        bytes.as_ptr().cast(),
        bytes.len(),
        c"".as_ptr()
    ))
}

impl Drop for Context {
    fn drop(&mut self) {
        llvm!(core::LLVMContextDispose(self.raw));
    }
}

/// Functions and global variables.
pub struct Module<'c> {
    pub(super) raw: LLVMModuleRef,
    pub context: &'c Context,
}

impl Module<'_> {
    pub fn functions(&self) -> impl Iterator<Item = Value> + use<> {
        let first = llvm!(core::LLVMGetFirstFunction(self.raw));
        list(first, |item| llvm!(core::LLVMGetNextFunction(item))).into_iter().map(Value)
    }

    pub fn variables(&self) -> impl Iterator<Item = Value> + use<> {
        let first = llvm!(core::LLVMGetFirstGlobal(self.raw));
        list(first, |item| llvm!(core::LLVMGetNextGlobal(item))).into_iter().map(Value)
    }

    /// Functions, then variables.
    pub fn globals(&self) -> impl Iterator<Item = Value> + use<> {
        self.functions().chain(self.variables())
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> + use<> {
        self.functions().flat_map(Value::instructions)
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        Value::new(llvm!(core::LLVMGetNamedFunction(self.raw, c_string(name).as_ptr())))
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        Value::new(llvm!(core::LLVMGetNamedGlobal(self.raw, c_string(name).as_ptr())))
    }

    /// Every call to the function of this name, if there is one.
    pub fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    /// The function of this name, declared if it is new.
    pub fn declare(&self, name: &str, signature: Type) -> Value {
        let add =
            || Value(llvm!(core::LLVMAddFunction(self.raw, c_string(name).as_ptr(), signature.0)));
        self.function(name).unwrap_or_else(add)
    }

    /// Declares a variable. LLVM numbers a name that is taken.
    pub fn add_variable(&self, name: &str, content: Type, address_space: u32) -> Value {
        Value(llvm!(core::LLVMAddGlobalInAddressSpace(
            self.raw,
            content.0,
            c_string(name).as_ptr(),
            address_space
        )))
    }

    /// Replaces a global with a declaration of the same name.
    pub fn undefine(&self, global: Value) {
        let name = global.name();
        global.set_name("");
        let declaration = if global.is_function() {
            self.declare(&name, global.content_type())
        } else {
            self.add_variable(&name, global.content_type(), global.ty().address_space())
        };
        global.replace_uses_with(declaration);
        global.erase();
    }

    pub fn link(&self, other: Module) -> Result<()> {
        llvm!(linker::LLVMLinkModules2(self.raw, std::mem::ManuallyDrop::new(other).raw));
        self.context.check()
    }

    /// Adds functions written in LLVM's language.
    pub fn link_text(&self, text: &str) -> Result<()> {
        let other = self.context.parse(text.as_bytes())?;
        llvm!(core::LLVMSetTarget(other.raw, llvm!(core::LLVMGetTarget(self.raw))));
        llvm!(core::LLVMSetDataLayout(other.raw, llvm!(core::LLVMGetDataLayoutStr(self.raw))));
        self.link(other)
    }

    /// The bytes from one element of an array of this type to the next.
    pub fn size_of(&self, of: Type) -> u64 {
        let layout = llvm!(target::LLVMGetModuleDataLayout(self.raw));
        llvm!(target::LLVMABISizeOfType(layout, of.0))
    }

    pub fn strip_debug_info(&self) {
        llvm!(debuginfo::LLVMStripModuleDebugInfo(self.raw));
    }

    /// Drops the module's own assembly, which is the host's.
    pub fn clear_assembly(&self) {
        llvm!(core::LLVMSetModuleInlineAsm2(self.raw, c"".as_ptr(), 0));
    }

    pub fn verify(&self) -> Result<()> {
        let mut message = null_mut();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let broken = llvm!(analysis::LLVMVerifyModule(self.raw, action, &mut message)) != 0;
        let message = take_message(message);
        if broken { Err(anyhow!(message)) } else { Ok(()) }
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        take_buffer(llvm!(bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.raw)))
    }

    pub fn to_text(&self) -> String {
        take_message(llvm!(core::LLVMPrintModuleToString(self.raw)))
    }
}

impl Clone for Module<'_> {
    fn clone(&self) -> Self {
        Self { raw: llvm!(core::LLVMCloneModule(self.raw)), context: self.context }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        llvm!(core::LLVMDisposeModule(self.raw));
    }
}
