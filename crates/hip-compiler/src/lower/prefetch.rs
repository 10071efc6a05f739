//! Has each thread of a large launch ask NVIDIA's L2 cache for what a later block will load.
//!
//! With one element for each thread, too few loads are in flight to keep the memory busy. A buffer's length
//! is known here, so the request can stay within it.

use super::access::{Access, Buffer};
use super::flow::Order;
use super::polynomial::Expander;
use super::ranges::{self, Assumptions};
use super::{entry, unroll};
use crate::llvm::{Builder, Module, Opcode, Value};

/// The distance, which a kernel's buffers share. It is more than the blocks that run at once will load.
const AHEAD_BYTES: u64 = 4 << 20;

/// A launch that moves less often finds its data in the cache.
const FEWEST_BYTES: u64 = 32 << 20;

/// A kernel cannot ask for the size of the cache. With this many multiprocessors it is 40 MiB or more.
const FEWEST_MULTIPROCESSORS: u64 = 100;

/// Of `hip_device::abi::Header::threads`.
const THREADS_OFFSET: u64 = 24;

/// The first load of each buffer that the launch reads from end to end.
///
/// A kernel with a loop or a barrier has other work to do meanwhile, and would only lose by more instructions.
pub fn sweeps(
    module: &Module,
    kernel: Value,
    buffers: &[Buffer],
    narrow: &Assumptions,
) -> Vec<Access> {
    let (order, mut expander, mut sweeps) =
        (Order::of(kernel), Expander::default(), Vec::<Access>::new());
    if !order.loops().is_empty() || kernel.instructions().any(unroll::is_barrier) {
        return sweeps;
    }
    for access in order.blocks.iter().flat_map(|&block| Access::all_in(block, module, buffers)) {
        if access.instruction.opcode() == Some(Opcode::LLVMLoad)
            && !sweeps.iter().any(|it| it.buffer == access.buffer)
            && is_sweep(&access, &mut expander, narrow.block[0])
        {
            sweeps.push(access);
        }
    }
    sweeps
}

/// Whether neighbouring threads load neighbouring elements, and the next block along x goes on from there.
fn is_sweep(access: &Access, expander: &mut Expander, widest_block: u64) -> bool {
    let index = access.index(expander);
    let terms = expander.terms(&index);
    let register = |factor: &Value| {
        Some(factor.callee()?.name().strip_prefix("llvm.nvvm.read.ptx.sreg.")?.to_owned())
    };
    let coefficient = |wanted: &[&str]| {
        let is_wanted = |factors: &[Value]| {
            factors.len() == wanted.len()
                && wanted
                    .iter()
                    .all(|&name| factors.iter().filter_map(register).any(|it| it == name))
        };
        terms.iter().find(|(factors, _)| is_wanted(factors)).map_or(0, |&(_, it)| it as u64)
    };
    let mut factors = terms.iter().flat_map(|(factors, _)| factors);
    access.parts.len() == 1
        && access.stride == access.buffer.element_bytes
        && factors.all(|&factor| register(&factor).is_some() || ranges::is_argument(factor))
        && coefficient(&["tid.x"]) == 1
        && (coefficient(&["ctaid.x", "ntid.x"]) == 1
            || (1..=widest_block).contains(&coefficient(&["ctaid.x"])))
}

/// The requests end the block of their loads. That is usually the end of the kernel, where a small launch
/// skips them in two instructions.
pub fn insert(module: &Module, kernel: Value, buffers: &[Buffer], sweeps: &[Access]) {
    let half = module.context.int(32);
    for together in sweeps.chunk_by(|a, b| a.instruction.block() == b.instruction.block()) {
        let bytes = AHEAD_BYTES / sweeps.len() as u64;
        let fewest_threads = FEWEST_BYTES / buffers.iter().map(|it| it.element_bytes).sum::<u64>();
        let builder = Builder::before(together[0].instruction.block().terminator());
        // Only the low half is read: a launch of 2^32 threads or more may go without.
        let mut inputs = vec![builder.load(half, entry::header(kernel), THREADS_OFFSET)];
        let mut text = format!(
            "{{ .reg .pred p; .reg .b32 n;
             setp.lt.u32 p, $0, {fewest_threads}; @p bra.uni done;
             mov.u32 n, %nsmid; setp.lt.u32 p, n, {FEWEST_MULTIPROCESSORS}; @p bra.uni done;\n"
        );
        for access @ &Access { buffer, stride, offset, .. } in together {
            let [pointer, index, len] = [0, 1, 2].map(|it| inputs.len() + it);
            let ahead = (bytes + offset.max(0) as u64).div_ceil(stride);
            text += &format!(
                "sub.s32 n, ${len}, {ahead}; setp.lt.s32 p, ${index}, n; @p prefetch.global.L2 [${pointer}+{bytes}];\n"
            );
            let len = builder.load(half, entry::arguments(kernel), buffer.len_offset);
            inputs.extend([access.pointer(), builder.resize(access.parts[0], half), len]);
        }
        let constraints = format!("r{}", ",l,r,r".repeat(together.len()));
        builder.assembly(&(text + "done: }"), &constraints, module.context.void(), &inputs);
    }
}
