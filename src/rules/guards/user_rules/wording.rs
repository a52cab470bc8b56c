//! What is said when one of the user's rules fires.

use crate::base::words::some_of;
use crate::config::{RuleAction, Trigger, UserRule};
use crate::rules::guards::afterwards::CAVEAT;
use crate::rules::matching::{Act, Subject};
use crate::rules::{Decision, RuleId, Severity, Situation};
use crate::shell::Command;

/// An act that a rule is about, with all that it and the acts like it touch.
pub struct Firing<'a> {
    pub act: &'a Act<'a>,
    pub subjects: Vec<String>,
}

impl Firing<'_> {
    /// Whether one sentence can be about both.
    pub fn is_like(&self, other: &Act) -> bool {
        let id = |act: &Act| act.command.map(|command| command.id);
        self.act.kind == other.kind && id(self.act) == id(other)
    }

    pub fn say_before(&self, rule: &UserRule, action: RuleAction, situation: &Situation, out: &mut Decision) {
        let tool = situation.facts.event.call().map_or("", |call| &call.name);
        let actor = self.act.command.map_or(tool.to_owned(), name_of);
        let (verb, subjects) = (verbs(self.act.kind).0, self.subjects());
        let with_text = if rule.text.is_empty() { "" } else { ", with text that the rule is about" };
        let deed = match self.act.kind {
            Trigger::Run | Trigger::Tool => format!("this would {verb} {subjects}"),
            _ => format!("{actor} would {verb} {subjects}"),
        };
        let way_out = format!(
            "Do not look for another way to do the same. If it is needed, tell the user, who can type: ! hookgate allow {}",
            rule.name
        );
        let (severity, advice) = match action {
            RuleAction::Block => (Severity::Block, format!("{}\n{way_out}", rule.message)),
            RuleAction::Ask => (Severity::Ask, rule.message.clone()),
            RuleAction::Warn => (Severity::Warning, rule.message.clone()),
        };
        self.say(rule, severity, &format!("{deed}{with_text}"), &advice, out);
    }

    pub fn say_afterwards(&self, rule: &UserRule, severity: Severity, out: &mut Decision) {
        let deed = format!("during this call, something {} {}", verbs(self.act.kind).1, self.subjects());
        let advice = format!("{}\n{CAVEAT} Tell the user.", rule.message);
        self.say(rule, severity, &deed, &advice, out);
    }

    /// The log gets none of the command's text.
    fn say(&self, rule: &UserRule, severity: Severity, deed: &str, advice: &str, out: &mut Decision) {
        let verdict = out.say_as(RuleId::of_users(&rule.name), severity, format!("{}: {deed}", rule.name));
        verdict.advise(advice.trim()).log_as(format!("{}: {}", rule.name, self.act.kind.key()));
    }

    fn subjects(&self) -> String {
        let mut subjects = Vec::from_iter(&self.subjects);
        subjects.sort();
        subjects.dedup();
        some_of(subjects, 5)
    }
}

pub fn shown(subject: &Subject, situation: &Situation) -> String {
    match subject {
        Subject::File(path) => situation.facts.shown(path),
        Subject::Command(pattern) => format!("`{pattern}`"),
        Subject::Branch(name) | Subject::Tool(name) => (*name).to_owned(),
    }
}

fn name_of(command: &Command) -> String {
    match command.subcommand() {
        Some(subcommand) if command.program == "git" => format!("`git {subcommand}`"),
        _ => format!("`{}`", command.program),
    }
}

/// For what is about to happen, and for what has.
fn verbs(kind: Trigger) -> (&'static str, &'static str) {
    match kind {
        Trigger::Write => ("change", "changed"),
        Trigger::Delete => ("delete", "deleted"),
        Trigger::Read => ("read", "read"),
        Trigger::Run => ("run", "ran"),
        Trigger::Commit => ("commit on", "committed on"),
        Trigger::Push => ("push to", "pushed to"),
        Trigger::ForcePush => ("force a push to", "forced a push to"),
        Trigger::Switch => ("switch to", "switched to"),
        Trigger::Tool => ("use", "used"),
    }
}
