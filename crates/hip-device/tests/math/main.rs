//! The math library against higher-precision references and against `std`.

mod accuracy;
mod exact;
mod precise;
mod reference;
mod sample;
mod special;
mod variants;
