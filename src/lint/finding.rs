//! A lint, and the one type in which every lint reports.

use std::ops::Range;
use std::rc::Rc;

use serde::Serialize;

use super::{Edit, HookConfig, SourceFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The client rejects it, or the hook can never work as written.
    Error,
    /// Very likely not what was meant.
    Warning,
}

pub struct Lint {
    pub id: &'static str,
    pub severity: Severity,
    /// Markdown, for `explain` and the reference. The first line is a summary.
    pub doc: &'static str,
    pub check: fn(&HookConfig, &mut Findings),
}

/// What a mistake puts out of action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// At most the entry that it stands in.
    Entry,
    /// Claude Code ignores the whole file.
    File,
    /// One of hookgate's own guards.
    Guard,
}

pub struct Finding {
    pub lint: &'static Lint,
    pub source: Rc<SourceFile>,
    pub span: Range<usize>,
    /// What will happen at run time.
    pub message: String,
    /// How to put it right.
    pub help: String,
    pub harm: Harm,
    /// What `--fix` changes. It must not be able to make a working hook do something else.
    pub fix: Option<Edit>,
}

/// Collects the findings of one lint on one file.
pub struct Findings<'a> {
    pub(super) lint: &'static Lint,
    pub(super) source: &'a Rc<SourceFile>,
    pub(super) all: &'a mut Vec<Finding>,
}

impl Findings<'_> {
    pub fn add(
        &mut self,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.add_in(self.source, span, message, help)
    }

    /// Adds a finding in a script that the config runs.
    pub fn add_in(
        &mut self,
        source: &Rc<SourceFile>,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.all.push_mut(Finding {
            lint: self.lint,
            source: Rc::clone(source),
            span,
            message: message.into(),
            help: help.into(),
            harm: Harm::Entry,
            fix: None,
        })
    }

    /// Adds a finding about what the client refuses to load. The message says how much is lost with it.
    pub fn add_refused(
        &mut self,
        harm: Harm,
        span: Range<usize>,
        fault: &str,
        help: impl Into<String>,
    ) -> &mut Finding {
        let consequence = match harm {
            Harm::File => "Claude Code ignores the whole file, so its other hooks are off too",
            Harm::Entry | Harm::Guard => "Claude Code drops this entry without a word",
        };
        let finding = self.add(span, format!("{fault}: {consequence}"), help);
        finding.harm = harm;
        finding
    }
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.lint.severity == Severity::Error
    }

    /// Has the fix replace just what the finding points at.
    pub fn replace_with(&mut self, text: impl Into<String>) {
        self.fix = Some(Edit { span: self.span.clone(), text: text.into() });
    }
}
