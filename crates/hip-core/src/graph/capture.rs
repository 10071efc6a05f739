//! A graph in the making.

use std::sync::{Arc, Mutex};

use super::{Footprint, Graph, Step, Work};
use crate::backend::RawStream;
use crate::order::{Outcome, Recorded, Span, Ticket};
use crate::{Device, Result, unpoisoned};

pub(crate) struct Capture {
    device: Device,
    /// No lane's, since other threads may wait on a lane or free memory on it at any time.
    pub stream: RawStream,
    /// None once the capture has ended.
    recording: Mutex<Option<Recording>>,
}

struct Recording {
    footprint: Footprint,
    /// On the CPU.
    steps: Vec<Step>,
    /// On a GPU.
    recorded: Recorded,
}

impl Capture {
    pub(super) fn begin(device: &Device) -> Result<Self> {
        let stream = device.spares().stream(device)?;
        // SAFETY: the stream is this device's, and idle.
        device.driver().gpu().map_or(Ok(()), |gpu| unsafe { gpu.begin_capture(stream) })?;
        let (footprint, recorded) = (Footprint::default(), Recorded::new(device.clone()));
        let recording = Recording { footprint, steps: Vec::new(), recorded };
        Ok(Self { device: device.clone(), stream, recording: Mutex::new(Some(recording)) })
    }

    /// Has `work` hand an operation to a GPU's driver, which records it.
    pub fn record(
        &self,
        spans: &[Span],
        work: impl FnOnce(Ticket) -> Result<Outcome>,
    ) -> Result<()> {
        self.add(spans, |Recording { recorded, .. }| {
            let outcome = work(recorded.ticket()?)?;
            recorded.outcomes.push(outcome);
            Ok(())
        })
    }

    /// Keeps an operation for the CPU.
    pub fn keep(&self, spans: &[Span], step: Step) -> Result<()> {
        self.add(spans, |recording| {
            recording.steps.push(step);
            Ok(())
        })
    }

    fn add(&self, spans: &[Span], add: impl FnOnce(&mut Recording) -> Result<()>) -> Result<()> {
        let mut recording = unpoisoned(self.recording.lock());
        let recording = recording.as_mut().expect("the capture has not ended");
        recording.footprint.add(&self.device, spans)?;
        add(recording)
    }

    pub(super) fn finish(&self) -> Result<Graph> {
        let Recording { footprint, steps, recorded } = self.end()?.expect("it ends only once");
        let work = match recorded.graph {
            Some(_) => Work::Gpu(Arc::new(recorded), None),
            None => Work::Cpu(steps),
        };
        Ok(Graph { device: self.device.clone(), footprint, work })
    }

    fn end(&self) -> Result<Option<Recording>> {
        let Some(mut recording) = unpoisoned(self.recording.lock()).take() else { return Ok(None) };
        // SAFETY: the stream is this device's, and capturing.
        let ended = self.device.driver().gpu().map(|gpu| unsafe { gpu.end_capture(self.stream) });
        recording.recorded.graph = ended.transpose()?;
        self.device.spares().put_stream(self.stream);
        Ok(Some(recording))
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        // The closure has failed or panicked, and that is what the caller hears of.
        let _ = self.end();
    }
}
