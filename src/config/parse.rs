//! Reading a config file key by key, so that one bad value costs only itself.

use std::ops::Range;

use toml::de::DeTable;

use super::setting::Setting;
use super::{Check, Config, Fix, GitStep, Limit, Mode, QualityGate, RuleSwitch, Source, UserRule};
use crate::base::patterns::Patterns;
use crate::formats::text;

const TOP_KEYS: [&str; 9] = [
    "specs_dir",
    "protected_branches",
    "commit_message",
    "enforce",
    "rule",
    "rules",
    "guards",
    "gate",
    "lint",
];
const GATE_KEYS: [&str; 10] =
    ["green", "red", "tests", "timeout", "agent_may_run", "reports", "ignore", "before", "check", "fix"];
const MOST_BYTES: u64 = 1 << 20;

/// Something in a config file or a spec that does not take effect as written.
#[derive(Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Range<usize>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    Syntax,
    UnknownKey,
    BadValue,
    Clamped,
    /// A rule does not do what one of its own examples says.
    Example,
    /// A spec's nodes cannot be run: a cycle, an unknown dependency, or too many.
    Graph,
}

impl Problem {
    /// Whether a spec with this problem must not be run.
    pub fn is_fatal(&self) -> bool {
        !matches!(self.kind, ProblemKind::UnknownKey | ProblemKind::Clamped)
    }

    /// The message, after the file's name and the line.
    pub fn located(&self, file: &std::path::Path, text: &str) -> String {
        format!("{}: {}", place(file, text, &self.span), self.message)
    }
}

/// `file:line`, for the place at which `span` begins.
pub(super) fn place(file: &std::path::Path, text: &str, span: &Range<usize>) -> String {
    format!("{}:{}", file.display(), text::position(text, span.start).line)
}

impl Config {
    /// Lays one file's settings over these.
    pub fn apply(&mut self, text: &str, source: Source) -> Vec<Problem> {
        let document = match parse(text) {
            Ok(document) => document,
            Err(problem) => return vec![problem],
        };
        let mut reader = ConfigReader { config: self, source, problems: Vec::new() };
        reader.table(&document, ConfigReader::top_level);
        reader.problems.sort_by_key(|problem| problem.span.start);
        reader.problems
    }
}

fn parse(text: &str) -> Result<DeTable<'_>, Problem> {
    let ignored = |span, cause: String| Problem {
        kind: ProblemKind::Syntax,
        span,
        message: format!("{cause}, so this config is ignored"),
    };
    crate::sys::files::check_size(text.len() as u64, MOST_BYTES)
        .map_err(|error| ignored(0..0, error.to_string()))?;
    let document = DeTable::parse(text).map_err(|error| {
        let cause = error.message().trim();
        let hint =
            if cause.contains("escape") { "; put text with a backslash in 'single quotes'" } else { "" };
        ignored(error.span().unwrap_or(0..0), format!("not valid TOML ({cause}{hint})"))
    })?;
    Ok(document.into_inner())
}

struct ConfigReader<'a> {
    config: &'a mut Config,
    source: Source,
    problems: Vec<Problem>,
}

type Read = Result<(), Problem>;

impl ConfigReader<'_> {
    fn table(&mut self, table: &DeTable, read: fn(&mut Self, &Setting) -> Read) {
        for setting in Setting::all_in(table) {
            let problem = read(self, &setting).err();
            self.problems.extend(problem);
        }
    }

    fn top_level(&mut self, setting: &Setting) -> Read {
        match setting.name.as_str() {
            "specs_dir" => self.config.specs_dir = setting.folder()?.into(),
            "protected_branches" => {
                self.config.protected_branches = setting.texts()?;
                self.config.lists_protected_branches = true;
                if self.source == Source::User {
                    self.config.users_protected_branches = Some(setting.texts()?);
                }
            }
            "commit_message" => self.config.commit_message = Some(setting.text()?.to_owned()),
            "enforce" => self.config.enforce_always = setting.choice(&[("runs", false), ("always", true)])?,
            "rule" => self.user_rules(setting),
            "rules" if setting.value.get_ref().is_array() => {
                let message =
                    "these rules are ignored: write [[rule]], since [rules] only switches rules by name";
                return Err(Problem {
                    kind: ProblemKind::BadValue,
                    span: setting.key_span.clone(),
                    message: message.to_owned(),
                });
            }
            "rules" => self.table(setting.table()?, Self::rule),
            "guards" => self.table(setting.table()?, Self::guard),
            "gate" => self.table(setting.table()?, Self::gate),
            "lint" => self.table(setting.table()?, Self::lint),
            "green" => return Err(setting.misplaced("gate")),
            name if Limit::named(name).is_some() => return Err(setting.misplaced("guards")),
            _ => return Err(setting.unknown(TOP_KEYS)),
        }
        Ok(())
    }

    fn rule(&mut self, setting: &Setting) -> Read {
        let mode = setting.choice(&[("block", Mode::Block), ("warn", Mode::Warn), ("off", Mode::Off)])?;
        let switch = RuleSwitch {
            rule: setting.name.clone(),
            mode,
            span: setting.key_span.clone(),
            place: String::new(),
            is_users: self.source == Source::User,
        };
        self.config.switches.push(switch);
        Ok(())
    }

    fn user_rules(&mut self, setting: &Setting) {
        for value in setting.values() {
            match UserRule::read(value, self.source) {
                Ok(rule) => self.config.rules.push(rule),
                Err(problem) => self.problems.push(problem),
            }
        }
    }

    fn gate(&mut self, setting: &Setting) -> Read {
        let gate = &mut self.config.gate;
        match setting.name.as_str() {
            "green" => gate.green = setting.texts()?,
            "red" => gate.red = setting.texts()?,
            "tests" => gate.tests = setting.texts()?,
            "timeout" => gate.timeout = setting.seconds()?,
            "agent_may_run" => gate.agent_may_run = Some(setting.boolean()?),
            "reports" => gate.reports = setting.texts()?,
            "ignore" => gate.ignore = Patterns::new(setting.texts()?),
            "before" => {
                gate.before = setting.choices(&[("push", GitStep::Push), ("commit", GitStep::Commit)])?
            }
            "check" => self.config.gate.parts = self.tables(setting, check)?,
            "fix" => self.config.gate.fixes = self.tables(setting, fix)?,
            _ => return Err(setting.unknown(GATE_KEYS)),
        }
        Ok(())
    }

    /// Reads `[[name]]` tables. One with a bad value is dropped, since it would run in a way that nobody meant.
    fn tables<T: Default>(
        &mut self,
        setting: &Setting,
        read: fn(&mut T, &Setting) -> Read,
    ) -> Result<Vec<T>, Problem> {
        let mut items = Vec::new();
        for value in setting.values() {
            let table = value.get_ref().as_table().ok_or_else(|| setting.expected("a list of tables"))?;
            let mut item = T::default();
            let problems: Vec<_> =
                Setting::all_in(table).filter_map(|key| read(&mut item, &key).err()).collect();
            let has_command = Setting::all_in(table).any(|key| key.name == "run" && !key.values().is_empty());
            if has_command && !problems.iter().any(Problem::is_fatal) {
                items.push(item);
            } else {
                let fault = if has_command { "a bad value" } else { "no command in `run`" };
                let message = format!("this `{}` has {fault}, so it is ignored", setting.name);
                self.problems.push(Problem { kind: ProblemKind::BadValue, span: value.span(), message });
            }
            self.problems.extend(problems);
        }
        Ok(items)
    }

    fn lint(&mut self, setting: &Setting) -> Read {
        match setting.name.as_str() {
            "ignore" => self.config.lint.ignore = setting.texts()?,
            "known_events" => self.config.lint.known_events = setting.texts()?,
            _ => return Err(setting.unknown(["ignore", "known_events"])),
        }
        Ok(())
    }

    fn guard(&mut self, setting: &Setting) -> Read {
        if setting.name == "quality_gate" {
            self.config.quality_gate = setting.choice(&QualityGate::NAMED)?;
            return Ok(());
        }
        let limit = Limit::named(&setting.name)
            .ok_or_else(|| setting.unknown(Limit::ALL.map(Limit::key).into_iter().chain(["quality_gate"])))?;
        match self.config.limits.set(limit, setting.number()?, self.source) {
            Some(message) => Err(Problem { kind: ProblemKind::Clamped, span: setting.value.span(), message }),
            None => Ok(()),
        }
    }
}

fn check(check: &mut Check, setting: &Setting) -> Read {
    match setting.name.as_str() {
        "run" => check.run = setting.texts()?,
        "dir" => check.dir = setting.inner_folder()?,
        "paths" => check.paths = Patterns::new(setting.texts()?),
        "reports" => check.reports = setting.texts()?,
        _ => return Err(setting.unknown(["run", "dir", "paths", "reports"])),
    }
    Ok(())
}

fn fix(fix: &mut Fix, setting: &Setting) -> Read {
    match setting.name.as_str() {
        "run" => {
            let run = Fix::unquoted(setting.text()?);
            fix.run =
                run.ok_or_else(|| setting.expected("a command in which {files} stands outside any quotes"))?;
        }
        "paths" => fix.paths = Patterns::new(setting.texts()?),
        _ => return Err(setting.unknown(["run", "paths"])),
    }
    Ok(())
}
