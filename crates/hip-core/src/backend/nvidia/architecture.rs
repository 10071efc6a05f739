//! Which PTX a GPU can run.

/// Newer PTX is better. A `capability` of 90 is compute capability 9.0.
///
/// `sm_90` runs on 9.0 and all later GPUs, `sm_100f` on later ones of the same major version, and
/// `sm_90a` on 9.0 alone.
pub(super) fn rank(capability: u32, code: &str) -> Option<u32> {
    let name = code.strip_prefix("sm_")?;
    let digits = name.trim_end_matches(['a', 'f']);
    let needed: u32 = digits.parse().ok()?;
    let (runs, specificity) = match &name[digits.len()..] {
        "" => (true, 0),
        "f" => (needed / 10 == capability / 10, 1),
        _ => (needed == capability, 2),
    };
    (runs && needed <= capability).then(|| needed * 3 + specificity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_ptx_that_runs_is_preferred() {
        let best = |capability| {
            let codes = ["gfx942", "sm_75", "sm_90a", "sm_90", "sm_100f"];
            codes.into_iter().filter_map(|code| Some((rank(capability, code)?, code))).max()
        };
        assert_eq!(best(70), None);
        for (capability, code) in [(89, "sm_75"), (90, "sm_90a"), (103, "sm_100f"), (120, "sm_90")]
        {
            assert_eq!(best(capability).unwrap().1, code);
        }
    }
}
