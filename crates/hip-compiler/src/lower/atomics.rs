//! LLVM drops the ordering of a read-modify-write on NVIDIA, so fences have to carry it.

use crate::arch::{Arch, Vendor};
use crate::llvm::{Builder, Module, Opcode, Ordering};

pub fn keep_orderings(module: &Module, arch: Arch) {
    use Ordering::*;
    if arch.vendor() != Vendor::Nvidia {
        return;
    }
    for update in module
        .instructions()
        .filter(|instruction| instruction.opcode() == Some(Opcode::LLVMAtomicRMW))
    {
        let ordering = update.ordering();
        if !matches!(ordering, LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingAcquire) {
            Builder::before(update).fence(ordering);
        }
        if !matches!(ordering, LLVMAtomicOrderingMonotonic | LLVMAtomicOrderingRelease) {
            Builder::before(update.next().expect("a block ends with a terminator"))
                .fence(LLVMAtomicOrderingAcquireRelease);
        }
        update.set_ordering(LLVMAtomicOrderingMonotonic);
    }
}
