//! Work that is recorded once and replayed many times.

mod capture;
mod footprint;
mod spares;

use std::fmt;
use std::sync::Arc;

pub(crate) use capture::Capture;
use footprint::Footprint;
pub(crate) use spares::Spares;

use crate::order::{Outcome, Recorded, Stamp, Ticket};
use crate::{Device, Error, Result, Stream, trace, traced};

/// One operation of a graph on the CPU.
type Step = Box<dyn Fn(Ticket) -> Result<Outcome> + Send + Sync>;

/// Launches, copies and fills, made by [`Stream::capture`]. A replay costs the host about one launch.
///
/// It keeps its buffers alive but does not borrow them, so the program can write new input between
/// replays, and read the results. Each replay is ordered against those uses as a launch is.
pub struct Graph {
    device: Device,
    footprint: Footprint,
    work: Work,
}

enum Work {
    Cpu(Vec<Step>),
    /// With the last replay, which the next must follow, since they share their reports.
    Gpu(Arc<Recorded>, Option<Stamp>),
}

impl Stream {
    /// Records, and does not run, what `work` queues on the stream that it is given.
    ///
    /// Arguments and shapes are recorded by value. A buffer that `work` allocates is made once, and each
    /// replay makes its contents zero or unspecified again. Calls that take no stream, such as `to_vec`,
    /// are not recorded: they run at once.
    ///
    /// # Errors
    /// That of `work`. There, a call that would wait for the device, use an event, copy ordinary host
    /// memory, replay a graph or print on a GPU is an [`Error::Capture`].
    pub fn capture(&self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        let _call = traced!("Stream::capture", stream = self);
        self.refuse_in_capture("hold another capture")?;
        let capturing = self.capturing(Capture::begin(self.device())?);
        work(&capturing)?;
        capturing.capture_in_progress().expect("it is capturing").finish()
    }
}

impl Graph {
    /// Queues the recorded work on a stream of the same device, behind the previous replay.
    ///
    /// A panic comes back as that of a launch does. Everything that the graph writes then carries it, and
    /// replays that were in flight together fail together.
    ///
    /// # Errors
    /// [`Error::InUse`] if it conflicts with a [view](crate::HostView) of one of its buffers, or with a call
    /// on another thread that uses one from the host. On the CPU every call does, and whichever of the
    /// two comes second gets the error.
    pub fn launch(&mut self, stream: &Stream) -> Result<()> {
        traced!("Graph::launch", graph = self, stream).run(|| {
            stream.refuse_in_capture("replay another graph")?;
            let (device, lane, spans) = (&self.device, stream.lane(), self.footprint.spans());
            if stream.device() != device {
                let (buffer, stream) = (device.to_string(), stream.device().to_string());
                return Err(Error::WrongDevice { buffer, stream });
            }
            match &mut self.work {
                Work::Gpu(recorded, last) => {
                    *last = Some(device.replay(stream, spans, recorded, *last)?);
                }
                Work::Cpu(steps) => device.replay_now(lane, spans, || {
                    let _timer = trace::time(stream, trace::Work::Kernel("graph"));
                    let mut outcomes = steps.iter().map(|step| step(Ticket::default()));
                    let failure = outcomes.find(|outcome| !matches!(outcome, Ok(Outcome::Success)));
                    failure.unwrap_or(Ok(Outcome::Success))
                })?,
            }
            stream.wait_if_blocking()
        })
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "graph on {}", self.device)
    }
}
