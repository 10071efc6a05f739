//! Writes events in the JSON Trace Event Format, as they come.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::Instant;

use super::json::{Object, Text};
use super::{log, thread_number};

/// A row of the timeline. The format calls it a thread of a process.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Track {
    process: usize,
    thread: usize,
}

impl Track {
    const HOST: Self = Self { process: 1, thread: 1 };

    /// Viewers expect no two processes to share a thread's number.
    pub fn of_stream(device: usize, stream: usize) -> Self {
        Self { process: 2 + device, thread: ((1 + device) << 24) + stream }
    }
}

/// Times are nanoseconds since the file was made.
pub(super) struct Timeline {
    /// None once it is closed, or a write has failed.
    file: Option<BufWriter<File>>,
    epoch: Instant,
    separator: char,
}

impl Timeline {
    pub fn new(file: File, epoch: Instant) -> Self {
        let mut timeline = Self { file: Some(BufWriter::new(file)), epoch, separator: '[' };
        timeline.name_process(Track::HOST, "host");
        timeline
    }

    pub fn name_process(&mut self, track: Track, name: &str) {
        self.metadata(track, "process_name", name);
    }

    pub fn name_track(&mut self, track: Track, name: &str) {
        self.metadata(track, "thread_name", name);
    }

    /// Starts a slice on this thread's track.
    pub fn begin(&mut self, category: &str, name: &str, arguments: &[(&str, String)]) {
        let (name, arguments) = (Text(name), Object(arguments));
        self.on_host('B', format_args!(r#""cat":"{category}","name":{name},"args":{arguments}"#));
    }

    /// Ends this thread's innermost slice.
    pub fn end(&mut self, arguments: &[(&str, String)]) {
        self.on_host('E', format_args!(r#""args":{}"#, Object(arguments)));
    }

    /// Marks this moment on this thread's track.
    pub fn instant(&mut self, category: &str, name: &str) {
        self.on_host('i', format_args!(r#""s":"t","cat":"{category}","name":{}"#, Text(name)));
    }

    /// A whole slice. Those of a track must not overlap.
    pub fn slice(
        &mut self,
        track: Track,
        (start, duration): (i64, i64),
        (category, name): (&str, &str),
        arguments: &[(&str, String)],
    ) {
        let (start, duration) = (Microseconds(start), Microseconds(duration));
        let (name, arguments) = (Text(name), Object(arguments));
        let members = format_args!(
            r#""ts":{start},"dur":{duration},"cat":"{category}","name":{name},"args":{arguments}"#
        );
        self.event('X', track, members);
    }

    pub fn close(&mut self) {
        self.write(|file| file.write_all(b"\n]\n").and_then(|()| file.flush()));
        self.file = None;
    }

    fn on_host(&mut self, phase: char, members: fmt::Arguments) {
        thread_local!(static IS_NAMED: Cell<bool> = const { Cell::new(false) });
        let track = Track { thread: thread_number(), ..Track::HOST };
        if !IS_NAMED.replace(true) {
            self.name_track(track, std::thread::current().name().unwrap_or("thread"));
        }
        let now = Microseconds(since(self.epoch));
        self.event(phase, track, format_args!(r#""ts":{now},{members}"#));
    }

    fn metadata(&mut self, track: Track, key: &str, name: &str) {
        self.event('M', track, format_args!(r#""name":"{key}","args":{{"name":{}}}"#, Text(name)));
    }

    fn event(&mut self, phase: char, Track { process, thread }: Track, members: fmt::Arguments) {
        let separator = std::mem::replace(&mut self.separator, ',');
        // In one piece, so that a crash leaves whole events. The format allows the `]` to be missing.
        let event = format!(
            "{separator}\n{{\"ph\":\"{phase}\",\"pid\":{process},\"tid\":{thread},{members}}}"
        );
        self.write(|file| file.write_all(event.as_bytes()));
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(write) {
            log::write(&format!("warning: the timeline of HIP_PROFILE is cut short: {error}\n"));
            self.file = None;
        }
    }
}

/// In nanoseconds.
pub(super) fn since(epoch: Instant) -> i64 {
    epoch.elapsed().as_nanos() as i64
}

/// Shows nanoseconds in the format's unit.
struct Microseconds(i64);

impl fmt::Display for Microseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}
