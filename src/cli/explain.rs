//! `hookgate explain`: a rule's documentation, or how a command or a payload would be judged.

use std::collections::BTreeMap;
use std::io::IsTerminal;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::rule_overview;
use crate::base::exit::Exit;
use crate::claude::{self, Hook};
use crate::config::Mode;
use crate::hook::{HookCall, HookRequest};
use crate::pipeline::state_guards::StateGuard;
use crate::project::Project;
use crate::rules::{self, Decision, RuleId, Scope, Severity, Situation, Verdict};
use crate::shell::{Effect, Repo, WriteKind};
use crate::sys::env::Env;
use crate::sys::terminal::{one_line, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id, or a shell command [default: a hook payload on stdin]
    subject: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Explanation<'a> {
    blocked: bool,
    /// Whether the user would be asked.
    asked: bool,
    /// The rule that would run the gate, which `explain` does not.
    not_run: Option<RuleId>,
    effects: Vec<String>,
    runs: Vec<RunLine>,
    verdicts: &'a [Verdict],
}

#[derive(Serialize)]
struct RunLine {
    workspace: String,
    position: String,
    /// `None` if the run does not apply.
    applies: Option<Scope>,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    if let Some((id, doc)) = args.subject.as_deref().and_then(|name| documentation(name, env)) {
        if args.json {
            say_json(&json!({"rule": id, "doc": doc}))?
        } else {
            say(&format!("{id}: {doc}"))
        }
        return Ok(Exit::Done);
    }
    let payload;
    let request = match &args.subject {
        Some(command) => HookRequest::of_command(command, env.cwd.clone(), env),
        None => {
            ensure!(!std::io::stdin().is_terminal(), "give a rule or a command, or a payload on stdin");
            payload = claude::read_payload()?;
            claude::request_of(&payload, Hook::PreTool, true, env)?.1
        }
    };
    let call = HookCall::new(request, env)?;
    let decision = call.decide();
    let explanation = call.inspect(|situation| Explanation::of(situation, &decision));
    if args.json {
        say_json(&explanation)?
    } else {
        explanation.print(&call.facts.project)
    }
    Ok(Exit::Done)
}

fn documentation<'a>(name: &'a str, env: &Env) -> Option<(&'a str, String)> {
    let of_state =
        || StateGuard::ALL.into_iter().map(StateGuard::row).find(|(id, _)| id.eq_ignore_ascii_case(name));
    let of_lint = || crate::lint::named(name).map(|lint| (lint.id, lint.doc));
    let of_user = || Some((name, rule_overview::described(name, &Project::current(env).ok()?.config)?));
    let owned = |(id, doc): (&'a str, &str)| (id, doc.to_owned());
    let of_guard = rules::named(name).map(|rule| (rule.id.name(), rule.doc));
    of_guard.map(owned).or_else(of_user).or_else(|| of_state().or_else(of_lint).map(owned))
}

impl<'a> Explanation<'a> {
    fn of(situation: &Situation, decision: &'a Decision) -> Self {
        let facts = situation.facts;
        let runs = facts.runs.unfinished.iter().map(|run| RunLine {
            workspace: run.name(),
            position: format!("{}, {}", run.state.current_phase, run.state.status),
            applies: situation.scope(run),
        });
        Self {
            blocked: decision.blocks(),
            asked: decision.verdicts.iter().any(|verdict| verdict.severity == Severity::Ask),
            effects: effects_of(situation),
            not_run: decision.gate_request.as_ref().map(|request| request.rule),
            runs: runs.collect(),
            verdicts: &decision.verdicts,
        }
    }

    fn print(&self, project: &Project) {
        section("Effects", self.effects.iter().cloned());
        section(
            "Runs",
            self.runs.iter().map(|run| {
                let applies = if run.applies.is_some() { "applies" } else { "stale or paused" };
                format!("{} ({}): {applies}", run.workspace, run.position)
            }),
        );
        let built_in = rules::all().map(|rule| (rule.id, rule.mode(&project.config) == Mode::Off));
        let own = project
            .config
            .rules
            .iter()
            .map(|rule| (RuleId::of_users(&rule.name), project.config.action_of(rule).is_none()));
        section(
            "Rules",
            built_in.chain(own).map(|(id, is_off)| format!("{id:<17} {}", self.outcome(id, is_off))),
        );
        say(match self.not_run {
            _ if self.blocked => "Verdict: blocked",
            _ if self.asked => "Verdict: the user is asked",
            Some(_) => "Verdict: blocked if the gate fails",
            None => "Verdict: allowed",
        });
    }

    fn outcome(&self, rule: RuleId, is_off: bool) -> String {
        let said = self.verdicts.iter().filter(|verdict| verdict.rule == rule);
        let said: Vec<_> =
            said.filter_map(|verdict| verdict.text().lines().next().map(str::to_owned)).collect();
        match is_off {
            true => "off".to_owned(),
            _ if self.not_run == Some(rule) => "not run; the hook would run its commands now".to_owned(),
            _ if said.is_empty() => "allow".to_owned(),
            _ => said.join("; "),
        }
    }
}

fn section(title: &str, lines: impl Iterator<Item = String>) {
    let lines: Vec<_> = lines.map(|line| format!("  {}", one_line(&line))).collect();
    say(&if lines.is_empty() { format!("{title}: none") } else { format!("{title}:\n{}", lines.join("\n")) });
}

/// Each command, followed by what it causes.
fn effects_of(situation: &Situation) -> Vec<String> {
    let mut by_command: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for command in situation.commands() {
        by_command.insert(Some(command.id), vec![format!("run {}", command.program)]);
    }
    for (cause, effect) in situation.analysis().caused() {
        by_command
            .entry(cause.map(|command| command.id))
            .or_default()
            .push(describe(effect, &situation.facts.project));
    }
    for (cause, read) in situation.analysis().reads() {
        let line = format!("read {}", situation.facts.shown(&read.path));
        by_command.entry(cause.map(|command| command.id)).or_default().push(line);
    }
    by_command.into_values().flatten().collect()
}

fn describe(effect: &Effect, project: &Project) -> String {
    let place = |repo: &Repo| match repo {
        Repo::WorkTree(path) | Repo::NoneAt(path) => project.shown(path),
        Repo::Unknown => "an unknown repository".to_owned(),
    };
    match effect {
        Effect::Write(write) => {
            let verb = match write.kind {
                WriteKind::File => "write",
                WriteKind::Folder => "create folder",
                WriteKind::Remove => "remove",
                WriteKind::Within => "write within",
            };
            format!("{verb} {}", project.shown(&write.path))
        }
        Effect::Commit { repo, verb, branch, pulls_upstream } => {
            let branch = branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
            let note = if *pulls_upstream { ", only from its upstream" } else { "" };
            format!("commit (git {verb}){branch} in {}{note}", place(repo))
        }
        Effect::Push { repo, branch, source, is_forced } => {
            let target = branch.as_deref().unwrap_or("a tag or an unknown ref");
            match source {
                Some(source) if *is_forced => {
                    format!("push {source} to {target} by force from {}", place(repo))
                }
                Some(source) => format!("push {source} to {target} from {}", place(repo)),
                None => format!("push the deletion of {target} from {}", place(repo)),
            }
        }
        Effect::Discard { repo } => format!("discard uncommitted work in {}", place(repo)),
        Effect::Switch { repo, branch, .. } => format!("switch to {branch} in {}", place(repo)),
        Effect::History { repo, change } => format!("{change} in {}", place(repo)),
        Effect::Unknown(what) => format!("unknown: {what}"),
    }
}
