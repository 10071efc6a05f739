//! What a plan has prepared so far.

use hip::{Buffer, Device, Result, Stream};

use super::steps::Steps;
use crate::engines::{Backend, Prepared};
use crate::real::Pair;

/// The workspace's elements are aligned for any complex value.
pub type Unit = Pair<f64>;

#[derive(Default)]
pub struct State {
    /// For each kind of call that has been made, its steps and which of `engines` it uses.
    pub calls: [Option<Box<(Steps, usize)>>; 16],
    pub engines: Vec<Box<dyn Prepared>>,
    /// Every call writes it, and so all are ordered. It is never empty.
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
        self.reserve(stream, steps.staged_bytes + self.engines[index].work_bytes())?;
        self.calls[key] = Some(Box::new((steps, index)));
        Ok(())
    }

    fn reserve(&mut self, stream: &Stream, bytes: usize) -> Result<()> {
        let len = bytes.div_ceil(size_of::<Unit>()).max(1);
        if self.workspace.as_ref().is_some_and(|workspace| workspace.len() >= len) {
            return Ok(());
        }
        let mut larger = stream.unspecified(len)?;
        if let Some(smaller) = &mut self.workspace {
            // SAFETY: it does nothing but put later calls behind earlier ones.
            unsafe { stream.using(&[smaller.overwriting(), larger.overwriting()], || ()) }?;
        }
        self.workspace = Some(larger);
        Ok(())
    }

    /// A vendor's plan has tables on the device, which the runtime cannot keep alive for the work that
    /// reads them. So this waits for that work, and leaves the plans alive if there can be more.
    pub fn retire_vendor_plans(&mut self, device: &Device) {
        let Some(workspace) = &mut self.workspace else { return };
        let mut wait = || {
            let stream = device.stream()?;
            // SAFETY: it does nothing but put the stream behind the plan's calls.
            unsafe { stream.using(&[workspace.overwriting()], || ()) }?;
            stream.synchronize()
        };
        if self.was_captured || wait().is_err() {
            self.engines.drain(..).for_each(std::mem::forget);
        }
    }
}
