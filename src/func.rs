/// Wraps a closure, or a function's name, so that a kernel can take it.
///
/// The closure captures by value, and only [`Value`](crate::Value)s. Give its parameters their types. To
/// read buffers or call other wrapped closures, list them first: inside, a buffer is a `&[T]`.
///
/// ```
/// use hip::prelude::*;
///
/// #[hip::kernel]
/// fn generate(f: impl Fn(usize) -> f32, out: Disjoint<f32>) {
///     for (i, out) in out {
///         *out = f(i);
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let (x, mut steps) = (stream.upload(&[1.0f32, 4.0, 9.0])?, stream.zeros(2)?);
/// let gain = 10.0;
/// let step = hip::func!([x, next = &x[1..]] |i: usize| gain * (next[i] - x[i]));
/// generate(step, &mut steps).launch(&stream, 2)?;
/// assert_eq!(steps.to_vec()?, [30.0, 50.0]);
/// # Ok::<(), hip::Error>(())
/// ```
#[macro_export]
macro_rules! func {
    ([$($listed:tt)*] | $($rest:tt)*) => { $crate::func!([$($listed)*] move | $($rest)*) };
    ([$($listed:tt)*] || $($rest:tt)*) => { $crate::func!([$($listed)*] move || $($rest)*) };
    ([$($name:ident $(= $value:expr)?),* $(,)?] $closure:expr $(,)?) => {{
        $crate::kernels!();
        $crate::__private::keep_image!();
        #[allow(unused_imports)]
        use $crate::__private::Capture as _;
        $crate::__private::closure::<$crate::__private::site!($closure), _, _, _>(
            $crate::__nested!($(($crate::__first!($($value,)? $name,).captured()))*),
            move |$crate::__nested!($(($name))*)| $closure,
        )
    }};
    ([$($listed:tt)*] $($rest:tt)*) => {
        ::core::compile_error!("expected `[name, name = &buffer, ..]` and then a closure")
    };
    ($($closure:tt)*) => { $crate::func!([] $($closure)*) };
}

/// `(a) (b)` becomes `(a, (b, ()))`, as a value or as a pattern.
#[doc(hidden)]
#[macro_export]
macro_rules! __nested {
    () => { () };
    (($($first:tt)*) $($rest:tt)*) => { ($($first)*, $crate::__nested!($($rest)*)) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __first {
    ($first:expr, $($rest:expr,)*) => {
        $first
    };
}
