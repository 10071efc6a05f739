//! What a transform should give: every value in `f64`, and a sample in about 32 digits.

use hip_fft::{Complex, Complex64, Direction};
use rayon::prelude::*;
use rustfft::{FftDirection, FftPlanner};
use twofloat::TwoFloat;

type Wide = Complex<TwoFloat>;

const SAMPLES: usize = 16;

/// A batch of random inputs, which `f32` holds exactly, and their unscaled transforms.
pub struct Reference {
    pub direction: Direction,
    pub input: Vec<Complex64>,
    output: Vec<Complex64>,
    sample: Vec<(usize, Wide)>,
}

impl Reference {
    /// The input of a real inverse is not Hermitian: its edge bins have parts that must be ignored.
    pub fn new(shape: &[usize], count: usize, is_real: bool, direction: Direction) -> Self {
        let (len, last) = (shape.iter().product::<usize>(), shape[shape.len() - 1]);
        let (bins, is_inverse) =
            (if is_real { last / 2 + 1 } else { last }, direction == Direction::Inverse);
        let [read, written] = if is_inverse { [bins, last] } else { [last, bins] };
        let mut rng = fastrand::Rng::with_seed(len as u64);
        let mut number = || f64::from(rng.f32() - 0.5);
        let value = |_| Complex::new(number(), if is_real && !is_inverse { 0.0 } else { number() });
        let input: Vec<_> = (0..count * len / last * read).map(value).collect();

        // A real inverse is the real part of a complex one, in which a bin also stands for its mirror image.
        let is_to_real = is_real && is_inverse;
        let whole: Vec<_> = (0..count * len)
            .map(|at| match (at / last, at % last) {
                (_, bin) if bin >= read => Complex::ZERO,
                (row, bin) if is_to_real && 2 * bin % last != 0 => input[row * read + bin] * 2.0,
                (row, bin) => input[row * read + bin],
            })
            .collect();
        let all = transformed(whole.clone(), shape, is_inverse);
        let place = |at: usize| at / written * last + at % written;
        let kept = |value: Complex64| if is_to_real { value.re.into() } else { value };
        let output: Vec<_> =
            (0..count * len / last * written).map(|at| kept(all[place(at)])).collect();

        let sample = rng.choose_multiple(0..output.len(), SAMPLES).into_par_iter().map(|at| {
            let signal = &whole[place(at) / len * len..][..len];
            let value = exact(signal, &roots(shape, place(at) % len, is_inverse));
            (at, if is_to_real { value.re.into() } else { value })
        });
        Self { direction, sample: sample.collect(), input, output }
    }

    /// The relative errors in the L2 norm: of all values against `f64`, and of the sample.
    pub fn errors(&self, found: &[Complex64], divisor: TwoFloat) -> [f64; 2] {
        let power = mean(self.output.iter().map(|value| value.norm_sqr()));
        let all = found
            .iter()
            .zip(&self.output)
            .map(|(found, value)| (found * divisor.hi() - value).norm_sqr());
        let sample = self
            .sample
            .iter()
            .map(|&(at, value)| (wide(found[at]) * divisor - value).norm_sqr().hi());
        [mean(all), mean(sample)].map(|error| (error / power).sqrt())
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let len = values.len() as f64;
    values.sum::<f64>() / len
}

fn transformed(mut values: Vec<Complex64>, shape: &[usize], is_inverse: bool) -> Vec<Complex64> {
    let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
    let volume = shape.iter().product();
    for &len in shape.iter().rev() {
        FftPlanner::new().plan_fft(len, direction).process(&mut values);
        // The last axis becomes the first.
        let rows = volume / len;
        let turned = |signal: &[Complex64]| {
            (0..volume).map(|at| signal[at % rows * len + at / rows]).collect::<Vec<_>>()
        };
        values = values.chunks(volume).flat_map(turned).collect();
    }
    values
}

fn wide(value: Complex64) -> Wide {
    Complex::new(value.re.into(), value.im.into())
}

/// For each axis, the outermost first, its length and the root of unity of this bin.
fn roots(shape: &[usize], bin: usize, is_inverse: bool) -> Vec<(usize, Wide)> {
    let root = |axis: usize| {
        let len = shape[axis];
        let turn = (bin / shape[axis + 1..].iter().product::<usize>() % len) as f64 / len as f64;
        let mut root =
            wide(Complex::cis(std::f64::consts::TAU * if is_inverse { turn } else { -turn }));
        // Newton's method doubles the digits.
        for _ in 0..2 {
            let excess = root.powu(len as u32) - TwoFloat::from(1.0);
            root = root - root * excess * TwoFloat::from(1.0 / len as f64);
        }
        (len, root)
    };
    (0..shape.len()).map(root).collect()
}

/// One bin, by Horner's rule.
fn exact(signal: &[Complex64], roots: &[(usize, Wide)]) -> Wide {
    let Some((&(len, root), inner)) = roots.split_first() else { return wide(signal[0]) };
    let parts = signal.chunks(signal.len() / len).rev();
    parts.fold(wide(Complex::ZERO), |sum, part| sum * root + exact(part, inner))
}
