use std::ptr::null_mut;

use anyhow::{Result, bail};
use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMRelocMode, LLVMTargetMachineRef,
};

use super::{Module, c_string, take_buffer, take_message};

/// Optimises and emits code for one processor.
pub struct Machine(LLVMTargetMachineRef);

impl Machine {
    pub fn new(triple: &str, processor: &str, features: &str) -> Result<Self> {
        let (triple, mut target, mut message) = (c_string(triple), null_mut(), null_mut());
        if llvm!(target_machine::LLVMGetTargetFromTriple(
            triple.as_ptr(),
            &mut target,
            &mut message
        )) != 0
        {
            bail!(take_message(message));
        }
        Ok(Self(llvm!(target_machine::LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            c_string(processor).as_ptr(),
            c_string(features).as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        ))))
    }

    /// Gives a module this machine's sizes of pointers, which differ from rustc's only for address spaces
    /// that Rust cannot name.
    pub fn adopt(&self, module: &Module) {
        let layout = llvm!(target_machine::LLVMCreateTargetDataLayout(self.0));
        llvm!(target::LLVMSetModuleDataLayout(module.raw, layout));
        llvm!(target::LLVMDisposeTargetData(layout));
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub fn run(&self, module: &Module, passes: &str) -> Result<()> {
        run(module, passes, self.0)
    }

    /// Runs a pipeline that knows nothing of the processor.
    pub fn run_generic(module: &Module, passes: &str) -> Result<()> {
        run(module, passes, null_mut())
    }

    pub fn assembly(&self, module: &Module) -> Result<Vec<u8>> {
        self.emit(module, LLVMCodeGenFileType::LLVMAssemblyFile)
    }

    pub fn object(&self, module: &Module) -> Result<Vec<u8>> {
        self.emit(module, LLVMCodeGenFileType::LLVMObjectFile)
    }

    fn emit(&self, module: &Module, kind: LLVMCodeGenFileType) -> Result<Vec<u8>> {
        let (mut message, mut buffer) = (null_mut(), null_mut());
        if llvm!(target_machine::LLVMTargetMachineEmitToMemoryBuffer(
            self.0,
            module.raw,
            kind,
            &mut message,
            &mut buffer
        )) != 0
        {
            bail!(take_message(message));
        }
        module.context.check().map(|()| take_buffer(buffer))
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        llvm!(target_machine::LLVMDisposeTargetMachine(self.0));
    }
}

fn run(module: &Module, passes: &str, machine: LLVMTargetMachineRef) -> Result<()> {
    let options = llvm!(pass_builder::LLVMCreatePassBuilderOptions());
    let error =
        llvm!(pass_builder::LLVMRunPasses(module.raw, c_string(passes).as_ptr(), machine, options));
    llvm!(pass_builder::LLVMDisposePassBuilderOptions(options));
    assert!(error.is_null(), "this toolchain's LLVM does not know the passes `{passes}`");
    module.context.check()
}
