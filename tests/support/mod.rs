//! The harness for tests through the real binary: a scratch project, payloads to send, and the reply.
#![allow(dead_code, unused_imports, reason = "each test target uses its own part of the harness")]
#![allow(clippy::disallowed_methods, reason = "the harness builds the environment that the binary reads")]

mod payloads;
mod project;
mod reply;
mod session;

pub use payloads::{bash, event, post, pre, spawn, write};
pub use project::{BINARY, BRANCH, Project};
pub use reply::Reply;
pub use session::{OpenCall, Session, let_clock_tick};

/// A path in this crate's own source tree.
pub fn source_path(relative: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The seeds that a simulation plays.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(given) = std::env::var("HOOKGATE_SIM_SEEDS") else { return usual };
    let (first, end) = given.split_once("..").expect("HOOKGATE_SIM_SEEDS is a range, such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}
