//! Small values and helpers that every layer uses. Nothing here does I/O.

pub mod digest;
pub mod exit;
pub mod ids;
pub mod quoting;
pub mod time;
pub mod words;
