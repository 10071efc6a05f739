//! Makes an engine of transforms of contiguous rows, by taking one axis at a time.

use hip::library::ensure;
use hip::{DevicePtr, Result, Stream};

use super::{Backend, Places, Prepared};
use crate::Real;
use crate::grid::Grid;
use crate::own::{Job, Signals};
use crate::passes::Move;
use crate::problem::{Problem, Side};

/// A plan for a batch in one dimension. The job must be that of its problem, and valid until the work is over.
pub trait Rows<T>: Send {
    /// # Safety
    /// As above.
    unsafe fn queue(&self, stream: &Stream, job: Job<T>) -> Result<()>;
}

pub type PrepareRows<T> = fn(&Stream, &Problem) -> Result<Box<dyn Rows<T>>>;

pub struct ByAxes<T>(pub PrepareRows<T>);

/// Whether it has one dimension, with a stride of 1.
pub fn are_rows(grid: &Grid) -> bool {
    grid.axes().len() == 1 && grid.strides[3] == 1
}

/// The rows of a grid that the engine takes.
fn rows(grid: Grid) -> Grid {
    if are_rows(&grid) {
        grid
    } else {
        Grid::packed([grid.len() / grid.shape[3], 1, 1, grid.shape[3]])
    }
}

impl<T: Real> Backend for ByAxes<T> {
    fn takes(&self, Side { grid, .. }: &Side) -> bool {
        are_rows(grid) || grid.is_packed()
    }

    fn works_in_place(&self, problem: &Problem) -> bool {
        !problem.is_real
    }

    fn prepare(&'static self, stream: &Stream, problem: &Problem) -> Result<Box<dyn Prepared>> {
        let (longest, limit) =
            (problem.signals.shape[1..].iter().fold(0, |a, &b| b.max(a)), u32::MAX);
        ensure!(
            longest <= limit as usize,
            "shape",
            "it has {longest}, but this engine takes at most {limit}"
        );
        let pass = |problem: Problem| Ok(Pass { rows: self.0(stream, &problem)?, problem });
        let last = pass(Problem {
            signals: rows(problem.signals),
            spectra: rows(problem.spectra),
            ..*problem
        })?;
        let other = |axis| {
            let side =
                Side { grid: problem.spectra.along(axis), is_real: false, number: problem.number };
            let (packed, rows) = (side.packed(), rows(side.packed().grid));
            let pass = pass(Problem {
                is_real: false,
                signals: rows,
                spectra: rows,
                scale: 1.0,
                ..*problem
            })?;
            Ok((Move::new(side, packed.grid, 1.0), pass, Move::new(packed, side.grid, 1.0)))
        };
        let others = (1..3).filter(|&axis| problem.spectra.shape[axis] > 1).map(other);
        let others = others.collect::<Result<Vec<_>>>()?;
        let work_bytes = others.first().map_or(0, |(_, pass, _)| pass.problem.sides()[0].bytes());
        Ok(Box::new(Passes { last, others, work_bytes }))
    }
}

struct Pass<T> {
    rows: Box<dyn Rows<T>>,
    problem: Problem,
}

impl<T: Real> Pass<T> {
    /// # Safety
    /// The arrays must be those of the problem, and valid until the work is over.
    unsafe fn queue(&self, stream: &Stream, from: *mut u8, to: *mut u8) -> Result<()> {
        let signals = |start: *mut u8, Side { grid, is_real, .. }| Signals {
            start: DevicePtr::new(start.cast()),
            is_real,
            len: grid.shape[3] as u32,
            distance: grid.strides[0] as u64,
        };
        let [input, output] = self.problem.sides();
        let job = Job {
            from: signals(from, input),
            to: signals(to, output),
            count: input.grid.shape[0] as u64,
        };
        // SAFETY: the caller's duty.
        unsafe { self.rows.queue(stream, job) }
    }
}

struct Passes<T> {
    last: Pass<T>,
    /// Each other axis is moved to the rows of the workspace, transformed there, and moved back.
    others: Vec<(Move, Pass<T>, Move)>,
    work_bytes: usize,
}

impl<T: Real> Prepared for Passes<T> {
    fn work_bytes(&self) -> usize {
        self.work_bytes
    }

    unsafe fn queue(&mut self, stream: &Stream, problem: &Problem, places: Places) -> Result<()> {
        let Places { from, to, work } = places;
        // SAFETY: the caller's duty. The array is complex and packed, and the workspace is as large.
        let others = |array| unsafe {
            self.others.iter().try_for_each(|(gather, pass, scatter)| {
                gather.queue(stream, array, work)?;
                pass.queue(stream, work, work)?;
                scatter.queue(stream, work, array)
            })
        };
        // SAFETY: the caller's duty.
        let last = || unsafe { self.last.queue(stream, from, to) };
        if problem.is_real_inverse() {
            others(from).and_then(|()| last())
        } else {
            last().and_then(|()| others(to))
        }
    }
}
