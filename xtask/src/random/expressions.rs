//! Random expressions. All but indexing and division are total, and none depends on a NaN's bits.

use super::writer::Writer;

/// `usize` comes up most, since the compiler rewrites it most.
pub const TYPES: &[&str] =
    &["usize", "usize", "usize", "usize", "u32", "i32", "i64", "u8", "i16", "f32", "f32", "f64"];

/// In these tables `T` is the expression's own type.
const INTEGER: &[&str] = &[
    "$T.wrapping_add($T)",
    "$T.wrapping_sub($T)",
    "$T.wrapping_mul($T)",
    "$T.saturating_add($T)",
    "$T.saturating_sub($T)",
    "$T.checked_mul($T).unwrap_or($T)",
    "$T.checked_div($T).unwrap_or(1)",
    "$T.checked_rem($T).unwrap_or(2)",
    "$T.min($T)",
    "$T.max($T)",
    "($T.abs_diff($T) as T)",
    "($T & $T)",
    "($T | $T)",
    "($T ^ $T)",
    "($T / $factor as T)",
    "($T % $factor as T)",
    "$T.wrapping_shl($shift)",
    "$T.wrapping_shr($shift)",
    "$T.rotate_left($u32)",
    "($T.leading_zeros() as T)",
    "($T.count_ones() as T)",
    "($any as T)",
    "($any as T)",
    "(if $bool { $T } else { $T })",
];

/// These keep a range that the compiler can work out, and often one that ends near 2^31 or 2^32.
const SIZE: &[&str] = &[
    "($usize + $usize)",
    "($usize + $edge)",
    "($usize - $small)",
    "($small - $usize)",
    "($usize * $factor)",
    "($small * $usize)",
    "($usize << $shift)",
    "($usize >> $shift)",
    "($usize / $usize.max(1))",
    "($usize % ($usize + 1))",
    "$usize.min($edge)",
    "$usize.div_ceil($factor)",
    "($usize as u32 as usize)",
    "($usize as i32 as usize)",
    "(($usize as isize).min($usize as isize) as usize)",
    "((($small - $usize) as isize).max(-($small as isize)) as usize)",
    "((($small - $usize) as isize >> $shift) as usize)",
    "((($small - $usize) as isize / $factor as isize) as usize)",
];

const FLOAT: &[&str] = &[
    "($T + $T)",
    "($T - $T)",
    "($T * $T)",
    "($T * $T + $T)",
    "($T / $T)",
    "($T % $T)",
    "$T.mul_add($T, $T)",
    "$T.abs().sqrt()",
    "(-$T).floor()",
    "$T.round()",
    "($any as T)",
    "($any as T)",
    "(if $bool { $T } else { $T })",
];

const CONDITION: &[&str] = &[
    "($usize < $usize)",
    "($usize >= $edge)",
    "($small < $small)",
    "($small != $small)",
    "($small.wrapping_sub(1) < $small)",
    "(($usize as isize) < ($small - $small) as isize)",
    "($usize % $factor == 0)",
    "($i32 <= $i32)",
    "($f32 < $f32)",
    "(x.len() > $index)",
    "matches!(choice, Choice::Byte(_) | Choice::Nothing)",
];

/// Most of these are in bounds in most launches.
const INDEX: &[&str] = &[
    "$counter",
    "$counter",
    "$counter + $small",
    "$counter + $factor",
    "$counter * $factor + $small",
    "$counter * m + $counter",
    "($counter << 1) | 1",
    "$counter.saturating_sub($small)",
    "$counter + $small - 1",
    "x.len() - 1 - $counter",
    "($counter + a) as u32 as usize",
    "$usize % x.len()",
    "$usize.min(x.len() - 1)",
    "$usize & 63",
    "x[$counter] as usize % 128",
];

/// Each is at most a few thousand.
const SMALL: &[&str] =
    &["n", "n", "m", "m", "id", "thread_idx().x", "block_idx().x", "block_dim().x", "$factor"];
const SMALL_IN_2D: &[&str] =
    &["thread_idx().y", "global_idx().y", "global_idx().x", "block::rank()"];

const EDGES: &[u64] = &[1 << 31, 1 << 31, 1 << 32, 1 << 32, 1 << 16, 1 << 63, 0];

impl Writer {
    /// An expression of a type, or of one of the other kinds that the tables name.
    pub fn expression(&mut self, kind: &str, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match kind {
            "any" => {
                let ty = self.pick(TYPES);
                self.expression(ty, depth)
            }
            "bool" if depth > 0 && self.rng.u8(..4) == 0 => {
                self.fill(&["($bool && $bool)", "($bool || $bool)", "($bool & !$bool)"], below)
            }
            "bool" => self.fill(CONDITION, below),
            "index" => self.fill(INDEX, below),
            "factor" => format!("{}_usize", self.pick(&[1, 2, 2, 3, 4, 5, 7, 8])),
            "shift" => format!("{}_u32", self.pick(&[1, 2, 5, 15, 21, 22, 30, 31, 32, 33])),
            "edge" => {
                let offset = self.pick(&[-1024, -40, -2, -1, -1, 0, 0, 1]);
                format!("{:#x}_usize", self.pick(EDGES).wrapping_add_signed(offset))
            }
            "counter" | "small" if self.rng.u8(..8) < if kind == "small" { 2 } else { 7 } => {
                let counter = self.rng.choice(&self.counters).cloned();
                counter.unwrap_or_else(|| self.expression("small", 0))
            }
            "counter" | "small" if !self.kernel.is_flat && self.rng.u8(..3) == 0 => {
                self.fill(SMALL_IN_2D, 0)
            }
            "counter" | "small" => self.fill(SMALL, 0),
            ty if depth == 0 => self.leaf(ty),
            ty => {
                let table = match ty {
                    "f32" | "f64" => FLOAT,
                    "usize" if self.rng.u8(..3) > 0 => SIZE,
                    _ => INTEGER,
                };
                let template = self.pick(table).replace('T', ty);
                let below = self.rng.u32(below / 2..=below);
                self.fill(&[&template], below)
            }
        }
    }

    fn leaf(&mut self, ty: &str) -> String {
        if let Some((name, _)) = self.rng.choice(&self.variables).filter(|_| self.rng.bool()) {
            return format!("({name} as {ty})");
        }
        let sources: &[_] = match ty {
            "usize" => &["a", "a", "b", "$small", "$small", "$edge", "x.len()", "x[id % 32]"],
            "f32" | "f64" => {
                &["y[$index]", "y[id % 32]", "record.weight", "0.3", "-1e-40", "$small"]
            }
            _ => {
                &["x[$index]", "x[id % 32]", "record.count", "record.flags", "a", "$edge", "$small"]
            }
        };
        format!("({} as {ty})", self.fill(sources, 0))
    }
}
