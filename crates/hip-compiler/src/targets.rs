//! Chooses the architectures to build for.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use crate::arch::{Arch, PORTABLE, Vendor};
use crate::cargo::Manifest;
use crate::toolchain::output_of;

pub struct Targets {
    pub archs: BTreeSet<Arch>,
    /// Whether the user named them.
    named: bool,
}

impl Targets {
    pub fn choose(manifest: &Manifest, debug: bool) -> Result<Self> {
        let variable = env::var("HIP_TARGETS").ok().filter(|list| !list.trim().is_empty());
        let archs = match (variable, manifest.targets()?) {
            (Some(list), _) => parse(&list).context("in `HIP_TARGETS`")?,
            (None, Some(list)) => parse(&list).context("in `[package.metadata.hip] targets`")?,
            (None, None) => return Ok(Self { archs: default(debug), named: false }),
        };
        Ok(Self { archs, named: true })
    }

    /// What to compile a kernel for. `only` is its `arch` option, and `asked` the compute capabilities that
    /// its code asks about.
    pub fn of_kernel(
        &self,
        vendor: Vendor,
        only: &[Arch],
        asked: &BTreeSet<u32>,
    ) -> BTreeSet<Arch> {
        let of_vendor = |arch: &Arch| arch.vendor() == vendor;
        let mut archs: BTreeSet<_> = self.archs.iter().copied().filter(of_vendor).collect();
        if !only.is_empty() && !archs.is_empty() {
            archs = only.iter().copied().filter(of_vendor).collect();
        }
        // Newer PTX serves only GPUs that would otherwise run older PTX.
        let newer = asked.iter().filter_map(|&capability| Arch::ptx_from(capability));
        let newer = newer.filter(|new| archs.iter().any(|&old| new.includes(old)));
        archs.iter().copied().chain(newer).collect()
    }

    /// Whether a build without GPU code would be a surprise.
    pub fn are_required(&self) -> bool {
        self.named || !local().is_empty()
    }
}

fn default(debug: bool) -> BTreeSet<Arch> {
    if !debug {
        return PORTABLE.into();
    }
    Some(local())
        .filter(|archs| !archs.is_empty())
        .unwrap_or([Arch("gfx11-generic"), Arch("sm_75")].into())
}

fn parse(list: &str) -> Result<BTreeSet<Arch>> {
    let mut archs = BTreeSet::new();
    for name in list.split([',', ';', ' ']).filter(|name| !name.is_empty()) {
        match name {
            "none" => {}
            "portable" => archs.extend(PORTABLE),
            "native" => {
                let local = local();
                ensure!(
                    !local.is_empty(),
                    "`native` was asked for, but this machine has no supported GPU"
                );
                archs.extend(local);
            }
            _ => {
                let keywords = |error| anyhow!("{error}, or `native`, `none` or `portable`");
                archs.insert(name.parse().map_err(keywords)?);
            }
        }
    }
    Ok(archs)
}

/// The GPUs of this machine.
fn local() -> BTreeSet<Arch> {
    let nodes = fs::read_dir("/sys/class/kfd/kfd/topology/nodes").into_iter().flatten().flatten();
    let amd = nodes
        .filter_map(|node| amd_arch(&fs::read_to_string(node.path().join("properties")).ok()?));

    let query = || {
        output_of(
            Command::new("nvidia-smi").args(["--query-gpu=compute_cap", "--format=csv,noheader"]),
        )
    };
    let has_driver = ["/dev/nvidiactl", "/dev/dxg"].iter().any(|path| Path::new(path).exists());
    let capabilities =
        if has_driver { query().unwrap_or_else(|_| "7.5".into()) } else { String::new() };
    amd.chain(capabilities.lines().filter_map(nvidia_arch)).collect()
}

fn amd_arch(properties: &str) -> Option<Arch> {
    let version: u32 = properties
        .lines()
        .find_map(|line| line.strip_prefix("gfx_target_version "))?
        .parse()
        .ok()?;
    format!("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100).parse().ok()
}

/// The newest PTX that a GPU of this compute capability runs.
fn nvidia_arch(capability: &str) -> Option<Arch> {
    let capability: u32 = capability.trim().replace('.', "").parse().ok()?;
    (0..=capability).rev().find_map(|number| format!("sm_{number}").parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drivers_numbers_become_architectures() {
        assert_eq!(amd_arch("simd_count 440\ngfx_target_version 90010\n"), Some(Arch("gfx90a")));
        assert_eq!(amd_arch("gfx_target_version 110501\n"), Some(Arch("gfx1151")));
        assert_eq!(amd_arch("gfx_target_version 0\n"), None);
        assert_eq!(nvidia_arch("9.0"), Some(Arch("sm_90")));
        assert_eq!(nvidia_arch("12.1"), Some(Arch("sm_120")));
        assert_eq!(nvidia_arch("6.1"), None);
    }

    #[test]
    fn kernels_get_the_architectures_that_they_ask_for() {
        let nvidia = |targets, only: &[Arch], asked: &[u32]| {
            let targets = Targets { archs: parse(targets).unwrap(), named: true };
            targets.of_kernel(Vendor::Nvidia, only, &asked.iter().copied().collect())
        };
        let hopper = [Arch("sm_90a"), Arch("gfx942")];
        assert_eq!(nvidia("portable", &[], &[]), parse("sm_75").unwrap());
        assert_eq!(nvidia("portable", &[], &[70, 80, 88]), parse("sm_75 sm_80 sm_89").unwrap());
        assert_eq!(nvidia("sm_90", &[], &[80]), parse("sm_90").unwrap());
        assert_eq!(nvidia("portable", &hopper, &[80, 100]), parse("sm_90a").unwrap());
        assert_eq!(nvidia("gfx942", &hopper, &[80]), [].into());
    }

    #[test]
    fn lists_take_the_separators_of_cmake_and_hipcc() {
        assert_eq!(parse("gfx942;sm_90, gfx942").unwrap(), [Arch("gfx942"), Arch("sm_90")].into());
        assert!(parse("none").unwrap().is_empty());
    }
}
