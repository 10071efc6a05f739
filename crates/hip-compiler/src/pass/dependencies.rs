//! Compiles one dependency for a GPU, unless it is up to date.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::DevicePass;
use super::device::{add_externs, compile};
use super::rejection::Rejection;
use crate::cargo::Unit;
use crate::files;
use crate::toolchain::output_of;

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
        let suffix = format!("-{}-gpu", unit.hash);
        let metadata = self.folder.join(format!("lib{}{suffix}.rmeta", unit.crate_name));
        let mut rustc = self.rustc();
        let absent = add_externs(&mut rustc, &unit.dependencies, built);

        // The stamp is written last. It holds the unit's version and then any errors.
        let (stamp, version) =
            (metadata.with_extension("stamp"), format!("{:016x}\n", unit.version));
        let lock = files::lock(&stamp)?;
        let known = fs::read_to_string(&stamp)
            .ok()
            .and_then(|text| text.strip_prefix(&version).map(String::from));
        let log = match known {
            Some(log) => log,
            None => {
                fs::write(&stamp, "")?;
                rustc
                    // If this process is killed, the lock lasts for as long as rustc still writes.
                    .stdin(lock.try_clone()?)
                    .arg(&unit.source)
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
                        format!("-Cextra-filename={suffix}"),
                    ])
                    .arg(format!(
                        "--emit=metadata,llvm-bc={}",
                        metadata.with_extension("bc").display()
                    ))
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
                fs::write(&stamp, version + &log)?;
                log
            }
        };
        Ok(if log.is_empty() {
            Ok(metadata)
        } else {
            Err(Rejection { package: unit.package.clone(), log, absent })
        })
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
