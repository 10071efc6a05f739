//! What finished captures and dropped graphs leave for later ones, since it is slow to make.

use std::sync::Mutex;

use crate::backend::RawStream;
use crate::order::Reports;
use crate::{Device, Priority, Result, unpoisoned};

#[derive(Default)]
pub(crate) struct Spares {
    streams: Mutex<Vec<RawStream>>,
    reports: Mutex<Vec<Reports>>,
}

impl Spares {
    pub(super) fn stream(&self, device: &Device) -> Result<RawStream> {
        let spare = unpoisoned(self.streams.lock()).pop();
        spare.map_or_else(|| device.driver().create_stream(Priority::Normal), Ok)
    }

    pub(super) fn put_stream(&self, stream: RawStream) {
        unpoisoned(self.streams.lock()).push(stream);
    }

    /// A ring that is clear.
    pub fn reports(&self, device: &Device) -> Result<Reports> {
        let spare = unpoisoned(self.reports.lock()).pop();
        let create = || {
            let stream = device.stream()?;
            let ring = Reports::new(device, stream.raw())?;
            stream.drain().map(|_| ring)
        };
        spare.map_or_else(create, Ok)
    }

    /// The rings must be clear.
    pub fn put_reports(&self, rings: &mut Vec<Reports>) {
        unpoisoned(self.reports.lock()).append(rings);
    }
}
