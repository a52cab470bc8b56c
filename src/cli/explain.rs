//! `hookgate explain`: a rule's documentation, or how a command or a payload would be judged.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use crate::base::exit::Exit;
use crate::claude::{self, Hook};
use crate::config::Mode;
use crate::hook::Inquiry;
use crate::pipeline::state_guards::StateGuard;
use crate::project::Project;
use crate::rules::{self, Decision, RuleId, Scope, Verdict};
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
    if let Some((id, doc)) = args.subject.as_deref().and_then(documentation) {
        if args.json {
            say_json(&json!({"rule": id, "doc": doc}))?
        } else {
            say(&format!("{id}: {doc}"))
        }
        return Ok(Exit::Done);
    }
    let payload = match &args.subject {
        Some(command) => {
            let cwd = env.cwd.as_ref().and_then(|cwd| cwd.to_str());
            json!({"cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}}).to_string()
        }
        None => {
            ensure!(!std::io::stdin().is_terminal(), "give a rule or a command, or a payload on stdin");
            claude::read_payload()?
        }
    };
    let inquiry = Inquiry::of(claude::request_of(&payload, Hook::PreTool, true, env)?.1, env)?;
    let decision = rules::decide(&inquiry.facts, inquiry.ledger());
    let explanation = Explanation::of(&inquiry, &decision);
    if args.json {
        say_json(&explanation)?
    } else {
        explanation.print(&inquiry.facts.project)
    }
    Ok(Exit::Done)
}

fn documentation(name: &str) -> Option<(&'static str, &'static str)> {
    let of_state =
        || StateGuard::ALL.into_iter().map(StateGuard::row).find(|(id, _)| id.eq_ignore_ascii_case(name));
    RuleId::named(name)
        .map(|id| (id.name(), id.rule().doc))
        .or_else(of_state)
        .or_else(|| crate::lint::named(name).map(|lint| (lint.id, lint.doc)))
}

impl<'a> Explanation<'a> {
    fn of(inquiry: &Inquiry, decision: &'a Decision) -> Self {
        let (facts, case) = (&inquiry.facts, inquiry.case());
        let runs = facts.runs.unfinished.iter().map(|run| RunLine {
            workspace: run.name(),
            position: format!("{}, {}", run.state.current_phase, run.state.status),
            applies: case.scope(run),
        });
        Self {
            blocked: decision.blocks(),
            effects: facts.effects.iter().map(|effect| describe(effect, &facts.project)).collect(),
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
        section(
            "Rules",
            rules::all().map(|rule| format!("{:<16}{}", rule.id, self.outcome(rule.id, project))),
        );
        say(if self.blocked { "Verdict: blocked" } else { "Verdict: allowed" });
    }

    fn outcome(&self, rule: RuleId, project: &Project) -> String {
        let said = self.verdicts.iter().filter(|verdict| verdict.rule == rule);
        let said: Vec<_> =
            said.filter_map(|verdict| verdict.text().lines().next().map(str::to_owned)).collect();
        match project.config.mode(rule) {
            Mode::Off => "off".to_owned(),
            _ if said.is_empty() => "allow".to_owned(),
            _ => said.join("; "),
        }
    }
}

fn section(title: &str, lines: impl Iterator<Item = String>) {
    let lines: Vec<_> = lines.map(|line| format!("  {}", one_line(&line))).collect();
    say(&if lines.is_empty() { format!("{title}: none") } else { format!("{title}:\n{}", lines.join("\n")) });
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
        Effect::Commit { repo, verb } => format!("commit (git {verb}) in {}", place(repo)),
        Effect::Switch { repo, branch, .. } => format!("switch to {branch} in {}", place(repo)),
        Effect::History { repo, change } => format!("{change} in {}", place(repo)),
        Effect::Run(invocation) => format!("run {}", invocation.program),
        Effect::Unknown(what) => format!("unknown: {what}"),
    }
}
