//! The frame of a random kernel, and the state kept while it is written.

use fastrand::Rng;

/// A kernel's source, and what its launches have to respect.
pub struct Kernel {
    pub text: String,
    /// Whether it is for launches in one dimension alone.
    pub is_flat: bool,
    /// Whether its threads exchange values across barriers.
    pub shares: bool,
    pub max_threads: Option<usize>,
}

impl Kernel {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (is_flat, shares) = (rng.bool(), rng.u8(..4) == 0);
        let max_threads = (rng.u8(..4) == 0).then(|| 32 << rng.u8(..4));
        let option = max_threads.map(|most| format!("(max_threads = {most})")).unwrap_or_default();
        let text = format!(
            "#[hip::kernel{option}]
fn seed_{seed}(x: &[u32], y: &[f32], sizes: [usize; 2], a: usize, b: usize, mut record: Record, mut choice: Choice, out: Disjoint<u64>) {{
    let Some((id, out)) = out.into_iter().next() else {{ return }};
    let ([n, m], mut hash) = (sizes, 0_u64);
"
        );
        let kernel = Self { text, is_flat, shares, max_threads };
        let mut writer = Writer {
            rng,
            kernel,
            variables: Vec::new(),
            counters: Vec::new(),
            names: 0,
            indent: 1,
        };
        writer.body();
        writer.kernel.text += "    *out = hash;\n}\n\n";
        writer.kernel
    }
}

pub struct Writer {
    pub rng: Rng,
    pub kernel: Kernel,
    /// The mutable variables in scope, each with its type.
    pub variables: Vec<(String, &'static str)>,
    /// The counters of the loops around this place.
    pub counters: Vec<String>,
    names: usize,
    indent: usize,
}

impl Writer {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn name(&mut self, letter: char) -> String {
        self.names += 1;
        format!("{letter}{}", self.names)
    }

    pub fn line(&mut self, text: &str) {
        self.kernel.text += &format!("{}{text}\n", "    ".repeat(self.indent));
    }

    /// Writes `head { .. }`, whose variables and counters end with it.
    pub fn scope(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        let (variables, counters) = (self.variables.len(), self.counters.len());
        self.line(&format!("{head} {{"));
        self.indent += 1;
        inside(self);
        self.indent -= 1;
        self.line("}");
        self.variables.truncate(variables);
        self.counters.truncate(counters);
    }

    /// Picks a template, and fills each hole such as `$u32` or `$index` with an expression of that kind.
    pub fn fill(&mut self, templates: &[&str], depth: u32) -> String {
        let (mut rest, mut text) = (self.pick(templates), String::new());
        while let Some((before, after)) = rest.split_once('$') {
            let end = after.find(|it: char| !it.is_alphanumeric()).unwrap_or(after.len());
            text += before;
            text += &self.expression(&after[..end], depth);
            rest = &after[end..];
        }
        text + rest
    }
}
