//! Small values and helpers that every layer uses. Nothing here does I/O.

pub mod digest;
pub(crate) mod exit;
pub(crate) mod ids;
pub mod patterns;
pub(crate) mod quoting;
pub mod time;
pub(crate) mod words;
