//! The problems that hookgate's own readers find in `hookgate.toml` and in pipeline specs.

use std::rc::Rc;

use crate::config::{self, Config, Problem, ProblemKind};
use crate::formats::text;
use crate::lint::{self, Finding, Findings, Lint, Severity, SourceFile};

/// Each costs a search of the file.
const MOST_UNKNOWN_IDS: usize = 100;

pub static INVALID: Lint = Lint {
    id: "config-invalid",
    severity: Severity::Error,
    doc: "\
`hookgate.toml` or a pipeline spec does not parse, or a value in it has the wrong type.

hookgate ignores that part of a config, and refuses to start such a spec.",
    check: |_, _| {},
};

pub static UNKNOWN_KEY: Lint = Lint {
    id: "config-unknown-key",
    severity: Severity::Error,
    doc: "\
`hookgate.toml` or a pipeline spec has a key, or ignores a lint, that hookgate does not know.

It has no effect, so a misspelt limit leaves the default in force.",
    check: |_, _| {},
};

pub static OVER_CAP: Lint = Lint {
    id: "config-over-cap",
    severity: Severity::Warning,
    doc: "\
A limit is set beyond its hard cap.

hookgate clamps it; `hookgate limits` lists the caps.",
    check: |_, _| {},
};

pub static EXAMPLE: Lint = Lint {
    id: "rule-example",
    severity: Severity::Error,
    doc: "\
A `[[rule]]` does not fire on a command in its `blocks`, or fires on one in its `allows`.

Each is judged as if it were typed in the project's root, whatever the agent, the phase and the `branch` filter.
None is executed.",
    check: |_, _| {},
};

pub static GRAPH: Lint = Lint {
    id: "spec-graph",
    severity: Severity::Error,
    doc: "\
A spec has a dependency cycle, an unknown dependency, a name defined twice, or too many nodes.

`hookgate start` refuses it.",
    check: |_, _| {},
};

/// Those that a hook would report, and the ids under `ignore` that only lint can judge.
pub fn problems_in_config(text: &str, in_force: &Config) -> Vec<Problem> {
    const QUOTES: [char; 2] = ['"', '\''];
    let mut config = Config::default();
    let mut problems = config.apply(text, config::Source::Project);
    problems.extend(config.rules.iter().filter_map(crate::rules::fault_of));
    // A switch may be for a rule of the other config.
    config.rules.extend(in_force.rules.iter().cloned());
    problems.extend(crate::rules::switch_problems(&config));
    for id in config.lint.ignore.iter().filter(|id| lint::named(id).is_none()).take(MOST_UNKNOWN_IDS) {
        let is_whole_string =
            |at: &usize| text[..*at].ends_with(QUOTES) && text[at + id.len()..].starts_with(QUOTES);
        let start = text.match_indices(id).map(|(at, _)| at).find(is_whole_string);
        let span = start.map_or(0..0, |start| start..start + id.len());
        problems.push(Problem { kind: ProblemKind::UnknownKey, span, message: lint::unknown_rule(id) });
    }
    problems
}

/// The problems' places are in the text after any byte order mark.
pub fn findings(problems: Vec<Problem>, source: &Rc<SourceFile>) -> Vec<Finding> {
    let mark = text::bom_length(&source.text);
    let mut found = Vec::new();
    for Problem { kind, span, message } in problems {
        let (lint, help) = match kind {
            ProblemKind::Syntax | ProblemKind::BadValue => (&INVALID, "correct it"),
            ProblemKind::UnknownKey => (&UNKNOWN_KEY, "correct or remove the key, which has no effect"),
            ProblemKind::Clamped => (&OVER_CAP, "write the value that applies"),
            ProblemKind::Example => {
                (&EXAMPLE, "change the rule or the example; `hookgate explain` shows its effects")
            }
            ProblemKind::Graph => (&GRAPH, "change the nodes; the spec cannot start as it is"),
        };
        Findings { lint, source, all: &mut found }.add(span.start + mark..span.end + mark, message, help);
    }
    found
}
