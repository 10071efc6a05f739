//! How what a launch on a GPU prints reaches the host.

use std::ptr;

use hip_device::abi::{PRINTS, Print, Printer};

use super::reports::{device_zeros, pinned_zeros};
use crate::backend::{Function, RawStream};
use crate::{Device, Result};

/// One stream's ring of prints, made when it first launches a kernel that prints.
pub(super) struct Prints {
    count: usize,
    ring: usize,
    /// The number of the last print of a retired launch.
    read: u64,
    /// The launches that have been given a printer since the stream was last drained for its prints.
    pub launches: usize,
}

impl Prints {
    pub fn new(device: &Device, stream: RawStream) -> Result<Self> {
        let count = device_zeros::<u64>(device, stream, 1)?;
        Ok(Self {
            count,
            ring: pinned_zeros::<Print>(device, stream, PRINTS)?,
            read: 0,
            launches: 0,
        })
    }

    pub fn printer(&mut self) -> Printer {
        self.launches += 1;
        Printer {
            count: ptr::with_exposed_provenance_mut(self.count),
            ring: ptr::with_exposed_provenance_mut(self.ring),
            last: self.read + PRINTS,
        }
    }

    /// Takes the prints of the first launch in flight, which is over and left the count at `end`.
    #[cold]
    pub fn take(&mut self, function: &'static Function, end: u64) -> Output {
        let (ring, start) = (ptr::with_exposed_provenance::<Print>(self.ring), self.read);
        // SAFETY: the place is in the ring, and no launch may write it again until `read` has passed it.
        let at = |number| unsafe { ring.add((number % PRINTS) as usize).read() };
        let numbers = start + 1..=end.min(start + PRINTS);
        let prints: Vec<_> = numbers
            .map_while(|number| Some(at(number)).filter(|print| print.number == number))
            .collect();
        self.read = end;
        Output { function, dropped: end - start - prints.len() as u64, prints }
    }
}

/// What one launch printed. It is shown once the ledger is unlocked, since that can block.
pub(super) struct Output {
    function: &'static Function,
    prints: Vec<Print>,
    dropped: u64,
}

impl Output {
    /// Uses the macros of `std`, whose output a test harness captures.
    pub fn show(self) {
        let Self { function, prints, dropped } = self;
        for Print { site, words, .. } in &prints {
            let site = &function.prints().expect("the function prints")[*site as usize];
            let text = (site.message)(words);
            if site.to_stderr { eprint!("{text}") } else { print!("{text}") }
        }
        if dropped > 0 {
            eprintln!(
                "warning: {dropped} prints of kernel `{}` were dropped: a stream holds {PRINTS} until it is synchronised",
                function.name
            );
        }
    }
}
