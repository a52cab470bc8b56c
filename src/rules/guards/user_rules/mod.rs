mod filters;
mod wording;

use self::wording::Firing;
use super::afterwards;
use crate::config::{Mode, Problem, RuleAction, Trigger, UserRule};
use crate::rules::event::Event;
use crate::rules::matching::{self, Act, Matcher, text};
use crate::rules::{self, Action, Decision, Rule, RuleId, Seen, Severity, Situation};
use crate::shell::{Repo, RunPattern, WriteKind};

pub const RULE: Rule = Rule {
    id: RuleId("user-rules"),
    doc: "\
The `[[rule]]` tables of your own config and of the project's.

Each judges what a call does, with or without a run, and blocks it, asks you or warns the agent. What a
command with unknown effects has written, deleted or committed is judged once it has run. Each rule has its
own name in `[rules]`, `allow`, `log` and `explain`. docs/rules.md has the keys and recipes.",
    check,
    ..Rule::DEFAULT
};

/// The fault for which the rule is dropped, of those that the config's reader cannot see. This compiles regexes.
pub fn fault_of(rule: &UserRule) -> Option<Problem> {
    let commands =
        rule.triggers.iter().filter(|(trigger, _)| *trigger == Trigger::Run).flat_map(|(_, texts)| texts);
    let bad_command = |text: &String| RunPattern::parse(text).err().map(|cause| format!("in `run`, {cause}"));
    let bad_regex =
        |text: &String| text::compile(text).err().map(|cause| format!("`text` is no regex: {cause}"));
    let taken = rules::named(&rule.name).map(|_| "a built-in rule has that name".to_owned());
    let cause = taken
        .or_else(|| commands.clone().find_map(bad_command))
        .or_else(|| rule.text.iter().find_map(bad_regex));
    Some(rule.fault(&cause?))
}

/// Whether the rule fires on the upcoming call in some branch, phase and agent, if the files were there.
pub fn fires_on_example(rule: &UserRule, situation: &Situation) -> bool {
    firing(rule, &matching::predicted(situation), true, situation).is_some()
}

fn check(situation: &Situation, out: &mut Decision) {
    if situation.config().rules.is_empty() {
        return;
    }
    match situation.facts.event {
        Event::BeforeTool(_) => judge_before(situation, out),
        Event::AfterTool(..) | Event::ToolFailed(..) => {
            situation.probe.seen_for_rules().iter().for_each(|seen| judge_afterwards(seen, situation, out));
        }
        // Finding these costs too much for every call.
        Event::SessionStart(_) | Event::Typed => {
            situation.config().rules.iter().for_each(|rule| _ = report_fault(rule, out));
        }
        _ => {}
    }
}

fn judge_before(situation: &Situation, out: &mut Decision) {
    let acts = matching::predicted(situation);
    let is_vague =
        situation.has_unknown_effects() || situation.writes().any(|write| write.kind == WriteKind::Within);
    let mut to_watch = Vec::new();
    for (index, rule) in situation.config().rules.iter().enumerate() {
        let Some(action) = situation.config().action_of(rule) else { continue };
        match firing(rule, &acts, false, situation) {
            Some(_) if report_fault(rule, out) => {}
            Some(firing) => firing.say_before(rule, action, situation, out),
            None if is_vague && can_be_watched(rule, situation) => to_watch.push(index),
            None => {}
        }
    }
    if !to_watch.is_empty() {
        out.act_if_allowed(Action::WatchForRules(to_watch));
    }
}

fn can_be_watched(rule: &UserRule, situation: &Situation) -> bool {
    let is_seen = [Trigger::Write, Trigger::Delete, Trigger::Commit, Trigger::Switch]
        .into_iter()
        .any(|kind| rule.has(kind));
    let is_on = situation.config().mode_for(rule, afterwards::RULE.id.name()) != Mode::Off;
    is_seen && is_on && rule.text.is_empty() && filters::fit_call(rule, situation)
}

fn judge_afterwards(seen: &Seen, situation: &Situation, out: &mut Decision) {
    let acts = matching::observed(seen);
    for rule in seen.rules.iter().filter_map(|index| situation.config().rules.get(*index)) {
        if let Some((action, firing)) =
            situation.config().action_of(rule).zip(firing(rule, &acts, false, situation))
            && fault_of(rule).is_none()
        {
            let only_warns = situation.config().mode_for(rule, afterwards::RULE.id.name()) == Mode::Warn;
            let severity =
                if action == RuleAction::Block && !only_warns { Severity::Block } else { Severity::Warning };
            firing.say_afterwards(rule, severity, out);
        }
    }
}

/// The first act that sets off any of the rule's triggers and meets all its filters, and the like ones after it.
fn firing<'a>(
    rule: &'a UserRule,
    acts: &'a [Act<'a>],
    is_example: bool,
    situation: &Situation,
) -> Option<Firing<'a>> {
    let is_protected = |branch: &str| filters::is_protected(branch, rule, situation);
    let is_concerned = |repo: &Repo| situation.is_of_project(repo);
    let mut found: Option<Firing> = None;
    for (trigger, patterns) in &rule.triggers {
        let mut matcher = Matcher::new(*trigger, patterns, &is_protected, &is_concerned, situation);
        (matcher.except, matcher.assumes_files) = (&rule.except, is_example);
        for act in acts {
            if found.as_ref().is_some_and(|found| !found.is_like(act)) {
                continue;
            }
            let mut subjects = matcher.subjects(act);
            subjects.retain(|subject| {
                (is_example
                    || (filters::fit_call(rule, situation)
                        && filters::fit_branch(rule, act, subject, situation)))
                    && (rule.text.is_empty() || text::is_found(&rule.text, act, subject, situation))
            });
            if !subjects.is_empty() {
                let shown = subjects.iter().map(|subject| wording::shown(subject, situation));
                found.get_or_insert(Firing { act, subjects: Vec::new() }).subjects.extend(shown);
            }
        }
    }
    found
}

/// Says whether the rule has one.
fn report_fault(rule: &UserRule, out: &mut Decision) -> bool {
    let Some(fault) = fault_of(rule) else { return false };
    let warning = format!("hookgate: {}: {}", rule.place, fault.message);
    out.warn_user(&warning).once_per(&warning).log_as(format!("the rule {} is ignored", rule.name));
    true
}
