use regex::bytes::RegexBuilder;

use super::kill_switch;
use crate::base::digest::Digest;
use crate::base::time::Time;
use crate::config::Limit;
use crate::ledger::{Repeat, SessionChange};
use crate::pipeline::halt::HaltReason;
use crate::rules::event::{Call, Event, Failure, Tool};
use crate::rules::{Decision, Rule, RuleId, Situation};
use crate::shell::{Command, Effect};

pub const RULE: Rule = Rule {
    id: RuleId("loop-breaker"),
    doc: "\
Breaks the loop of one call failing the same way again and again.

When the same call fails with the same error more than `max_retries` times, with nothing changed in
between, the agent gets advice: by default at the third failure. In a run, a call and its three retries
may fail alike, and the fifth is blocked until something changes. An agent that makes the blocked call
three times halts the run as `stuck_detected`.

Errors are compared without their timestamps, durations, temporary paths, seeds and process ids. A change
is a successful edit, a command that does more than look, a prompt from a person, a `sleep`, or a pause of
a minute. So a test that is rerun after each edit never trips it, and neither does polling.",
    allowable: true,
    in_force: |_, _| true,
    check,
    ..Rule::DEFAULT
};

const MOST_FAILURES: u64 = Limit::MaxRetries.cap() + 1;
const MOST_REFUSALS: u32 = 3;
const PAUSE_MS: u64 = 60_000;
const RECOVERY: &str = "Running it again unchanged will fail again. Read the error, and change its cause or try \
    another approach. If you are waiting for something, sleep between attempts. If you cannot fix it, stop and \
    report what fails.";
/// What differs between two runs of one failure: temporary paths, dates, times, durations, rates, ids and seeds.
const NOISE: &str = concat!(
    r#"[^\s'"]*/(?:tmp|temp|var/folders)/[^\s'":]*"#,
    r"|\d{4}[-/]\d\d[-/]\d\d(?:[T_ ]\d\d[:_-]\d\d[:_\d.-]*Z?)?|\d+:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9}(?:\d{3})?(?:\.\d+)?\b",
    r"|\b(?:\d+[hm])*\d+(?:[.,]\d+)? ?(?:ns|us|\xC2\xB5s|ms|s|m|secs?|mins?|(?:milli)?seconds?|minutes?)\b",
    r#"|(?:duration|elapsed|time)\w*["':= ]+[\d.:]+"#,
    r"|[\d.]+ ?\w+/s\b|\(\d+\) panicked|\b(?:pid|seed|node)[:= ]+\d+|\b0x[0-9a-f]{9,}",
);

fn check(case: &Situation, out: &mut Decision) {
    let repeats = case.session.map_or(&[][..], |session| &session.repeats);
    let has_failed = matches!(case.facts.event, Event::ToolFailed(..));
    if repeats.is_empty() && !has_failed {
        return;
    }
    let key = case.probe.call_digest().map(|call| Digest::of(&(call, &case.facts.caller.agent)));
    let same = repeats.iter().find(|repeat| Some(repeat.call) == key);
    if !repeats.is_empty() && is_progress(same.is_some(), case) {
        out.record(SessionChange::Changed);
    }
    match (&case.facts.event, key, same) {
        (Event::BeforeTool(call), _, Some(repeat)) => refuse(repeat, call, case, out),
        (Event::ToolFailed(call, failure), Some(key), _) if !failure.is_interrupt && !pauses(case) => {
            let repeat = counted(key, same, failure, case.facts.now);
            advise(&repeat, call, case, out);
            out.record(SessionChange::Repeated(repeat));
        }
        _ => {}
    }
}

/// Whether calls that failed before this event may now end differently.
fn is_progress(is_retry: bool, case: &Situation) -> bool {
    match &case.facts.event {
        Event::Typed => true,
        Event::AfterTool(call, _) => is_retry || may_change(call, case),
        Event::ToolFailed(_, failure) => !failure.is_interrupt && !is_retry && has_known_change(case),
        _ => false,
    }
}

fn counted(call: Digest, earlier: Option<&Repeat>, failure: &Failure, now: Time) -> Repeat {
    let error = error_digest(&failure.error);
    let is_prompt =
        |repeat: &Repeat| now.millis_since(repeat.at).saturating_sub(failure.duration_ms) < PAUSE_MS;
    let alike = earlier.filter(|repeat| repeat.error == error && is_prompt(repeat));
    Repeat { call, error, at: now, failures: alike.map_or(0, |repeat| repeat.failures) + 1, refusals: 0 }
}

fn advise(Repeat { failures, .. }: &Repeat, call: &Call, case: &Situation, out: &mut Decision) {
    if let Some(run) =
        case.own_runs_or_none().find(|run| *failures > case.limits(*run).get(Limit::MaxRetries))
    {
        let headline =
            format!("Stuck: the same {} call has failed {failures} times with the same error", call.name);
        out.warn(headline).about(run).advise(RECOVERY);
    }
}

fn refuse(repeat: &Repeat, call: &Call, case: &Situation, out: &mut Decision) {
    let is_spent = repeat.failures >= MOST_FAILURES && case.facts.now.millis_since(repeat.at) < PAUSE_MS;
    let Some(run) = case.own_runs_or_none().find(|run| is_spent && case.enforces_limits(*run)) else {
        return;
    };
    let headline = format!(
        "Stuck: this {} call has failed {} times alike, and nothing has changed",
        call.name, repeat.failures
    );
    let verdict = out.block(headline).about(run).advise(RECOVERY);
    if case.has_grant(&RULE) {
        return;
    }
    let refusals = repeat.refusals + 1;
    verdict.ending_turn(refusals > MOST_REFUSALS);
    out.record(SessionChange::Repeated(Repeat { refusals, ..*repeat }));
    if let Some(run) = run
        && refusals >= MOST_REFUSALS
    {
        kill_switch::pull(run, HaltReason::StuckDetected, case, out);
    }
}

/// Whether a call that has succeeded may have changed anything.
fn may_change(call: &Call, case: &Situation) -> bool {
    match call.tool {
        Tool::Shell(_) => {
            has_known_change(case)
                || case.has_unknown_effects()
                || !case.commands().all(|command| command.only_reads)
        }
        Tool::Reading | Tool::Other => false,
        _ => true,
    }
}

/// Whether a shell command is known to change files or git's records.
fn has_known_change(case: &Situation) -> bool {
    let is_shell = matches!(case.facts.event.call(), Some(Call { tool: Tool::Shell(_), .. }));
    let is_change =
        |effect: &Effect| matches!(effect, Effect::Write(_) | Effect::Commit { .. } | Effect::Switch { .. });
    is_shell && (case.analysis().effects().any(is_change) || case.commands().any(tends_files))
}

/// Once such a program has done its work, the same command has nothing left to write, so shows no change.
fn tends_files(command: &Command) -> bool {
    let program = command.program.as_str();
    !command.only_reads
        && matches!(program, "chmod" | "chown" | "find" | "git" | "ln" | "mkdir" | "mv" | "rm" | "rmdir")
}

fn pauses(case: &Situation) -> bool {
    case.commands().any(|command| command.program == "sleep")
}

/// The same for two errors that differ only in their noise.
fn error_digest(error: &str) -> Digest {
    let noise = RegexBuilder::new(NOISE).unicode(false).case_insensitive(true).build();
    noise.map_or_else(|_| Digest::of(error), |noise| Digest::of(&noise.replace_all(error.as_bytes(), b"")))
}

#[cfg(test)]
mod tests {
    use super::error_digest;

    #[test]
    fn errors_are_compared_without_their_noise() {
        for (first, second, alike) in [
            ("2027-01-02T10:00:01.5Z refused", "2027-01-03T11:20:09.123Z refused", true),
            ("[9:59:59] failed in 0.52s", "[10:00:03] failed in 1m2.1s", true),
            ("took 12 ms, 3µs", "took 340 ms, 71µs", true),
            ("cannot open /tmp/a8Xq/out: gone", "cannot open /tmp/tmp.Zz91/out: gone", true),
            ("# duration_ms 41.2", "# duration_ms 39.87", true),
            ("thread 'a' (1204) panicked at a.rs", "thread 'a' (77) panicked at a.rs", true),
            ("--seed 411\n121.3 runs/s", "--seed 9\n98.02 runs/s", true),
            ("(node:51) <A at 0x7f3a90c1d2e0>", "(node:902) <A at 0x7f11b0aa03d0>", true),
            ("got 0x10", "got 0x20", false),
            ("3 failed", "2 failed", false),
            ("src/a.rs:10:12: bad", "src/a.rs:11:12: bad", false),
        ] {
            assert_eq!(error_digest(first) == error_digest(second), alike, "{first} / {second}");
        }
    }
}
