//! The symbols that the compiler binds math calls to: `__hip_` and the function's name in C.

use super::{approximate, gamma, portable};

macro_rules! export {
    ($prefix:literal $name:ident $suffix:literal ($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block) => {
        const _: () = {
            #[unsafe(export_name = concat!($prefix, stringify!($name), $suffix))]
            extern "C" fn $name($($argument: $type),*) $(-> $result)? $body
        };
    };
}

macro_rules! accurate {
    ($($name:ident($($argument:ident),*))*) => {$(
        export!("__hip_" $name "f" ($($argument: f32),*) -> f32 { portable::$name($($argument),*) });
        export!("__hip_" $name "" ($($argument: f64),*) -> f64 { portable::$name($($argument),*) });
    )*};
}

macro_rules! approximate {
    ($($name:ident($($argument:ident),*))*) => {$(
        export!("__hip_approximate_" $name "f" ($($argument: f32),*) -> f32 { approximate::$name($($argument),*) });
    )*};
}

macro_rules! irregular {
    ($float:ty, $suffix:literal, $reentrant:literal) => {
        export!("__hip_" powi $suffix (x: $float, n: i32) -> $float { portable::powi(x, n) });
        export!("__hip_" lgamma $reentrant (x: $float, sign: &mut i32) -> $float {
            *sign = if gamma::is_gamma_negative(x) { -1 } else { 1 };
            portable::lgamma(x)
        });
    };
}

accurate! {
    sin(x) cos(x) tan(x) asin(x) acos(x) atan(x) atan2(y, x)
    sinh(x) cosh(x) tanh(x) asinh(x) acosh(x) atanh(x)
    exp2(x) exp10(x) expm1(x) log(x) log2(x) log10(x) log1p(x)
    pow(x, y) cbrt(x) hypot(x, y) fmod(x, y) fdim(x, y) round(x)
    erf(x) erfc(x) lgamma(x) tgamma(x)
}

approximate! {
    exp(x) exp2(x) exp10(x) log(x) log2(x) log10(x) sin(x) cos(x) tan(x) pow(x, y) tanh(x)
}

export!("__hip_" exp "f" (x: f32) -> f32 { super::exp::exp_by_hardware(x) });
export!("__hip_" exp "" (x: f64) -> f64 { portable::exp(x) });
irregular!(f32, "f", "f_r");
irregular!(f64, "", "_r");
