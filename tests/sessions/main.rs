//! Random sessions under a gate, played through the real binary. At every stop the gate's promises are checked
//! against a model that knows who really changed what.
//!
//! `HOOKGATE_SIM_SEEDS=0..1000` chooses the seeds.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

mod player;
#[path = "../support/mod.rs"]
mod support;
mod truth;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use player::{Player, Tally};
use support::Project;
use truth::Truth;

const USUAL_SEEDS: Range<u64> = 0..12;
const STEPS: usize = 60;

fn play(seed: u64, tally: &mut Tally) {
    let project = Project::new();
    let mut truth = Truth::new(&project, seed);
    let mut players = [0, 1].map(|number| Player::new(&project, number));
    for _ in 0..STEPS {
        let [first, second] = &mut players;
        let (player, other) = if truth.rng.u8(..3) > 0 { (first, second) } else { (second, first) };
        if truth.rng.u8(..7) == 0 {
            truth.person_edits();
        } else {
            player.step(other, &mut truth, tally);
        }
    }
    players.iter_mut().for_each(|player| player.finish(&mut truth, tally));
}

#[test]
fn no_stop_is_silent_on_unproved_work_and_no_agent_is_held_for_nothing() {
    let mut tally = Tally::default();
    let failed = Vec::from_iter(
        support::seeds(USUAL_SEEDS)
            .filter(|seed| catch_unwind(AssertUnwindSafe(|| play(*seed, &mut tally))).is_err()),
    );
    assert!(failed.is_empty(), "{} seeds failed: {failed:?}", failed.len());
    let Tally { held, passed, told, idle } = tally;
    assert!(held * passed * told * idle > 0, "some kind of stop never came up: {tally:?}");
}
