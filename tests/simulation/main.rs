//! Whole runs in random repositories, with the promises about commits and pushes checked after every step.
//!
//! `HOOKGATE_SIM_SEEDS=0..1000` picks the seeds, and `HOOKGATE_SIM_BINARY` another build to try.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]
#![allow(clippy::disallowed_methods, reason = "the seeds and the binary come from the environment")]

#[path = "../support/mod.rs"]
mod support;

mod agents;
mod git_hooks;
mod orchestrator;
mod person;
mod promises;
mod world;

use std::ops::Range;
use std::panic;
use std::sync::Mutex;

const USUAL_SEEDS: Range<u64> = 0..8;

#[test]
fn every_run_keeps_the_promises_of_delivery() {
    let (seeds, failed) = (Mutex::new(support::seeds(USUAL_SEEDS)), Mutex::new(Vec::new()));
    let next_seed = || seeds.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    if panic::catch_unwind(|| world::World::new(seed).run_to_the_end()).is_err() {
                        failed.lock().unwrap().push(seed);
                    }
                }
            });
        }
    });
    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "{} seeds broke a promise: {failed:?}", failed.len());
}
