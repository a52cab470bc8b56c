//! The settings: the project's `.claude/hookgate.toml`, over the user's `config.toml`, over the defaults.

pub mod gate;
mod limits;
mod parse;

use std::path::{Path, PathBuf};

pub use gate::GateConfig;
pub use limits::{Limit, Limits, Source};
pub use parse::{Problem, ProblemKind};
use serde::{Deserialize, Serialize};

use crate::rules::RuleId;
use crate::sys::env::Env;
use crate::sys::files;

/// Relative to the project's root.
pub const PROJECT_FILE: &str = ".claude/hookgate.toml";
/// How many of one file's problems are put into words.
const MOST_TROUBLES: usize = 10;

#[derive(Clone, Debug)]
pub struct Config {
    pub specs_dir: PathBuf,
    /// Names, or patterns such as `release/*`.
    pub protected_branches: Vec<String>,
    /// A template for the message of hookgate's commits, with `{title}` and `{request}`.
    pub commit_message: Option<String>,
    /// Whether the limits block outside runs too.
    pub enforce_always: bool,
    modes: Vec<(RuleId, Mode)>,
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
            specs_dir: ".specs".into(),
            protected_branches: vec!["main".into(), "master".into()],
            commit_message: None,
            enforce_always: false,
            modes: Vec::new(),
            limits: Limits::default(),
            quality_gate: QualityGate::default(),
            gate: GateConfig::default(),
            lint: LintConfig::default(),
        }
    }
}

impl Config {
    /// Whatever cannot be used keeps its default, and is described in `troubles`.
    pub fn load(env: &Env, root: &Path, troubles: &mut Vec<String>) -> Self {
        let mut config = Self::default();
        if let Some(path) = env.user_config() {
            troubles.extend(config.apply_file(&path, Source::User));
        }
        troubles.extend(config.apply_file(&root.join(PROJECT_FILE), Source::Project));
        config
    }

    /// Gives what could not be used, in words.
    fn apply_file(&mut self, path: &Path, source: Source) -> Vec<String> {
        match files::read_text_if_present(path) {
            Ok(None) => Vec::new(),
            Ok(Some(text)) => {
                let problems = self.apply(&text, source);
                problems.iter().take(MOST_TROUBLES).map(|problem| problem.located(path, &text)).collect()
            }
            Err(error) => vec![format!("cannot read {} ({error}), so the defaults apply", path.display())],
        }
    }

    pub fn mode(&self, rule: RuleId) -> Mode {
        self.modes.iter().rfind(|(id, _)| *id == rule).map_or(Mode::Block, |(_, mode)| *mode)
    }

    pub fn protects(&self, branch: &str) -> bool {
        self.protected_branches.iter().any(|pattern| fast_glob::glob_match(pattern, branch))
    }
}
