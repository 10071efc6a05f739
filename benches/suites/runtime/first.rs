//! The time from starting a process to its first kernel's result.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use hip::Device;

use super::PEER;
use super::launch::add;
use crate::bench::Bench;
use crate::cuda::nvcc;

const SAMPLES: usize = 5;

/// What the process that is timed does. It holds every suite's kernels, and launches one.
pub fn result(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (x, mut y) = (stream.upload(&[1.0])?, stream.upload(&[1.0])?);
    add(&x, &mut y).launch(&stream, 1)?;
    println!("{}", if y.to_vec()? == [2.0] { "right" } else { "wrong" });
    Ok(())
}

/// The peer holds machine code for this very GPU, so it has no use for the driver's cache of PTX.
pub fn run(bench: &mut Bench) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let peer = folder.path().join("peer");
    fs::write(&peer, nvcc(include_str!("first.cu"), &[])?)?;
    fs::set_permissions(&peer, fs::Permissions::from_mode(0o755))?;
    let mut times: [Vec<Duration>; 3] = Default::default();
    for sample in 0..SAMPLES {
        let mut ours = Command::new(env::current_exe()?);
        ours.arg("--first-result").env("CUDA_CACHE_PATH", folder.path().join(sample.to_string()));
        times[0].push(time(&mut ours)?);
        times[1].push(time(&mut ours)?);
        times[2].push(time(&mut Command::new(&peer))?);
    }
    let [cold, warm, peer] = times.map(|mut times| *times.select_nth_unstable(SAMPLES / 2).1);
    bench.note("cold_cache process".into(), [cold, peer], PEER);
    bench.note("warm_cache process".into(), [warm, peer], PEER);
    Ok(())
}

fn time(program: &mut Command) -> Result<Duration> {
    let (start, mut line) = (Instant::now(), String::new());
    let mut child = program.stdout(Stdio::piped()).spawn()?;
    BufReader::new(child.stdout.take().context("no output")?).read_line(&mut line)?;
    let elapsed = start.elapsed();
    ensure!(child.wait()?.success() && line == "right\n", "{program:?} failed");
    Ok(elapsed)
}
