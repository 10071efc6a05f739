//! The macros that declare device variables.

/// Declares variables that the host sets and kernels read, as `__constant__` does.
///
/// Each is a [`Constant`](crate::Constant) of plain data, with a copy on each device that starts with the
/// given value. The host uses [`Stream::set`](crate::Stream::set) and [`Stream::get`](crate::Stream::get).
///
/// ```
/// hip::constant! {
///     pub static WEIGHTS: [f32; 3] = [0.25, 0.5, 0.25];
/// }
/// ```
#[macro_export]
macro_rules! constant {
    ($($statics:tt)*) => { $crate::__variables! { Constant $($statics)* } };
}

/// Declares variables that the host and kernels read and write, as `__device__` does.
///
/// Each is a [`Global`](crate::Global), and is otherwise like those of [`constant!`].
///
/// ```
/// hip::global! {
///     static HITS: u32 = 0;
/// }
/// ```
#[macro_export]
macro_rules! global {
    ($($statics:tt)*) => { $crate::__variables! { Global $($statics)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __variables {
    ($kind:ident $($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty = $initial:expr;)*) => {$(
        $(#[$attribute])*
        $visibility static $name: $crate::$kind<$type, { $crate::__variable_key!($name) }> = {
            const __INITIAL: $type = $initial;
            $crate::__declare!($name, &__INITIAL);
            // SAFETY: that was the declaration.
            unsafe { $crate::$kind::new(__INITIAL) }
        };
    )*};
}

/// The same in every pass.
#[doc(hidden)]
#[macro_export]
macro_rules! __variable_key {
    ($name:ident) => {
        $crate::__private::abi::hash(&[
            match ::core::option_env!("CARGO_PKG_VERSION") {
                ::core::option::Option::Some(version) => version,
                ::core::option::Option::None => "",
            },
            ::core::concat!(
                ::core::module_path!(),
                " ",
                ::core::stringify!($name),
                " ",
                ::core::line!()
            ),
        ])
    };
}

#[cfg(not(hip_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! __declare {
    ($name:ident, $initial:expr) => {
        $crate::__private::submit! {
            $crate::__private::variables::Declaration {
                key: $crate::__variable_key!($name),
                name: ::core::stringify!($name),
                create: |stream| $crate::__private::variables::create(stream, $initial),
            }
        }
    };
}

/// A GPU runs nothing before `main`.
#[cfg(hip_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! __declare {
    ($name:ident, $initial:expr) => {};
}
