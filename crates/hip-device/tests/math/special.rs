//! Zeros, infinities, NaNs and the ends of the range.

macro_rules! tests {
    ($float:ident) => {
        mod $float {
            use hip_device::math::portable::*;

            const INF: $float = $float::INFINITY;
            const NAN: $float = $float::NAN;
            const MAX: $float = $float::MAX;
            const LEAST: $float = $float::from_bits(1);
            const ODD: $float = 2.0 / $float::EPSILON - 1.0;

            type Unary = fn($float) -> $float;
            type Binary = fn($float, $float) -> $float;

            fn edges() -> impl Iterator<Item = $float> {
                let normal = $float::MIN_POSITIVE;
                [0.0, LEAST, normal, 0.5, 1.0, 2.0, 2.5, 3.0, 2000.0, ODD, MAX, INF, NAN]
                    .into_iter()
                    .flat_map(|x| [x, -x])
            }

            /// Zeros, ones and infinities must match exactly. The system's other results are inexact.
            fn agree(ours: $float, expected: $float) -> bool {
                let slack = if [0.0, 1.0, INF].contains(&expected.abs()) { 0 } else { 4 };
                ours.to_bits().abs_diff(expected.to_bits()) <= slack
                    || (ours.is_nan() && expected.is_nan())
            }

            #[test]
            fn functions_of_one_argument_agree_with_std() {
                let functions: [(&str, Unary, Unary); _] = [
                    ("sin", sin, $float::sin),
                    ("cos", cos, $float::cos),
                    ("tan", tan, $float::tan),
                    ("asin", asin, $float::asin),
                    ("acos", acos, $float::acos),
                    ("atan", atan, $float::atan),
                    ("sinh", sinh, $float::sinh),
                    ("cosh", cosh, $float::cosh),
                    ("tanh", tanh, $float::tanh),
                    ("exp", exp, $float::exp),
                    ("exp2", exp2, $float::exp2),
                    ("exp10", exp10, |x| $float::powf(10.0, x)),
                    ("expm1", expm1, $float::exp_m1),
                    ("log", log, $float::ln),
                    ("log2", log2, $float::log2),
                    ("log10", log10, $float::log10),
                    ("log1p", log1p, $float::ln_1p),
                    ("cbrt", cbrt, $float::cbrt),
                    ("round", round, $float::round),
                ];
                for (name, ours, system) in functions {
                    for x in edges() {
                        assert!(agree(ours(x), system(x)), "{name}({x:e}) = {:e}", ours(x));
                    }
                }
            }

            #[test]
            fn functions_of_two_arguments_agree_with_std() {
                let functions: [(&str, Binary, Binary); _] = [
                    ("atan2", atan2, $float::atan2),
                    ("pow", pow, $float::powf),
                    ("hypot", hypot, $float::hypot),
                    ("fmod", fmod, |x, y| x % y),
                ];
                for (name, ours, system) in functions {
                    for (x, y) in edges().flat_map(|x| edges().map(move |y| (x, y))) {
                        let result = ours(x, y);
                        assert!(agree(result, system(x, y)), "{name}({x:e}, {y:e}) = {result:e}");
                    }
                }
            }

            #[test]
            fn other_functions_follow_c() {
                let arguments = [0.0, -0.0, INF, -INF, NAN];
                let functions: [(&str, Unary, [$float; 5]); _] = [
                    ("asinh", asinh, [0.0, -0.0, INF, -INF, NAN]),
                    ("acosh", acosh, [NAN, NAN, INF, NAN, NAN]),
                    ("atanh", atanh, [0.0, -0.0, NAN, NAN, NAN]),
                    ("erf", erf, [0.0, -0.0, 1.0, -1.0, NAN]),
                    ("erfc", erfc, [1.0, 1.0, 0.0, 2.0, NAN]),
                    ("lgamma", lgamma, [INF, INF, INF, INF, NAN]),
                    ("tgamma", tgamma, [INF, -INF, INF, NAN, NAN]),
                    ("rsqrt", hip_device::math::rsqrt, [INF, -INF, 0.0, NAN, NAN]),
                    ("fdim(x, 0)", |x| fdim(x, 0.0), [0.0, 0.0, INF, 0.0, NAN]),
                ];
                for (name, function, results) in functions {
                    for (x, expected) in arguments.into_iter().zip(results) {
                        assert!(agree(function(x), expected), "{name}({x}) = {}", function(x));
                    }
                }
            }

            #[test]
            fn zeros_and_poles_are_exact() {
                let results = [
                    (acosh(1.0), 0.0),
                    (atanh(-1.0), -INF),
                    (lgamma(1.0), 0.0),
                    (lgamma(2.0), 0.0),
                    (lgamma(-3.0), INF),
                    (lgamma(MAX), INF),
                    (tgamma(-3.0), NAN),
                    (tgamma(-LEAST), -INF),
                    (tgamma(-200.5), -0.0),
                    (tgamma(-201.5), 0.0),
                ];
                for (row, (result, expected)) in results.into_iter().enumerate() {
                    assert!(agree(result, expected), "row {row} gives {result}");
                }
            }
        }
    };
}

tests!(f32);
tests!(f64);
