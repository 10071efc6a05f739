//! BLAS on pointers, with the classic arguments in the classic order.
//!
//! Matrices are column-major. A vector's pointer is its lowest address, so with a negative increment it
//! points at the last element. Where a complex routine has no real form, a real type runs its plain twin:
//! `herk` of `f32` is `syrk`.
//!
//! # Safety
//! For every function here:
//! 1. Each pointer must reach the elements that the sizes describe, in memory of the stream's device, until
//!    the work is over. In a capture, that is until the graph's last replay is.
//! 2. No element of an output may be an element of another argument.
//! 3. The runtime does not know what the work uses. Order other streams yourself, or make the call
//!    inside [`Stream::using`](hip::Stream::using).

/// Defines routines from their parameters, their rules, and their classic names for the four types.
macro_rules! routines {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($argument:ident: $type:ty),*)
        where $($rule:ident($checked:ident $(, $limit:expr)?)),*
        => $classic:tt $(and then ($($again:ident),*))?;
    )*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        /// See [the module](crate::raw#safety).
        #[inline]
        pub unsafe fn $name<'a, T: Scalar>(
            on: impl Into<Blas<'a>>,
            $($argument: $type),*
        ) -> Result<()> {
            let (on, routine) = (on.into(), stringify!($name));
            hip::traced!(concat!("hip_blas::raw::", stringify!($name)), on $(, $argument)*).run(|| {
                $(check::$rule(stringify!($checked), $checked $(, $limit)?)?;)*
                match on.usual_engine() {
                    // SAFETY: the caller's duty.
                    #[cfg(not(hip_device))]
                    Engine::Vendor if !on.is_on_cpu() => unsafe {
                        vendor::routine!(on.stream, $name $classic ($($argument),* $($(, $again)*)?))
                    },
                    #[cfg(not(hip_device))]
                    Engine::Cpu if on.is_on_cpu() => {
                        // SAFETY: likewise.
                        unsafe { cpu::run(on.stream, routine, move || cpu::$name($($argument),*)) }
                    }
                    _ => Err(on.lacks(routine)),
                }
            })
        }
    )*};
}

mod gemm;
mod routines;

pub(crate) use gemm::multiply;
pub use gemm::{gemm, gemm_batched, gemm_strided_batched};
pub use routines::*;
