//! Random statements. Every loop is short whatever the arguments, and no thread races with another.

use super::expressions::TYPES;
use super::writer::Writer;

/// Each changes the hash, or something that later may.
const SIMPLE: &[&str] = &[
    "hash = mix(hash, x[$index]);",
    "hash = mix(hash, x[$index] ^ x[$index]);",
    "hash = mix(hash, y[$index] * y[$index]);",
    "hash = mix(hash, if $bool { x[$index] } else { $u32 });",
    "hash = mix(hash, x.get($usize).copied().unwrap_or(7));",
    "hash = mix(hash, Array::new(x, [n, m])[[$counter % n, $counter]]);",
    "hash = mix(hash, Array::new(x, [n + 1, m + 1])[[$counter.min(n), $counter / 2]]);",
    "hash = mix(hash, Array::new(y, sizes).get([$small - 1, $usize]).copied().unwrap_or(0.5));",
    "hash = mix(hash, $usize);",
    "hash = mix(hash, $any);",
    "hash = mix(hash, $bool as u8);",
];

const COMPOUND: &[&str] = &[
    "record = Record { count: $i32, flags: $u8, ..record }; hash = record.mixed(hash);",
    "record.weight += $f64; hash = record.mixed(hash);",
    "choice = if $bool { Choice::Pair($i16, $f32) } else { choice }; hash = choice.mixed(hash);",
    "choice = if $bool { Choice::Whole(record) } else { Choice::Byte($u8) }; hash = choice.mixed(hash);",
    "if let Choice::Whole(inner) = &mut choice { std::mem::swap(inner, &mut record) } hash = record.mixed(hash);",
    "hash = mix(hash, match choice { Choice::Byte(it) => x[it as usize / 4], Choice::Pair(it, _) => it as u32, _ => $u32 });",
    "let mut own = [1, 2, 3, $u32]; own[$usize % 4] = 9; hash = mix(hash, own[$small % 4]);",
    "hash = x[$index..][..$factor].iter().fold(hash, |hash, &it| mix(hash, it));",
    "hash = Array::new(x, sizes).row($small % 4).iter().fold(hash, |hash, &it| mix(hash, it));",
    "hash = Array::new(y, sizes).column($small % 4).fold(hash, |hash, &it| mix(hash, it));",
    "assert!($usize % 64 != 9, \"{} is unlucky\", $usize);",
];

const RANGES: &[&str] = &[
    "0..n",
    "0..m",
    "0..$factor",
    "1..=m",
    "$small..n",
    "(0..n).rev()",
    "($factor..=n).rev()",
    "(0..n).step_by($factor)",
    "(id..x.len()).step_by(global_size() + 15)",
    "(thread_idx().x..n).step_by(block_dim().x)",
    "(0..n).step_by(m + 1).rev()",
    "0..x[$index] as usize % 8",
    "0..a.min(70)",
    "hip::unroll(0..3_usize)",
    "hip::unroll_by::<3, _>(0..n)",
];

/// Loops whose counter may cross 2^31 or 2^32, or wrap.
const FAR_RANGES: &[&str] = &[
    "a..a + n",
    "(a..a + n).rev()",
    "(b..b + n).step_by($factor)",
    "(0..m).map(|it| it + $edge)",
    "(0..n).map(|it| it * a)",
    "(-(m as isize)..n as isize).map(|it| it as usize)",
];

impl Writer {
    pub fn body(&mut self) {
        self.statements(2);
        if self.kernel.shares {
            match self.pick(&["", "for _ in 0..n", "for _ in (0..m).step_by(2)"]) {
                "" => self.exchange(),
                head => self.scope(head, Self::exchange),
            }
        } else {
            self.statement(2);
        }
    }

    fn statements(&mut self, depth: u32) {
        (0..self.rng.u8(1..=2)).for_each(|_| self.statement(depth));
    }

    fn write(&mut self, templates: &[&str], depth: u32) {
        let text = self.fill(templates, depth);
        self.line(&text);
    }

    fn statement(&mut self, depth: u32) {
        match self.rng.u8(..if depth == 0 { 9 } else { 18 }) {
            0..4 => self.write(SIMPLE, 1),
            4 => self.write(COMPOUND, 1),
            5..8 => self.assignment(),
            8 => self.jump(),
            9..11 => {
                let head = self.fill(&["if $bool"], 2);
                self.scope(&head, |it| it.statements(depth - 1));
                if self.rng.bool() {
                    self.scope("else", |it| it.statement(depth - 1));
                }
            }
            11 => self.assignment(),
            _ => self.repetition(depth - 1),
        }
    }

    fn assignment(&mut self) {
        let known = self.rng.choice(&self.variables).filter(|_| self.rng.bool()).cloned();
        let (name, ty) = known.clone().unwrap_or_else(|| (self.name('v'), self.pick(TYPES)));
        let (start, value) =
            (if known.is_some() { "" } else { "let mut " }, self.expression(ty, 3));
        self.line(&format!("{start}{name} = {value};"));
        self.line(&format!("hash = mix(hash, {name});"));
        self.variables.push((name, ty));
    }

    fn jump(&mut self) {
        let mut jumps = vec!["if $bool { hash ^= 1 }"];
        // Every thread has to reach a barrier.
        if !self.kernel.shares {
            jumps.push("if $bool { *out = !hash; return }");
        }
        if !self.counters.is_empty() {
            jumps.extend(["if $bool { break }", "if $bool { continue }"]);
        }
        self.write(&jumps, 2);
    }

    fn repetition(&mut self, depth: u32) {
        let counter = self.name('i');
        let (head, first) = match self.rng.u8(..8) {
            0 => {
                let range = self.fill(FAR_RANGES, 0);
                let first = format!("hash = mix(hash, far); let {counter} = far % 16;");
                (format!("for far in {range}"), first)
            }
            1 => {
                self.write(&["let mut next = $small;"], 0);
                let step = self.fill(&["next + $factor", "next * 2 + 1", "next + m + 1"], 0);
                ("while next < n".into(), format!("let {counter} = next; next = {step};"))
            }
            _ => (format!("for {counter} in {}", self.fill(RANGES, 0)), String::new()),
        };
        self.scope(&head, |it| {
            if !first.is_empty() {
                it.line(&first);
            }
            it.counters.push(counter);
            it.statements(depth);
            if it.rng.bool() {
                it.write(&SIMPLE[..3], 1);
            }
        });
    }

    /// Each thread writes its own slot of a shared array, which may be too small, and reads a written one.
    fn exchange(&mut self) {
        let len = self.pick(&[32, 64, 100, 256]);
        let (ty, own, other) = match (self.kernel.is_flat, self.rng.bool()) {
            (true, _) => (format!("[u64; {len}]"), "thread_idx().x", "$usize % block_dim().x"),
            (false, true) => (format!("[u64; {len}]"), "block::rank()", "block::rank() / $factor"),
            (false, false) => (
                format!("[[u64; {}]; 8]", len / 4),
                "thread_idx().y][thread_idx().x",
                "$usize % block_dim().y][block_dim().x - 1 - thread_idx().x",
            ),
        };
        self.line(&format!("let tile = shared!({ty});"));
        self.write(&[&format!("tile[{own}].set(mix(hash, x[$index]) + id as u64);")], 1);
        self.line("barrier();");
        self.write(&[&format!("hash = mix(hash, tile[{other}].get());")], 1);
        if self.rng.bool() {
            self.statement(0);
        }
        self.line("barrier();");
    }
}
