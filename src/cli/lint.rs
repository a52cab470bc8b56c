//! `hookgate lint`: finds the hooks that silently do nothing.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use crate::base::exit::Exit;
use crate::base::words;
use crate::config::PROJECT_FILE;
use crate::config::{Config, LintConfig};
use crate::formats::json;
use crate::lint::render::{self, Format};
use crate::lint::{self, Finding, HookFile, SourceFile, Target, discovery};
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::complain;
use crate::sys::{files, paths};

const STDIN: &str = "-";

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for stdin [default: the current project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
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
    lint::named(id).map(|lint| lint.id.to_owned()).ok_or_else(|| lint::unknown_rule(id))
}

/// Whether hookgate has this subcommand, for the lint that checks handlers which call it.
pub(super) fn is_subcommand(name: &str) -> bool {
    super::command().find_subcommand(name).is_some()
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = Project::current(env)?;
    let whole_project = [PathBuf::from(paths::shown(&project.root.path, &project.cwd))];
    let mut linter = Linter::new(args, project, env);
    for path in if args.paths.is_empty() { &whole_project[..] } else { &args.paths } {
        let linted = if path == Path::new(STDIN) { linter.stdin() } else { linter.path(path) };
        linter.note_failure(path, linted);
    }
    let Linter { mut findings, files, has_failed, .. } = linter;
    drop_repeats(&mut findings);

    let format = if args.json { Format::Json } else { args.format };
    let colour = io::stdout().is_terminal() && env.var("NO_COLOR").is_none_or(|value| value.is_empty());
    io::stdout().write_all(render::render(&findings, format, colour).as_bytes()).ok();
    if format == Format::Text && findings.is_empty() && !has_failed {
        complain(&format!("No findings in {}.", words::counted(files, "file")));
    }
    let fails = has_failed || findings.iter().any(|finding| args.strict || finding.is_error());
    Ok(if fails { Exit::Failed } else { Exit::Done })
}

/// Keeps the first of equal findings, since several configs may run one script.
fn drop_repeats(findings: &mut Vec<Finding>) {
    let mut seen = HashSet::new();
    findings.retain(|finding| {
        seen.insert((finding.source.path.clone(), finding.span.start, finding.message.clone()))
    });
}

/// Lints one path after another, and collects what it finds.
struct Linter<'a> {
    env: &'a Env,
    fixes: bool,
    /// The current project, with the command line's additions to its `[lint]`.
    project: Project,
    /// The configs of other projects, by their roots.
    other_configs: BTreeMap<PathBuf, Config>,
    files: usize,
    /// Whether some path could not be linted.
    has_failed: bool,
    findings: Vec<Finding>,
}

impl<'a> Linter<'a> {
    fn new(args: &Args, mut project: Project, env: &'a Env) -> Self {
        let given = LintConfig { ignore: args.ignore.clone(), known_events: args.known_event.clone() };
        project.config.lint.extend(&given);
        Self {
            env,
            fixes: args.fix,
            project,
            other_configs: BTreeMap::new(),
            files: 0,
            has_failed: false,
            findings: Vec::new(),
        }
    }

    fn stdin(&mut self) -> Result<()> {
        ensure!(!self.fixes, "--fix needs a file to write to, not stdin");
        let mut bytes = Vec::new();
        io::stdin().take(files::MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        files::check_size(bytes.len() as u64, files::MAX_FILE_BYTES)?;
        let text = as_text(bytes)?;
        self.text(&Target::of_text(&text), text)
    }

    fn path(&mut self, path: &Path) -> Result<()> {
        for target in discovery::find(path, self.env)? {
            let linted = self.file(&target);
            self.note_failure(target.path(), linted);
        }
        Ok(())
    }

    fn file(&mut self, target: &Target) -> Result<()> {
        self.text(target, as_text(files::read(target.path())?)?)
    }

    fn text(&mut self, target: &Target, text: String) -> Result<()> {
        json::check_values(text.as_bytes())?;
        let fixes = self.fixes;
        let config = self.config_for(target);
        let check = |source: &Rc<SourceFile>| lint::check(target, source, config, is_subcommand);
        let mut source = SourceFile::new(target.path().to_owned(), text);
        if fixes && let (fixed, count @ 1..) = lint::fix::settle(Rc::clone(&source), check) {
            files::replace(&fixed.path, fixed.text.as_bytes()).context("the fixes cannot be written")?;
            complain(&format!("Fixed {count} in {}.", fixed.path.display()));
            source = fixed;
        }
        let found = check(&source);
        self.findings.extend(found);
        if let Target::Config(path) = target {
            let path = paths::resolve(&self.project.cwd, path);
            let own_root = path.ancestors().nth(2).filter(|_| path.ends_with(PROJECT_FILE));
            let root = own_root.unwrap_or(&self.project.root.path);
            self.findings.extend(lint::check_examples(&source, root, &self.project.config, self.env));
        }
        self.files += 1;
        Ok(())
    }

    /// A file in another project is judged by that project's gate, and by both projects' `[lint]`.
    fn config_for(&mut self, target: &Target) -> &Config {
        let current = &self.project;
        let Target::Hooks(HookFile { project: Some(shown), .. }) = target else { return &current.config };
        let root = current.cwd.join(shown);
        if root == current.root.path {
            return &current.config;
        }
        self.other_configs.entry(root).or_insert_with_key(|root| {
            let mut config = Config::load(self.env, root, &mut Vec::new());
            config.lint.extend(&current.config.lint);
            config
        })
    }

    fn note_failure(&mut self, path: &Path, linted: Result<()>) {
        if let Err(error) = linted {
            complain(&format!("hookgate: cannot lint {}: {error:#}", path.display()));
            self.has_failed = true;
        }
    }
}

/// A file's text with its byte order mark, which `--fix` must keep.
fn as_text(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).ok().context("it is not UTF-8 text")
}
