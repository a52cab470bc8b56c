//! The settings: the project's `.claude/hookgate.toml`, over the user's `config.toml`, over the defaults.

pub(crate) mod editing;
mod gate;
mod limits;
mod parse;
mod rule;
mod setting;

use std::path::{Path, PathBuf};

pub use gate::{Check, Fix, GateConfig, GitStep};
pub use limits::{Limit, Limits, Source};
pub use parse::{Problem, ProblemKind};
pub use rule::{Example, PROTECTED, PathClass, RuleAction, Trigger, UserRule};
use serde::{Deserialize, Serialize};

use crate::base::words;
use crate::formats::text::Lines;
use crate::sys::env::Env;
use crate::sys::files;

/// Relative to the project's root.
pub const PROJECT_FILE: &str = ".claude/hookgate.toml";
/// The tests that are known to fail, relative to the project's root.
pub const BASELINE_FILE: &str = ".claude/hookgate-baseline.json";
pub const SELF_PROTECTION: &str = "self-protection";
const USUAL_BRANCHES: [&str; 2] = ["main", "master"];
/// Finding a line takes a pass over the file, and no sound file has more switches.
const MOST_LOCATED_SWITCHES: usize = 100;

#[derive(Clone, Debug)]
pub struct Config {
    pub specs_dir: PathBuf,
    /// Names, or patterns such as `release/*`.
    pub protected_branches: Vec<String>,
    /// Whether a config gives that list.
    lists_protected_branches: bool,
    /// The list that the user's own config gives.
    users_protected_branches: Option<Vec<String>>,
    /// A template for the message of hookgate's commits, with `{title}` and `{request}`.
    pub commit_message: Option<String>,
    /// Whether the limits block outside runs too.
    pub enforce_always: bool,
    /// The lines under `[rules]`. A later one for the same rule counts.
    pub switches: Vec<RuleSwitch>,
    /// The user's, then the project's.
    pub rules: Vec<UserRule>,
    pub limits: Limits,
    pub quality_gate: QualityGate,
    pub gate: GateConfig,
    pub lint: LintConfig,
}

#[derive(Clone, Debug, Default)]
pub struct LintConfig {
    /// Lint rules' ids.
    pub ignore: Vec<String>,
    /// Events that are newer than hookgate.
    pub known_events: Vec<String>,
}

impl LintConfig {
    pub fn ignores(&self, id: &str) -> bool {
        self.ignore.iter().any(|ignored| ignored.eq_ignore_ascii_case(id))
    }

    pub fn extend(&mut self, more: &Self) {
        self.ignore.extend_from_slice(&more.ignore);
        self.known_events.extend_from_slice(&more.known_events);
    }
}

/// One line under `[rules]`. Only the rules know whether its name is one of theirs.
#[derive(Clone, Debug)]
pub struct RuleSwitch {
    /// In lower case.
    pub rule: String,
    pub mode: Mode,
    /// Where its name stands in its file.
    pub span: std::ops::Range<usize>,
    /// That file and the line, for a message.
    pub place: String,
    /// Whether it is from the user's own config.
    pub is_users: bool,
}

impl RuleSwitch {
    fn is_for(&self, name: &str) -> bool {
        words::is_same_name(&self.rule, name)
    }
}

/// What a rule does about a violation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Block,
    Warn,
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QualityGate {
    #[default]
    AllPass,
    MajorityPass,
}

impl QualityGate {
    pub const NAMED: [(&str, Self); 2] = [("all_pass", Self::AllPass), ("majority_pass", Self::MajorityPass)];
}

impl Default for Config {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            specs_dir: ".specs".into(),
            protected_branches: USUAL_BRANCHES.map(str::to_owned).into(),
            lists_protected_branches: false,
            users_protected_branches: None,
            commit_message: None,
            enforce_always: false,
            switches: Vec::new(),
            limits: Limits::default(),
            quality_gate: QualityGate::default(),
            gate: GateConfig::default(),
            lint: LintConfig::default(),
        }
    }
}

impl Config {
    /// How many of one file's problems are put into words.
    pub const MOST_WARNINGS: usize = 10;

    /// Whatever cannot be used keeps its default, and is described in `warnings`.
    pub fn load(env: &Env, root: &Path, warnings: &mut Vec<String>) -> Self {
        let mut config = Self::default();
        if let Some(path) = env.user_config() {
            warnings.extend(config.apply_file(&path, Source::User));
        }
        warnings.extend(config.apply_file(&root.join(PROJECT_FILE), Source::Project));
        config
    }

    /// Gives what could not be used, in words.
    fn apply_file(&mut self, path: &Path, source: Source) -> Vec<String> {
        match files::read_text_if_present(path) {
            Ok(None) => Vec::new(),
            Ok(Some(text)) => {
                let (earlier, earlier_rules) = (self.switches.len(), self.rules.len());
                let problems = self.apply(&text, source);
                for switch in self.switches[earlier..].iter_mut().take(MOST_LOCATED_SWITCHES) {
                    switch.place = parse::place(path, &text, &switch.span);
                }
                if earlier_rules < self.rules.len() {
                    let (lines, file) = (Lines::of(&text), path.display().to_string());
                    for rule in &mut self.rules[earlier_rules..] {
                        rule.place = format!("{file}:{}", lines.position(&text, rule.span.start).line);
                    }
                }
                problems
                    .iter()
                    .take(Self::MOST_WARNINGS)
                    .map(|problem| problem.located(path, &text))
                    .collect()
            }
            Err(error) => vec![format!("cannot read {} ({error}), so the defaults apply", path.display())],
        }
    }

    /// What `[rules]` says for the rule of this name.
    pub fn mode(&self, rule: &str) -> Mode {
        // Without self-protection, an agent could edit the user's rules away.
        let guarded = self
            .rules
            .iter()
            .find(|own| own.is_users && rule == SELF_PROTECTION && self.action_of(own).is_some());
        if let Some(own) = guarded {
            return self.mode_for(own, rule);
        }
        self.switches.iter().rfind(|switch| switch.is_for(rule)).map_or(Mode::Block, |switch| switch.mode)
    }

    /// Like [`Self::mode`], as far as it bears on `rule`. A project cannot soften one of the user's.
    pub fn mode_for(&self, rule: &UserRule, name: &str) -> Mode {
        self.switch_for(rule, name).unwrap_or(Mode::Block)
    }

    /// What `rule` does when it fires; `None` if it is switched off.
    pub fn action_of(&self, rule: &UserRule) -> Option<RuleAction> {
        match self.switch_for(rule, &rule.name) {
            None => Some(rule.action),
            Some(Mode::Block) => Some(RuleAction::Block),
            Some(Mode::Warn) => Some(RuleAction::Warn),
            Some(Mode::Off) => None,
        }
    }

    pub fn has_rules_on(&self) -> bool {
        self.rules.iter().any(|rule| self.action_of(rule).is_some())
    }

    /// What `:protected` means in `rule`: the listed branches, or without a list the usual ones and a remote's
    /// default. A project's list adds to what it means in a user's rule, and takes nothing away.
    pub fn protects_for(&self, rule: &UserRule, branch: &str, is_default: impl Fn() -> bool) -> bool {
        let is_usual = || USUAL_BRANCHES.contains(&branch) || is_default();
        self.protects(branch)
            || match &self.users_protected_branches {
                Some(list) => rule.is_users && matches_any(list, branch),
                None => (rule.is_users || !self.lists_protected_branches) && is_usual(),
            }
    }

    fn switch_for(&self, rule: &UserRule, name: &str) -> Option<Mode> {
        let counts = |switch: &RuleSwitch| switch.is_users || !rule.is_users || switch.mode == Mode::Block;
        self.switches.iter().rfind(|switch| switch.is_for(name) && counts(switch)).map(|switch| switch.mode)
    }

    pub fn protects(&self, branch: &str) -> bool {
        matches_any(&self.protected_branches, branch)
    }
}

fn matches_any(patterns: &[String], branch: &str) -> bool {
    patterns.iter().any(|pattern| fast_glob::glob_match(pattern, branch))
}
