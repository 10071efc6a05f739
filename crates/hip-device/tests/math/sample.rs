//! Seeded arguments.

/// A format, with its numbers held in `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Single,
    Double,
}

impl Format {
    pub fn round(self, x: f64) -> f64 {
        self.pick(f64::from(x as f32), x)
    }

    pub fn pick<T>(self, single: T, double: T) -> T {
        if self == Self::Single { single } else { double }
    }
}

pub struct Sampler {
    pub format: Format,
    state: u64,
}

impl Sampler {
    pub fn new(format: Format) -> Self {
        Self { format, state: 1 }
    }

    /// The SplitMix64 generator.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    /// Uniform in `[-radius, radius]`, with random low bits even near zero.
    pub fn within(&mut self, radius: f64) -> f64 {
        self.bits() as i64 as f64 / 2f64.powi(63) * radius
    }

    /// Any bit pattern, so every exponent is as likely.
    pub fn any(&mut self) -> f64 {
        let bits = self.bits();
        self.format.pick(f32::from_bits(bits as u32).into(), f64::from_bits(bits))
    }

    /// A mix of the whole range, the stretch where results are finite, and the places where functions
    /// have zeros and poles or change their method.
    pub fn argument(&mut self) -> f64 {
        let closeness = 0.5f64.powi((self.bits() % 28) as i32);
        let x = match self.bits() % 10 {
            0 | 1 => self.any(),
            2 => self.within(self.format.pick(152.0, 1077.0)),
            3 => self.within(30.0),
            4 | 5 => self.within(2.0),
            6 => self.within(6.0),
            7 => self.within(1.0) * 2f64.powi((self.bits() % 100) as i32 - 60),
            8 => self.within(6.0).round() / 2.0 + self.within(closeness),
            _ => self.within(2e9 * closeness).round() * std::f64::consts::FRAC_PI_4,
        };
        self.format.round(x)
    }
}
