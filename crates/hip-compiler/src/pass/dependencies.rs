//! Compiles one dependency for a GPU, unless it is up to date.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::DevicePass;
use super::device::{add_externs, compile, emit};
use super::rejection::Rejection;
use crate::cargo::{DepInfo, Dependency, Unit};
use crate::toolchain::output_of;
use crate::{files, hash_of};

/// Crates that bind the system, and so compile only for a processor that it runs on.
const SYSTEM_BINDINGS: [&str; 3] = ["libc", "linux_raw_sys", "rustix"];

/// A dependency's metadata, with its bitcode beside it.
pub type Built = Result<PathBuf, Rejection>;

impl DevicePass<'_> {
    pub(super) fn build<'a>(
        &self,
        unit: &Unit,
        built: &dyn Fn(usize) -> Option<&'a Built>,
    ) -> Result<Built> {
        let metadata = self.metadata(unit);
        let mut rustc = self.rustc();
        let absent = add_externs(&mut rustc, &unit.dependencies, built);

        // The stamp is written last. It holds the unit's version and then any errors.
        let stamp = metadata.with_extension("stamp");
        let version = || {
            let below = unit.dependencies.iter().filter_map(|(_, dependency)| match dependency {
                Dependency::Library(index) => built(*index)?.clone().ok(),
                Dependency::Macro(_) => None,
            });
            let times: Vec<_> =
                below.chain(self.own_files(unit)).map(|file| files::modified(&file)).collect();
            format!("{:016x}\n", hash_of((unit.compiled, times)))
        };
        let lock = files::lock(&stamp)?;
        let known = fs::read_to_string(&stamp)
            .ok()
            .and_then(|text| text.strip_prefix(&version()).map(String::from));
        let log = match known {
            Some(log) => log,
            None => {
                fs::write(&stamp, "")?;
                rustc
                    // If this process is killed, the lock lasts for as long as rustc still writes.
                    .stdin(lock.try_clone()?)
                    .arg(&unit.sources[0])
                    .args([
                        "--crate-type=rlib",
                        "--crate-name",
                        &unit.crate_name,
                        "--edition",
                        &self.edition(unit)?,
                    ])
                    .args(unit.cfgs.iter().map(|cfg| format!("--cfg={cfg}")))
                    .args(["-Ccodegen-units=1", "-Cdebuginfo=line-tables-only"])
                    .args([
                        format!("-Cmetadata={}", unit.hash),
                        format!("-Cextra-filename=-{}-gpu", unit.hash),
                    ])
                    .args(["--emit=metadata".into(), emit(&metadata.with_extension("bc"))])
                    .arg("--out-dir")
                    .arg(&self.folder);
                if SYSTEM_BINDINGS.contains(&unit.crate_name.as_str()) {
                    rustc.arg(format!("--cfg=target_arch=\"{}\"", std::env::consts::ARCH));
                    rustc.arg(format!(
                        "--extern=core={}",
                        self.sysroot.core_without_assembly().display()
                    ));
                }
                for (name, value) in &unit.environment {
                    match value {
                        Some(value) => rustc.env(name, value),
                        None => rustc.env_remove(name),
                    };
                }
                let log = compile(&mut rustc, &metadata.with_extension("bc"))?.unwrap_or_default();
                // An error with no place in the source, such as a full disk, may pass.
                if log.is_empty() || log.contains("\"is_primary\":true") {
                    fs::write(&stamp, version() + &log)?;
                }
                log
            }
        };
        Ok(if log.is_empty() {
            Ok(metadata)
        } else {
            Err(Rejection { package: unit.package.clone(), log, absent })
        })
    }

    fn metadata(&self, unit: &Unit) -> PathBuf {
        self.folder.join(format!("lib{}-{}-gpu.rmeta", unit.crate_name, unit.hash))
    }

    /// The files that this pass last read for a unit and the host did not.
    pub(super) fn own_files(&self, unit: &Unit) -> Vec<PathBuf> {
        let read = DepInfo::read(&self.metadata(unit).with_extension("d"))
            .into_iter()
            .flat_map(|read| read.files);
        read.filter(|file| !unit.sources.contains(file) && file.exists()).collect()
    }

    fn edition(&self, unit: &Unit) -> Result<String> {
        let listing =
            output_of(self.toolchain.unlocked_rustc().arg("-Zls=root").arg(&unit.metadata))?;
        let edition = listing.lines().find_map(|line| line.strip_prefix("edition "));
        edition
            .map(String::from)
            .with_context(|| format!("cannot tell the edition of `{}`", unit.package))
    }
}
