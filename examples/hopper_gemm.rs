//! `C = A * Bᵀ` from `bf16` to `f32`, written for Hopper alone.
//!
//! One warpgroup copies tiles into a ring of stages in shared memory, while two others multiply them.

use hip::bf16;
use hip::hopper::wgmma::{self, Accumulator, Descriptor};
use hip::hopper::{self, Mbarrier, Swizzled, TensorMap, WARPGROUP};
use hip::prelude::*;

/// A block makes `M` rows and `N` columns of C, from `K` columns of A and B at a time.
const M: usize = 128;
const N: usize = 256;
const K: usize = 64;
const STAGES: usize = 4;
const CONSUMERS: usize = M / wgmma::M;
const THREADS: usize = (1 + CONSUMERS) * WARPGROUP;

/// A stage holds the rows of A and then those of B, in groups of eight.
type Stage = [Swizzled<bf16>; (M + N) / 8];
type Tile = [Slot<Swizzled<bf16>>];

/// The stages, each with a barrier for either direction. Step `i` uses stage `i % STAGES`.
struct Ring {
    stages: &'static [Slot<Stage>],
    filled: &'static [Mbarrier; STAGES],
    emptied: &'static [Mbarrier; STAGES],
}

impl Ring {
    fn new() -> Self {
        let stages = &shared!([Stage])[..STAGES];
        // SAFETY: the barriers have this memory to themselves. In each phase the producer arrives once at
        // `filled`, and each consumer once at `emptied`.
        unsafe {
            let filled = Mbarrier::init(shared!([u64; STAGES]), 1);
            Self { stages, filled, emptied: Mbarrier::init(shared!([u64; STAGES]), CONSUMERS) }
        }
    }

    /// The tiles of A and of B.
    fn tiles(&self, step: usize) -> (&Tile, &Tile) {
        self.stages[step % STAGES].split_at(M / 8)
    }

    /// Waits until a step's stage is free, and returns the barrier at which its copies land.
    fn reserve(&self, step: usize) -> &Mbarrier {
        if step >= STAGES {
            self.emptied[step % STAGES].wait(step / STAGES - 1);
        }
        self.filled[step % STAGES].arrive_expecting(size_of::<Stage>());
        &self.filled[step % STAGES]
    }

    fn wait_for(&self, step: usize) {
        self.filled[step % STAGES].wait(step / STAGES);
    }

    fn release(&self, step: usize) {
        if block::rank().is_multiple_of(WARPGROUP) {
            self.emptied[step % STAGES].arrive();
        }
    }
}

/// # Safety
/// The maps must describe `_a` and `_b`, and a block must have `THREADS` threads.
#[hip::kernel(arch = "sm_90a", max_threads = THREADS, min_blocks = 1)]
unsafe fn gemm(
    _a: &[bf16],
    _b: &[bf16],
    maps: (TensorMap<bf16, { M / 8 }>, TensorMap<bf16, { N / 8 }>),
    c: Scatter<[f32; 2]>,
    (m, n, k): (usize, usize, usize),
) {
    let ring = Ring::new();
    let (top, left) = (block_idx().y * M, block_idx().x * N);
    let steps = k.div_ceil(K);

    let Some(consumer) = hopper::warpgroup().checked_sub(1) else {
        // SAFETY: each thread starts with 168 registers, and the block ends with as many in all.
        unsafe { hopper::release_registers::<40>() };
        if block::rank() == 0 {
            for step in 0..steps {
                let (landed, (a, b)) = (ring.reserve(step), ring.tiles(step));
                // SAFETY: the stage is free, and the consumers wait for every step.
                unsafe {
                    maps.0.load((top, step * K), a, landed);
                    maps.1.load((left, step * K), b, landed);
                }
            }
        }
        return;
    };
    // SAFETY: the producer releases these.
    unsafe { hopper::acquire_registers::<232>() };

    let mut sum = Accumulator::<N>::zero();
    for step in 0..steps {
        let (a, b) = ring.tiles(step);
        let a = &a[consumer % CONSUMERS * wgmma::M / 8..];
        ring.wait_for(step);
        sum.fence();
        for part in 0..K / wgmma::K {
            // SAFETY: the stage is filled, and is released only after a wait for this batch.
            unsafe {
                sum.multiply(Descriptor::k_major(a, part), Descriptor::k_major(b, part), true)
            };
        }
        wgmma::commit();
        // One batch stays in flight, so that the tensor cores never idle.
        sum.wait::<1>();
        if step > 0 {
            ring.release(step - 1);
        }
    }
    sum.wait::<0>();

    sum.for_each_pair(|row, column, pair| {
        let (row, column) = (top + consumer * wgmma::M + row, left + column);
        if row < m && column < n {
            c[row * (n / 2) + column / 2].set(pair);
        }
    });
}

/// Checks one product, whose `n` must be even, and returns its TFLOP/s.
fn run(stream: &Stream, size @ (m, n, k): (usize, usize, usize)) -> hip::Result<f64> {
    const REPEATS: usize = 20;
    let mut random = fastrand::Rng::with_seed(1);
    let mut matrix = |len| (0..len).map(|_| bf16::from_f32(random.f32() - 0.5)).collect::<Vec<_>>();
    let (host_a, host_b) = (matrix(m * k), matrix(n * k));
    let (a, b, mut c) =
        (stream.upload(&host_a)?, stream.upload(&host_b)?, stream.zeros(m * n / 2)?);

    let device = stream.device();
    let maps = (device.tensor_map(&a, (m, k), k)?, device.tensor_map(&b, (n, k), k)?);
    let shape = Shape::new((n.div_ceil(N), m.div_ceil(M)), THREADS).with_shared::<Stage>(STAGES);
    // SAFETY: these are the maps' buffers, and the blocks have that size.
    let mut launch = || unsafe { gemm(&a, &b, maps, &mut c, size) }.launch(stream, shape);
    launch()?;
    let start = stream.record()?;
    (0..REPEATS).try_for_each(|_| launch())?;
    let seconds = stream.record()?.elapsed_since(&start)?.as_secs_f64();

    // Every element of a small product, and a sample of a large one.
    let c = c.to_vec()?.into_flattened();
    for i in (0..m * n).step_by((m * n / 200_000) | 1) {
        let pairs = host_a[i / n * k..][..k].iter().zip(&host_b[i % n * k..]);
        let terms = pairs.map(|(a, b)| a.to_f64() * b.to_f64());
        let (exact, scale) = terms.fold((0.0, 0.0), |(sum, scale), x| (sum + x, scale + x.abs()));
        assert!((f64::from(c[i]) - exact).abs() <= 1e-5 * scale, "c[{i}] is {}, not {exact}", c[i]);
    }
    Ok((2 * m * n * k * REPEATS) as f64 / seconds / 1e12)
}

fn main() -> hip::Result<()> {
    let device = Device::best()?;
    if !device.runs("sm_90a") {
        println!("skipped: {device} is not a Hopper GPU");
        return Ok(());
    }
    let stream = device.stream()?;
    for size in [(300, 522, 1000), (4096, 4096, 4096), (8192, 8192, 8192)] {
        println!("{size:?}: right, at {:.0} TFLOP/s on {}", run(&stream, size)?, device.name());
    }
    Ok(())
}
