//! What a plan has prepared so far.

use hip::{Buffer, Device, Result, Stream};

use super::steps::Steps;
use crate::engines::{Backend, Prepared};
use crate::real::Pair;

/// The workspace's elements are aligned for any complex value.
type Unit = Pair<f64>;

#[derive(Default)]
pub struct State {
    /// For each kind of call that has been made, its steps and which of `engines` it uses.
    pub calls: [Option<Box<(Steps, usize)>>; 16],
    pub engines: Vec<Box<dyn Prepared>>,
    /// Every call writes it, and so all are ordered. None until one needs it.
    pub workspace: Option<Buffer<Unit>>,
    pub was_captured: bool,
}

impl State {
    #[cold]
    pub fn add(
        &mut self,
        stream: &Stream,
        backend: &'static dyn Backend,
        key: usize,
        steps: Steps,
    ) -> Result<()> {
        // Tables must be filled now, and not at each replay.
        let aside = stream.is_capturing().then(|| stream.device().stream()).transpose()?;
        let stream = aside.as_ref().unwrap_or(stream);
        let serving = self.engines.iter().position(|engine| engine.serves(&steps.problem));
        let index = serving.unwrap_or(self.engines.len());
        if serving.is_none() {
            self.engines.push(backend.prepare(stream, &steps.problem)?);
        }
        let bytes = steps.staged_bytes + self.engines[index].work_bytes();
        if bytes > self.workspace_bytes() {
            self.workspace = Some(stream.unspecified(bytes.div_ceil(size_of::<Unit>()))?);
        }
        self.calls[key] = Some(Box::new((steps, index)));
        Ok(())
    }

    pub fn workspace_bytes(&self) -> usize {
        self.workspace.as_ref().map_or(0, |workspace| workspace.len() * size_of::<Unit>())
    }

    /// A vendor's plan has tables on the device, which the runtime cannot keep alive for the work that
    /// reads them. So this waits for that work, and leaves the plans alive if there can be more.
    pub fn retire_vendor_plans(&mut self, device: &Device) {
        if !self.engines.is_empty() && (self.was_captured || device.synchronize().is_err()) {
            self.engines.drain(..).for_each(std::mem::forget);
        }
    }
}
