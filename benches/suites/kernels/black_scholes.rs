//! The prices of European options, with accurate math on both sides.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const RATE: f32 = 0.02;
const VOLATILITY: f32 = 0.3;

fn normal_below(x: f32) -> f32 {
    0.5 * hip::math::erfc(-std::f32::consts::FRAC_1_SQRT_2 * x)
}

fn price([spots, strikes, years]: [&[f32]; 3], calls: Disjoint<f32>, puts: Disjoint<f32>) {
    for ((i, call), (_, put)) in calls.zip(puts) {
        let (spot, strike, time) = (spots[i], strikes[i], years[i]);
        let spread = VOLATILITY * time.sqrt();
        let d = ((spot / strike).ln() + (RATE + 0.5 * VOLATILITY * VOLATILITY) * time) / spread;
        let discounted = strike * (-RATE * time).exp();
        *call = spot * normal_below(d) - discounted * normal_below(d - spread);
        *put = *call + discounted - spot;
    }
}

#[hip::kernel(contract)]
fn black_scholes(
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    calls: Disjoint<f32>,
    puts: Disjoint<f32>,
) {
    price([spots, strikes, years], calls, puts);
}

#[hip::kernel]
fn black_scholes_uncontracted(
    spots: &[f32],
    strikes: &[f32],
    years: &[f32],
    calls: Disjoint<f32>,
    puts: Disjoint<f32>,
) {
    price([spots, strikes, years], calls, puts);
}

pub fn run(race: &mut Race) -> Result<()> {
    let kernel = if race.contracts { black_scholes } else { black_scholes_uncontracted };
    for (n, case) in
        race.sizes("black_scholes", include_str!("black_scholes.cu"), 300, 1 << 20..=1 << 25)?
    {
        let draw =
            |purpose, most: f32| race.random(purpose, n, |rng: &mut Rng| most * (0.05 + rng.f32()));
        let (spots, strikes, years) =
            (draw("spots", 30.0)?, draw("strikes", 100.0)?, draw("years", 10.0)?);
        let (grid, zeros) = (Grid::covering(n, 256), race.stream().zeros(2 * n)?);
        race.run(
            case,
            &zeros,
            |stream, out| {
                let (calls, puts) = out.split_at_mut(n);
                grid.launch(stream, kernel(&spots, &strikes, &years, calls, puts))
            },
            |stream, out, twin| {
                twin.launch(
                    stream,
                    grid,
                    [
                        n.word(),
                        spots.word(),
                        strikes.word(),
                        years.word(),
                        out.word(),
                        out[n..].word(),
                    ],
                )
            },
        )?;
    }
    Ok(())
}
