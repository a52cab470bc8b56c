//! The `[gate]` table.

use std::path::Path;

use crate::base::digest::Digest;
use crate::base::patterns::Patterns;

const USUAL_TESTS: &str = "**/{tests,test,__tests__,spec,testdata}/** **/*.{test,spec}.* **/*_{test,spec}.* \
    **/{test_*,conftest,tests}.py **/*{Test,Tests}.{java,kt,cs,swift,php}";
const TEST_WORDS: &str = "test spec jest mocha tox";

#[derive(Clone, Debug)]
pub struct GateConfig {
    /// The commands that test the whole project.
    pub green: Vec<String>,
    /// The JUnit XML files that `green` writes.
    pub(super) reports: Vec<String>,
    /// The `[[gate.check]]` tables.
    pub(super) parts: Vec<Check>,
    pub fixes: Vec<Fix>,
    /// Changes here need no gate.
    pub(super) ignore: Patterns,
    /// What waits for an owed gate.
    pub before: Vec<GitStep>,
    pub(super) red: Vec<String>,
    pub(super) tests: Vec<String>,
    /// Seconds, for all the commands and any wait for another gate.
    pub timeout: u64,
    pub agent_may_run: Option<bool>,
}

/// Commands that test one part of the project, or all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    pub run: Vec<String>,
    /// Where they run, relative to the project's root. It is empty for the root itself.
    pub dir: String,
    /// Globs for the JUnit XML files that they write, relative to `dir`.
    pub reports: Vec<String>,
    /// Without any, it depends on what is in `dir`.
    pub(super) paths: Patterns,
    pub(super) ignore: Patterns,
}

/// A command that mends files before the checks run, as a formatter does.
#[derive(Clone, Debug, Default)]
pub struct Fix {
    /// [`Fix::FILES`] in it stands for the files.
    pub run: String,
    /// Without any, it takes every file.
    pub(super) paths: Patterns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GitStep {
    Commit,
    Push,
}

impl Check {
    /// Whether a change to `file` calls for this check. The name is relative to the project's root, and begins
    /// with `../` for a file in the rest of the work tree.
    pub fn depends_on(&self, file: &[u8]) -> bool {
        let is_in_dir = || file.strip_prefix(self.dir.as_bytes()).is_some_and(|rest| rest.starts_with(b"/"));
        let is_own =
            if self.paths.is_empty() { self.dir.is_empty() || is_in_dir() } else { self.paths.matches(file) };
        is_own && !self.ignore.matches(file)
    }

    pub fn is_of_whole_project(&self) -> bool {
        self.dir.is_empty() && self.paths.is_empty()
    }

    /// Tells it from the project's other checks, from one release to the next.
    pub fn key(&self) -> Digest {
        Digest::of_bytes(
            [&self.dir[..], &self.run.join("\0"), &self.reports.join("\0")].join("\n").as_bytes(),
        )
    }
}

impl Fix {
    pub const FILES: &str = "{files}";

    /// `run` without the quotes that someone may have put around [`Fix::FILES`]. `None` if that stands inside a
    /// longer quoted text, where the names would either be lost or be read as code.
    pub(super) fn unquoted(run: &str) -> Option<String> {
        let run = run.replace("\"{files}\"", Self::FILES).replace("'{files}'", Self::FILES);
        let (mut quote, mut letters) = (None, run.char_indices());
        while let Some((at, letter)) = letters.next() {
            match letter {
                '\\' if quote != Some('\'') => drop(letters.next()),
                '"' | '\'' if quote.is_none() => quote = Some(letter),
                _ if quote == Some(letter) => quote = None,
                _ if quote.is_some() && run[at..].starts_with(Self::FILES) => return None,
                _ => {}
            }
        }
        Some(run)
    }

    pub fn takes(&self, file: &[u8]) -> bool {
        self.paths.is_empty() || self.paths.matches(file)
    }
}

impl Default for GateConfig {
    fn default() -> Self {
        Self {
            green: Vec::new(),
            reports: Vec::new(),
            parts: Vec::new(),
            fixes: Vec::new(),
            ignore: Patterns::default(),
            before: vec![GitStep::Push],
            red: Vec::new(),
            tests: Vec::new(),
            timeout: Self::USUAL_SECONDS,
            agent_may_run: None,
        }
    }
}

impl GateConfig {
    pub const USUAL_SECONDS: u64 = 300;
    pub const MOST_SECONDS: u64 = 24 * 60 * 60;

    pub fn is_on(&self) -> bool {
        !(self.green.is_empty() && self.parts.is_empty() && self.fixes.is_empty())
    }

    /// `green` as a check of the whole project, then those of its parts.
    pub fn checks(&self) -> Vec<Check> {
        let whole = Check { run: self.green.clone(), reports: self.reports.clone(), ..Check::default() };
        let all = Some(whole).filter(|whole| !whole.run.is_empty()).into_iter().chain(self.parts.clone());
        all.map(|check| Check { ignore: self.ignore.clone(), ..check }).collect()
    }

    /// Gives the test of whether a file is one of the project's tests.
    pub fn is_test(&self) -> impl Fn(&str) -> bool + use<> {
        let patterns = self.tests();
        move |file| {
            patterns
                .iter()
                .any(|pattern| Path::new(file).starts_with(pattern) || fast_glob::glob_match(pattern, file))
        }
    }

    /// Whether some fix takes `file`.
    pub fn is_fixed(&self, file: &[u8]) -> bool {
        self.fixes.iter().any(|fix| fix.takes(file)) && !self.ignore.matches(file)
    }

    /// Unless set, those of green's commands that look like tests: a failing linter proves nothing.
    pub fn red(&self) -> Vec<String> {
        if !self.red.is_empty() {
            return self.red.clone();
        }
        tests_among(&self.green)
    }

    /// The checks as red runs them: `red` for the whole project, and each part's commands that look like tests.
    pub fn red_checks(&self) -> Vec<Check> {
        let whole = Check { run: self.red(), reports: self.reports.clone(), ..Check::default() };
        let parts = self.parts.iter().map(|part| Check { run: tests_among(&part.run), ..part.clone() });
        let all = Some(whole).filter(|whole| !whole.run.is_empty()).into_iter().chain(parts);
        all.map(|check| Check { ignore: self.ignore.clone(), ..check }).collect()
    }

    /// The patterns of test files.
    pub fn tests(&self) -> Vec<String> {
        if self.tests.is_empty() {
            return USUAL_TESTS.split(' ').map(str::to_owned).collect();
        }
        self.tests.iter().map(|pattern| pattern.trim_start_matches("./").to_owned()).collect()
    }
}

/// Those that look like tests, or else all.
fn tests_among(commands: &[String]) -> Vec<String> {
    let is_test = |command: &&String| TEST_WORDS.split(' ').any(|word| command.contains(word));
    let tests: Vec<_> = commands.iter().filter(is_test).cloned().collect();
    if tests.is_empty() { commands.to_vec() } else { tests }
}
