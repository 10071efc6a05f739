//! Where and how a routine runs.

use std::sync::Arc;

use hip::{Error, Platform, Stream};

use crate::{Engine, Precision};

/// A stream, with choices. Every routine takes one first, or else a `&Stream` for the defaults.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Blas<'a> {
    pub(crate) stream: &'a Stream,
    pub(crate) engine: Option<Engine>,
    pub(crate) precision: Precision,
}

impl<'a> Blas<'a> {
    /// The default choices.
    pub fn on(stream: &'a Stream) -> Self {
        Self { stream, engine: None, precision: Precision::default() }
    }

    /// Uses this engine alone. A routine that it lacks is then an error.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Sets how `f32` matrix products are computed.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// The engine that was named, or else the one that has every routine on this device.
    #[inline]
    pub(crate) fn usual_engine(self) -> Engine {
        self.engine.unwrap_or(if self.is_on_cpu() { Engine::Cpu } else { Engine::Vendor })
    }

    #[inline]
    pub(crate) fn is_on_cpu(self) -> bool {
        self.stream.device().platform() == Platform::Cpu
    }

    #[cold]
    pub(crate) fn lacks(self, routine: &'static str) -> Error {
        let engine = format!("{:?}", self.usual_engine());
        Error::NoEngine { engine, routine, device: self.stream.device().to_string() }
    }
}

impl<'a> From<&'a Stream> for Blas<'a> {
    fn from(stream: &'a Stream) -> Self {
        Self::on(stream)
    }
}

impl<'a> From<&'a Arc<Stream>> for Blas<'a> {
    fn from(stream: &'a Arc<Stream>) -> Self {
        Self::on(stream)
    }
}
