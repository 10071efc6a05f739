use serde_json::Value;

use crate::arch::Vendor;
use crate::diagnostic::Diagnostic;
use crate::llvm::Frame;

/// What rustc printed when it refused a crate for a GPU, as lines of JSON.
#[derive(Clone)]
pub struct Rejection {
    pub package: String,
    pub log: String,
    /// Dependencies that were left out because they were refused too, by their names in this crate.
    pub absent: Vec<(String, Rejection)>,
}

impl Rejection {
    fn errors(&self) -> impl Iterator<Item = Value> {
        self.log
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|line| line["level"] == "error")
    }

    /// The first error that names an absent dependency, with that dependency.
    fn blame(&self) -> Option<(Value, &str, &Self)> {
        self.errors().find_map(|error| {
            let message = error["message"].as_str()?;
            let (name, cause) =
                self.absent.iter().find(|(name, _)| message.contains(&format!("`{name}`")))?;
            Some((error, name.as_str(), cause))
        })
    }

    fn first_error(&self) -> String {
        let rendered = self.errors().find_map(|error| error["rendered"].as_str().map(String::from));
        rendered.unwrap_or_else(|| self.log.clone()).trim_end().into()
    }

    /// Explains the rejection of the crate that holds the kernels.
    pub fn explain(&self, vendor: Vendor) -> Diagnostic {
        let Some((error, name, dependency)) = self.blame() else {
            return Diagnostic::new(format!("this code does not compile for {vendor} GPUs"), self.errors().next().and_then(place).as_ref())
                .note(self.first_error())
                .help("a crate with kernels is compiled whole for each GPU vendor: mark the function `#[hip::host]`, or the item `#[cfg(not(hip_device))]`");
        };
        let causes =
            std::iter::successors(Some(dependency), |rejection| Some(rejection.blame()?.2));
        let cause = causes.last().unwrap_or(dependency);
        Diagnostic::new(format!("the dependency `{name}` cannot be built for {vendor} GPUs"), place(error).as_ref())
            .note(format!("in `{}`: {}", cause.package, cause.first_error()))
            .help(format!(
                "list `{name}` under `[target.'cfg(not(hip_device))'.dependencies]`, and use it only inside \
                 `#[hip::host]` functions or `#[cfg(not(hip_device))]` items"
            ))
    }
}

fn place(error: Value) -> Option<Frame> {
    let span = error["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    let number = |name: &str| span[name].as_u64().map(|number| number as u32);
    let file = span["file_name"].as_str()?.into();
    Some(Frame {
        function: String::new(),
        file,
        line: number("line_start")?,
        column: number("column_start")?,
    })
}
