//! The `[gate]` table, and writing its command into a config file.

use anyhow::{Result, anyhow, ensure};
use toml::de::DeTable;

use super::{Config, Source};
use crate::formats::text::{self, quoted};

const USUAL_TESTS: &str = "**/{tests,test,__tests__,spec,testdata}/** **/*.{test,spec}.* **/*_{test,spec}.* \
    **/{test_*,conftest,tests}.py **/*{Test,Tests}.{java,kt,cs,swift,php}";
const TEST_WORDS: &str = "test spec jest mocha tox";

#[derive(Clone, Debug)]
pub struct GateConfig {
    /// With none, there is no gate.
    pub green: Vec<String>,
    pub(super) red: Vec<String>,
    pub(super) tests: Vec<String>,
    /// Seconds, for all the commands and any wait for another gate.
    pub timeout: u64,
    pub agent_may_run: Option<bool>,
}

impl Default for GateConfig {
    fn default() -> Self {
        Self {
            green: Vec::new(),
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
        !self.green.is_empty()
    }

    /// Unless set, those of green's commands that look like tests: a failing linter proves nothing.
    pub fn red(&self) -> Vec<String> {
        if !self.red.is_empty() {
            return self.red.clone();
        }
        let is_test = |command: &&String| TEST_WORDS.split(' ').any(|word| command.contains(word));
        let tests: Vec<_> = self.green.iter().filter(is_test).cloned().collect();
        if tests.is_empty() { self.green.clone() } else { tests }
    }

    /// The patterns of test files.
    pub fn tests(&self) -> Vec<String> {
        if self.tests.is_empty() {
            return USUAL_TESTS.split(' ').map(str::to_owned).collect();
        }
        self.tests.iter().map(|pattern| pattern.trim_start_matches("./").to_owned()).collect()
    }
}

/// A config file that only suggests `command`.
pub fn suggesting(command: &str) -> String {
    format!(
        "[gate]\n# Uncomment this, and the agent can no longer finish on a failing tree.\n# green = {}\n",
        quoted(command)
    )
}

/// `text` with `gate.green` set to `commands`, and all else as it was.
pub fn with_green(text: &str, commands: &[String]) -> Result<String> {
    let (mark, body) = text.split_at(text::bom_length(text));
    let quoted: Vec<_> = commands.iter().map(|command| quoted(command)).collect();
    let value = if let [only] = &quoted[..] { only.clone() } else { format!("[{}]", quoted.join(", ")) };
    let edited = with_green_value(body, &value)?;
    let mut read_back = Config::default();
    read_back.apply(&edited, Source::Project);
    ensure!(read_back.gate.green == commands, "its [gate] is not a plain table; set `green` there yourself");
    Ok(format!("{mark}{edited}"))
}

fn with_green_value(toml: &str, value: &str) -> Result<String> {
    let document =
        DeTable::parse(toml).map_err(|error| anyhow!("it is not valid TOML: {}", error.message()))?;
    let newline = text::newline(toml);
    let Some(gate) = document.get_ref().get("gate") else {
        let gap = if toml.is_empty() { "" } else { newline };
        return Ok(format!("{toml}{gap}[gate]{newline}green = {value}{newline}"));
    };
    if let Some(green) = gate.get_ref().get("green") {
        return Ok(text::spliced(toml, green.span(), value));
    }
    let header = gate.span().start;
    let line_end = toml[header..].find(['\r', '\n']).map_or(toml.len(), |length| header + length);
    Ok(text::spliced(toml, line_end..line_end, &format!("{newline}green = {value}")))
}
