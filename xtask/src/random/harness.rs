//! What random kernels use, and the comparison of their launches on a GPU and on the CPU.

use std::process::ExitCode;

use fastrand::Rng;
use hip::prelude::*;
use hip::{Error, Launch, Platform};

const LAUNCHES_PER_KERNEL: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub flags: u8,
    pub weight: f64,
    pub count: i32,
}

impl Record {
    pub fn mixed(self, hash: u64) -> u64 {
        mix(mix(mix(hash, self.flags), self.weight), self.count)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Nothing,
    Byte(u8),
    Pair(i16, f32),
    Whole(Record),
}

impl Choice {
    pub fn mixed(self, hash: u64) -> u64 {
        match self {
            Self::Nothing => !hash,
            Self::Byte(byte) => mix(hash, byte),
            Self::Pair(first, second) => mix(mix(hash, first), second),
            Self::Whole(record) => record.mixed(hash),
        }
    }
}

/// A number's bits, which are the same for all NaNs.
pub trait Bits {
    fn bits(self) -> u64;
}

macro_rules! bits {
    ($($type:ty),+: |$it:ident| $bits:expr) => {$(
        impl Bits for $type {
            #[inline]
            fn bits(self) -> u64 {
                let $it = self;
                ($bits) as u64
            }
        }
    )+};
}
bits!(u8, i16, u32, i32, u64, i64, usize: |it| it);
bits!(f32, f64: |it| if it.is_nan() { 1 } else { it.to_bits() });

pub fn mix(hash: u64, value: impl Bits) -> u64 {
    hash.rotate_left(7).wrapping_add(value.bits())
}

#[derive(Clone, Copy, Debug)]
pub struct Scalars {
    /// Small enough to count loops.
    pub sizes: [usize; 2],
    pub a: usize,
    pub b: usize,
    pub record: Record,
    pub choice: Choice,
}

pub struct Kernel {
    pub seed: u64,
    pub is_flat: bool,
    pub shares: bool,
    pub max_threads: Option<usize>,
    pub call: for<'a> fn(&'a Slice<u32>, &'a Slice<f32>, Scalars, &'a mut Slice<u64>) -> Launch<'a>,
}

struct Case {
    x: Vec<u32>,
    y: Vec<f32>,
    scalars: Scalars,
    grid: (usize, usize),
    block: (usize, usize),
}

impl Case {
    fn new(kernel: &Kernel, rng: &mut Rng) -> Self {
        // One size of 2^31 or more makes a launch run the kernel's wide version.
        let ends: &[usize] = if rng.u8(..3) == 0 {
            &[1 << 31, 1 << 32, 1 << 63, 0]
        } else {
            &[20, 20, (1 << 31) - 20]
        };
        let [a, b] = [(); 2].map(|()| pick(rng, ends).wrapping_add_signed(rng.isize(-20..20)));
        let record = Record { flags: rng.u8(..), weight: rng.f64() * 9.0, count: rng.i32(..) };
        let pair = Choice::Pair(rng.i16(..), float(rng));
        let choices = [Choice::Nothing, Choice::Byte(record.flags), pair, Choice::Whole(record)];
        let sizes = [rng.usize(..24), rng.usize(..12)];
        let scalars = Scalars { sizes, a, b, record, choice: pick(rng, &choices) };

        let most = kernel.max_threads.unwrap_or(320);
        let (grid, block) = match rng.u8(..4) {
            0 => ((1, 1), (1, 1)),
            1 | 2 if !kernel.is_flat => {
                let width = pick(rng, &[3, 8, 16, 32]);
                ((rng.usize(1..3), rng.usize(1..3)), (width, rng.usize(1..10).min(most / width)))
            }
            _ => ((rng.usize(1..3), 1), (pick(rng, &[5, 32, 33, 64, 100, most]).min(most), 1)),
        };
        let len = pick(rng, &[32, 64, 300, 2000, 2000]) + rng.usize(..8);
        let x = (0..len).map(|_| rng.u32(..) >> pick(rng, &[0, 0, 1, 24])).collect();
        let y = (0..len + rng.usize(..3)).map(|_| float(rng)).collect();
        Self { x, y, scalars, grid, block }
    }

    fn threads(&self) -> usize {
        self.grid.0 * self.grid.1 * self.block.0 * self.block.1
    }

    fn run(&self, kernel: &Kernel, stream: &Stream) -> hip::Result<Vec<u64>> {
        let (x, y) = (stream.upload(&self.x)?, stream.upload(&self.y)?);
        let mut out = stream.zeros(self.threads())?;
        (kernel.call)(&x, &y, self.scalars, &mut out)
            .launch(stream, Shape::new(self.grid, self.block))?;
        out.to_vec()
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn float(rng: &mut Rng) -> f32 {
    match rng.u8(..16) {
        0 => pick(rng, &[0.0, -0.0, 0.5, f32::INFINITY, f32::NAN, f32::MAX, 1e-40]),
        1 => f32::from_bits(rng.u32(..)),
        _ => rng.f32() * 200.0 - 100.0,
    }
}

enum Agreement {
    SameBits,
    SamePanic,
    /// The panics need not be the same, as when different threads were reported.
    BothPanic,
}

fn agreement(kernel: &Kernel, case: &Case, streams: &[Stream; 2]) -> Result<Agreement, String> {
    match streams.each_ref().map(|stream| case.run(kernel, stream)) {
        [Ok(gpu), Ok(cpu)] => match gpu.iter().zip(&cpu).position(|(gpu, cpu)| gpu != cpu) {
            Some(id) => Err(format!("thread {id}: GPU {:#x}, CPU {:#x}", gpu[id], cpu[id])),
            None => Ok(Agreement::SameBits),
        },
        [Err(Error::Panic(gpu)), Err(Error::Panic(cpu))] => {
            // A thread that panics leaves its shared slot unwritten, and another may then read anything.
            let is_decided = (gpu.block, gpu.thread) == (cpu.block, cpu.thread)
                && (!kernel.shares || case.threads() == 1);
            if !is_decided {
                Ok(Agreement::BothPanic)
            } else if (&gpu.message, gpu.line) == (&cpu.message, cpu.line) {
                Ok(Agreement::SamePanic)
            } else {
                Err(format!("GPU: {gpu}\n  CPU: {cpu}"))
            }
        }
        results => {
            let [gpu, cpu] =
                results.map(|it| it.map_or_else(|it| it.to_string(), |_| "ran".into()));
            Err(format!("GPU: {gpu}\n  CPU: {cpu}"))
        }
    }
}

/// Prints the seed of each kernel that differs, and fails if there is one.
pub fn compare(kernels: &[Kernel]) -> hip::Result<ExitCode> {
    let gpu = Device::best()?;
    if gpu.platform() == Platform::Cpu {
        println!("skipped: no GPU to compare {} kernels on", kernels.len());
        return Ok(ExitCode::SUCCESS);
    }
    let streams = [gpu.stream()?, Device::cpu().stream()?];
    let (mut counts, mut differing) = ([0; 3], 0);
    for kernel in kernels {
        let mut rng = Rng::with_seed(!kernel.seed);
        for _ in 0..LAUNCHES_PER_KERNEL {
            let case = Case::new(kernel, &mut rng);
            match agreement(kernel, &case, &streams) {
                Ok(agreement) => counts[agreement as usize] += 1,
                Err(difference) => {
                    let Case { x, scalars, grid, block, .. } = case;
                    println!("seed {} differs\n  {difference}", kernel.seed);
                    println!("  grid {grid:?}, block {block:?}, {} elements, {scalars:?}", x.len());
                    differing += 1;
                    break;
                }
            }
        }
    }
    let [same_bits, same_panic, both_panic] = counts;
    println!(
        "{differing} of {} kernels differ on {}; launches: {same_bits} with the same bits, \
         {same_panic} with the same panic, {both_panic} with some panic on both sides",
        kernels.len(),
        gpu.name()
    );
    Ok(if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
