//! `hookgate lint`: finds the hooks that silently do nothing.

use std::collections::{BTreeMap, HashSet};
use std::io::{IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::Exit;
use crate::config::Config;
use crate::env::Env;
use crate::lint::discovery::{self, Target};
use crate::lint::render::{self, Format};
use crate::lint::{self, Finding, Place, Severity, Source};
use crate::project::Project;
use crate::terminal::complain;
use crate::{files, json, paths, words};

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for stdin [default: the current project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Apply the fixes that are safe
    #[arg(long)]
    fix: bool,
    /// Do not report these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule)]
    ignore: Vec<String>,
    /// Accept an event that is newer than hookgate
    #[arg(long, value_name = "EVENT", value_delimiter = ',')]
    known_event: Vec<String>,
}

fn rule(id: &str) -> Result<String, String> {
    lint::named(id)
        .map(|lint| lint.id.to_owned())
        .ok_or_else(|| words::unknown("rule", id, lint::all().map(|lint| lint.id)))
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = Project::current(env)?;
    let whole_project = [PathBuf::from(paths::shown(&project.root.path, &project.cwd))];
    let mut linter = Linter {
        args,
        env,
        project,
        configs: BTreeMap::new(),
        files: 0,
        failed: false,
        findings: Vec::new(),
    };
    for path in if args.paths.is_empty() { &whole_project[..] } else { &args.paths } {
        linter.path(path).unwrap_or_else(|error| linter.give_up(&error));
    }
    // Several configs may run one script.
    let mut seen = HashSet::new();
    linter.findings.retain(|finding| {
        seen.insert((finding.source.path.clone(), finding.span.start, finding.message.clone()))
    });

    let format = if args.json { Format::Json } else { args.format };
    let colour = std::io::stdout().is_terminal() && env.var("NO_COLOR").is_none_or(|value| value.is_empty());
    std::io::stdout().write_all(render::render(&linter.findings, format, colour).as_bytes()).ok();
    if format == Format::Text && linter.findings.is_empty() && !linter.failed {
        complain(&format!(
            "No findings in {} file{}.",
            linter.files,
            if linter.files == 1 { "" } else { "s" }
        ));
    }
    let fails = |finding: &Finding| args.strict || finding.lint.severity == Severity::Error;
    Ok(if linter.failed || linter.findings.iter().any(fails) { Exit::Failed } else { Exit::Done })
}

struct Linter<'a> {
    args: &'a Args,
    env: &'a Env,
    project: Project,
    /// By the project that they belong to.
    configs: BTreeMap<Option<PathBuf>, Config>,
    files: usize,
    /// Whether some path could not be linted.
    failed: bool,
    findings: Vec<Finding>,
}

impl Linter<'_> {
    fn path(&mut self, path: &Path) -> Result<()> {
        if path == Path::new("-") {
            ensure!(!self.args.fix, "--fix needs a file to write to, not stdin");
            let mut text = String::new();
            std::io::stdin()
                .take(files::MAX_FILE_BYTES + 1)
                .read_to_string(&mut text)
                .context("cannot read stdin")?;
            ensure!(
                text.len() as u64 <= files::MAX_FILE_BYTES,
                "stdin is larger than the limit of {} MB",
                files::MAX_FILE_BYTES >> 20
            );
            return self.text(&Target::of_text(&text), text);
        }
        for target in discovery::find(path, self.env)? {
            let text = files::read(target.path())
                .map_err(anyhow::Error::from)
                .and_then(|bytes| String::from_utf8(bytes).ok().context("it is not UTF-8 text"));
            let linted = text
                .with_context(|| format!("cannot lint {}", target.path().display()))
                .and_then(|text| self.text(&target, text));
            linted.unwrap_or_else(|error| self.give_up(&error));
        }
        Ok(())
    }

    fn text(&mut self, target: &Target, text: String) -> Result<()> {
        json::check_values(text.as_bytes())
            .with_context(|| format!("cannot lint {}", target.path().display()))?;
        let fixes = self.args.fix;
        let config = self.config_for(target);
        let check = |source: &Rc<Source>| lint::check(target, source, config);
        let mut source = Source::new(target.path().to_owned(), text);
        if fixes && let (fixed, count @ 1..) = lint::fix::settle(Rc::clone(&source), check) {
            files::replace(&fixed.path, fixed.text.as_bytes())
                .with_context(|| format!("cannot write {}", fixed.path.display()))?;
            complain(&format!("Fixed {count} in {}.", fixed.path.display()));
            source = fixed;
        }
        let found = check(&source);
        self.findings.extend(found);
        self.files += 1;
        Ok(())
    }

    /// A file in another project is judged by that project's gate, and by both projects' `[lint]`.
    fn config_for(&mut self, target: &Target) -> &Config {
        let own =
            if let Target::Hooks(Place { project: Some(root), .. }) = target { Some(root) } else { None };
        let other = own.filter(|root| **root != self.project.root.path);
        self.configs.entry(other.cloned()).or_insert_with(|| {
            let here = &self.project.config;
            let mut config =
                other.map_or_else(|| here.clone(), |root| Config::load(self.env, root, &mut Vec::new()));
            config.lint.ignore.extend(here.lint.ignore.iter().chain(&self.args.ignore).cloned());
            config
                .lint
                .known_events
                .extend(here.lint.known_events.iter().chain(&self.args.known_event).cloned());
            config
        })
    }

    fn give_up(&mut self, error: &anyhow::Error) {
        complain(&format!("hookgate: {error:#}"));
        self.failed = true;
    }
}
