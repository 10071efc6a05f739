//! The steps of one kind of call: an engine's transform, and whatever must go before and after it.

use hip::{Result, Stream};

use super::Input;
use crate::engines::{Backend, Places, Prepared};
use crate::passes::{Move, edges, make_hermitian};
use crate::problem::{Problem, Side};

/// What the steps depend on, beside the problem.
#[derive(Clone, Copy)]
pub struct Call {
    pub input: Input,
    pub is_in_place: bool,
    /// Whether real signals start between two complex values. The vendors read them in pairs.
    pub is_offset: bool,
}

pub struct Steps {
    /// What is left to the engine.
    pub problem: Problem,
    before: Option<Move>,
    edges: Option<Side>,
    after: Option<Move>,
    /// Where in the workspace the engine's input and output are, unless they are the caller's.
    stages: [Option<usize>; 2],
    /// Where the engine's own part of the workspace starts.
    pub staged_bytes: usize,
}

impl Steps {
    pub fn new(
        backend: &dyn Backend,
        mut problem: Problem,
        call: Call,
        is_hermitian: bool,
    ) -> Self {
        let mut is_staged =
            problem.sides().map(|side| !backend.takes(&side) || (side.is_real && call.is_offset));
        if !call.is_in_place {
            is_staged[0] |= call.input == Input::Keep && backend.destroys(&problem);
        } else if is_staged == [false; 2] {
            let in_place = problem.in_place().filter(|problem| backend.works_in_place(problem));
            (is_staged[0], problem) = (in_place.is_none(), in_place.unwrap_or(problem));
        }
        is_staged[1] |= !problem.is_in_place && backend.spills(&problem);

        let ([from, to], mut staged_bytes) = (problem.sides(), 0);
        let mut stage = |side: Side, is_staged: bool| {
            if !is_staged {
                return (side, None);
            }
            let offset = staged_bytes;
            staged_bytes += side.packed().bytes().next_multiple_of(256);
            (side.packed(), Some(offset))
        };
        let ((input, input_stage), (output, output_stage)) =
            (stage(from, is_staged[0]), stage(to, is_staged[1]));
        problem = problem.with_grids([input.grid, output.grid]);

        // A scale that the engine lacks rides on a copy, or else takes a pass over a complex array.
        let scale = if backend.scales() { 1.0 } else { std::mem::replace(&mut problem.scale, 1.0) };
        let is_early = is_staged[0] || (!is_staged[1] && problem.is_real_inverse());
        let [early, late] = if is_early { [scale, 1.0] } else { [1.0, scale] };
        Self {
            problem,
            before: (is_staged[0] || early != 1.0).then(|| Move::new(from, input.grid, early)),
            edges: (problem.is_real_inverse() && !is_hermitian).then(|| edges(&problem)),
            after: (is_staged[1] || late != 1.0).then(|| Move::new(output, to.grid, late)),
            stages: [input_stage, output_stage],
            staged_bytes,
        }
    }

    /// # Safety
    /// The places must suit the call, and be valid until the work is over. The engine must serve the problem.
    #[inline]
    pub unsafe fn queue(
        &self,
        stream: &Stream,
        engine: &mut dyn Prepared,
        places: Places,
    ) -> Result<()> {
        let at = |offset| places.work.wrapping_add(offset);
        let (from, to) =
            (self.stages[0].map_or(places.from, at), self.stages[1].map_or(places.to, at));
        // SAFETY: the caller's duty. Where a step writes to the input, the engine could too.
        unsafe {
            if let Some(before) = &self.before {
                before.queue(stream, places.from, from)?;
            }
            if let Some(edges) = self.edges {
                make_hermitian(stream, edges, from)?;
            }
            engine.queue(
                stream,
                &self.problem,
                Places { from, to, work: at(self.staged_bytes) },
            )?;
            self.after.as_ref().map_or(Ok(()), |after| after.queue(stream, to, places.to))
        }
    }
}
