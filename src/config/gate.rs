//! The `[gate]` table, and writing its command into a config file.

use anyhow::{Result, anyhow, ensure};
use toml::de::DeTable;

use super::{Config, Source};

const USUAL_TESTS: &str = "**/{tests,test,__tests__,spec,testdata}/** **/*.{test,spec}.* **/*_{test,spec}.* \
    **/{test_*,conftest,tests}.py **/*{Test,Tests}.{java,kt,cs,swift,php}";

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
        let is_test = |command: &&String| {
            ["test", "spec", "jest", "mocha", "tox"].iter().any(|word| command.contains(word))
        };
        let tests = self.green.iter().filter(is_test).cloned().collect();
        [self.red.clone(), tests]
            .into_iter()
            .find(|commands| !commands.is_empty())
            .unwrap_or_else(|| self.green.clone())
    }

    /// The patterns of test files.
    pub fn tests(&self) -> Vec<String> {
        let given = self.tests.iter().map(|pattern| pattern.trim_start_matches("./"));
        given.chain(USUAL_TESTS.split(' ').filter(|_| self.tests.is_empty())).map(str::to_owned).collect()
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
    let (mark, body) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let quoted: Vec<_> = commands.iter().map(|command| quoted(command)).collect();
    let value = if let [only] = &quoted[..] { only.clone() } else { format!("[{}]", quoted.join(", ")) };
    let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let document =
        DeTable::parse(body).map_err(|error| anyhow!("it is not valid TOML: {}", error.message()))?;
    let gate = document.get_ref().get("gate");
    let (range, new) = match (gate, gate.and_then(|gate| gate.get_ref().get("green"))) {
        (_, Some(green)) => (green.span(), value),
        (Some(gate), None) => {
            let header = gate.span().start;
            let end = body[header..].find(['\r', '\n']).map_or(body.len(), |length| header + length);
            (end..end, format!("{newline}green = {value}"))
        }
        (None, _) => {
            let gap = if body.is_empty() { "" } else { newline };
            (body.len()..body.len(), format!("{gap}[gate]{newline}green = {value}{newline}"))
        }
    };
    let edited = [&body[..range.start], &new, &body[range.end..]].concat();
    let mut check = Config::default();
    check.apply(&edited, Source::Project);
    ensure!(check.gate.green == commands, "its [gate] is not a plain table; set `green` there yourself");
    Ok(format!("{mark}{edited}"))
}

/// A JSON string is also a TOML string.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
