//! The results files: `suite,case,ours_ms,peer,peer_ms`, one for each kind of device.

use std::path::Path;
use std::{fmt, fs};

use anyhow::Result;
use csv::{Reader, StringRecord, Writer};
use hip::{Device, Platform};

pub struct Row {
    pub case: String,
    pub ours_ms: f64,
    pub peer: String,
    pub peer_ms: f64,
}

impl Row {
    fn ratio(&self) -> f64 {
        self.peer_ms / self.ours_ms
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { case, ours_ms, peer, peer_ms } = self;
        write!(f, "{case:<28} {ours_ms:>9.4} ms, {peer} {peer_ms:>9.4} ms: {:.2}x", self.ratio())
    }
}

pub fn summarise(suite: &str, rows: &[Row]) {
    let mean = (rows.iter().map(|row| row.ratio().ln()).sum::<f64>() / rows.len() as f64).exp();
    if let Some(worst) = rows.iter().min_by(|a, b| a.ratio().total_cmp(&b.ratio())) {
        println!(
            "{suite}: {mean:.3}x in the geometric mean; the worst is {} at {:.2}x",
            worst.case,
            worst.ratio()
        );
    }
}

/// Replaces a suite's rows in the device's file.
pub fn record(folder: &Path, device: &Device, suite: &str, rows: &[Row]) -> Result<()> {
    let model = device.name().split(' ').find(|word| word.contains(|c: char| c.is_ascii_digit()));
    let model = if device.platform() == Platform::Cpu {
        "cpu"
    } else {
        model.unwrap_or(device.architecture())
    };
    let path = folder.join(format!("{}.csv", model.to_lowercase()));
    let mut records: Vec<StringRecord> = if path.exists() {
        Reader::from_path(&path)?.records().collect::<Result<_, _>>()?
    } else {
        Vec::new()
    };
    records.retain(|record| &record[0] != suite);
    for Row { case, ours_ms, peer, peer_ms } in rows {
        records.push(
            vec![suite, case, &format!("{ours_ms:.6}"), peer, &format!("{peer_ms:.6}")].into(),
        );
    }
    records.sort_by(|a, b| a[0].cmp(&b[0]));

    fs::create_dir_all(folder)?;
    let mut file = Writer::from_path(path)?;
    file.write_record(["suite", "case", "ours_ms", "peer", "peer_ms"])?;
    records.iter().try_for_each(|record| file.write_record(record))?;
    Ok(file.flush()?)
}
