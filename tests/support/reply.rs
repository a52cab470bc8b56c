//! What one call of the binary gave back.

use std::process::Output;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Reply {
    /// -1 after a signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Reply {
    #[track_caller]
    pub fn assert_status(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    /// Exit 0, with or without a warning.
    #[track_caller]
    pub fn assert_allowed(&self) -> &Self {
        self.assert_status(0)
    }

    /// Exit 0, and no output at all.
    #[track_caller]
    pub fn assert_silent(&self) -> &Self {
        assert!(self.stdout.is_empty() && self.stderr.is_empty(), "expected no output: {self:#?}");
        self.assert_allowed()
    }

    #[track_caller]
    pub fn assert_blocked(&self, needle: &str) -> &Self {
        self.assert_status(2).assert_stderr(needle)
    }

    /// Exit 0, with `needle` in the text that reaches the model or the user.
    #[track_caller]
    pub fn assert_warned(&self, needle: &str) -> &Self {
        let json = self.assert_allowed().json();
        let texts = [&json["hookSpecificOutput"]["additionalContext"], &json["systemMessage"]];
        let found = texts.into_iter().filter_map(Value::as_str).any(|text| text.contains(needle));
        assert!(found, "expected a warning with {needle:?}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_stdout(&self, needle: &str) -> &Self {
        assert!(self.stdout.contains(needle), "expected {needle:?} on stdout: {self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_stderr(&self, needle: &str) -> &Self {
        assert!(self.stderr.contains(needle), "expected {needle:?} on stderr: {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("expected JSON on stdout ({error}): {self:#?}"),
        }
    }
}
