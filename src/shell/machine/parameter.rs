//! `$name` and `${name…}`.

use super::Machine;
use super::shell::{Shell, ShellScope, ShellStatus};
use crate::shell::pattern;
use crate::shell::syntax::{self, Parameter};
use crate::shell::text::{self, ANYTHING, SOME_NAME};

/// The longest value that is trimmed or replaced in, since that tries every substring.
const MAX_EDITED_BYTES: usize = 512;

impl Machine<'_> {
    /// A variable's value. One that is set nowhere in sight may still be set in the agent's shell.
    pub fn value(&self, name: &str, scope: &ShellScope) -> String {
        self.values(name, scope)
            .map_or_else(|| ANYTHING.to_owned(), |values| values.into_iter().next().unwrap_or_default())
    }

    /// The elements of a variable or a special parameter; `None` if it is set nowhere in sight.
    pub(super) fn values(&self, name: &str, scope: &ShellScope) -> Option<Vec<String>> {
        let copied = |values: &[String]| {
            let affordable = self.affords_copy(values.iter().map(|value| value.len() + 32).sum());
            Some(if affordable { values.to_vec() } else { vec![ANYTHING.to_owned()] })
        };
        if let Some(variable) = scope.variables.get(name) {
            return copied(&variable.values);
        }
        if let Ok(position) = name.parse::<usize>() {
            return copied(scope.arguments.get(position..=position).unwrap_or_default());
        }
        let value = match name {
            "@" | "*" => return copied(scope.positional()),
            "#" => count(scope.positional()),
            "$" | "!" | "RANDOM" | "SECONDS" | "BASHPID" | "PPID" | "UID" | "EPOCHSECONDS" => {
                SOME_NAME.to_owned()
            }
            "PWD" => scope.cwd.as_ref()?.display().to_string(),
            "HOME" => self.env.home.as_ref()?.display().to_string(),
            "BASH_SOURCE" => scope.arguments.first()?.clone(),
            "" | "OLDPWD" | "_" | "-" => return None,
            _ => self.env.var(name)?,
        };
        Some(vec![value])
    }

    /// The values that a parameter expands to, with its operator applied.
    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        shell: &mut Shell,
    ) -> Vec<String> {
        let values = self.selected(parameter, shell);
        let operator = parameter.operator.as_str();
        let is_set = values
            .as_ref()
            .is_some_and(|values| values.iter().any(|value| !value.is_empty() || !operator.starts_with(':')));
        let mut values = match operator.trim_start_matches(':') {
            "-" | "=" if !is_set => {
                let default = self.expand_text(&parameter.operand, shell);
                if operator.ends_with('=') {
                    self.assign_text(&parameter.name, &default, shell);
                }
                vec![default]
            }
            "+" if is_set => vec![self.expand_text(&parameter.operand, shell)],
            "+" => Vec::new(),
            _ => values.unwrap_or_else(|| vec![ANYTHING.to_owned()]),
        };
        if !operator.is_empty() && !operator.ends_with(['-', '=', '+', '?']) {
            values = self.edited(parameter, &values, shell);
        }
        let is_list = parameter.name == "@" || is_whole_array(parameter);
        match parameter.prefix {
            Some('#') if is_list => vec![count(&values)],
            Some('#') => vec![SOME_NAME.to_owned()],
            Some('!') => vec![ANYTHING.to_owned()],
            _ if is_list || (shell.scope.is_zsh && !quoted && !values.is_empty()) => values,
            _ => vec![values.join(" ")],
        }
    }

    /// The elements that a parameter's name and index select.
    fn selected(&mut self, parameter: &Parameter, shell: &mut Shell) -> Option<Vec<String>> {
        if parameter.name == "?" {
            let code = if shell.status == ShellStatus::Success { "0" } else { SOME_NAME };
            return Some(vec![code.to_owned()]);
        }
        let index = parameter.index.as_ref().map(|index| self.expand_text(index, shell));
        let values = self.values(&parameter.name, &shell.scope)?;
        if matches!(parameter.name.as_str(), "@" | "*") || matches!(index.as_deref(), Some("@" | "*")) {
            return Some(values);
        }
        // In zsh an array's name stands for all of it, and its elements count from one.
        if shell.scope.is_zsh && index.is_none() {
            return Some(values);
        }
        let first = usize::from(shell.scope.is_zsh);
        Some(match index.map_or(Some(0), |index| index.parse::<usize>().ok()?.checked_sub(first)) {
            Some(index) if index == 0 || values.iter().all(|value| text::is_known(value)) => {
                values.into_iter().skip(index).take(1).collect()
            }
            _ => vec![ANYTHING.to_owned()],
        })
    }

    fn edited(&mut self, parameter: &Parameter, values: &[String], shell: &mut Shell) -> Vec<String> {
        let glob = self.expand_pattern(&parameter.operand, shell);
        let replacement = self.expand_text(&parameter.replacement, shell);
        let operator = parameter.operator.as_str();
        if operator == ":" && (parameter.name == "@" || parameter.index.is_some()) {
            let Ok(from) = glob.parse::<usize>() else { return vec![ANYTHING.to_owned()] };
            // The positional parameters count from one.
            let skipped = from.saturating_sub(usize::from(parameter.name == "@"));
            return values.iter().skip(skipped).cloned().collect();
        }
        let edit = |value: &String| {
            let tries = if operator.starts_with('/') { value.len() * value.len() } else { value.len() };
            let is_small = value.len().max(glob.len()).max(replacement.len()) <= MAX_EDITED_BYTES;
            let feasible = is_small && text::is_known(&glob) && self.budget.affords_bytes(tries);
            let edited = if feasible { edit(value, operator, &glob, &replacement) } else { None };
            edited.unwrap_or_else(|| ANYTHING.to_owned())
        };
        values.iter().map(edit).collect()
    }
}

fn is_whole_array(parameter: &Parameter) -> bool {
    parameter.index.as_deref().and_then(syntax::literal).is_some_and(|index| index == "@")
}

fn count(values: &[String]) -> String {
    if values.iter().all(|value| text::is_known(value)) {
        values.len().to_string()
    } else {
        SOME_NAME.to_owned()
    }
}

/// What an operator such as `##` or `/` makes of `value`, if that can be told.
fn edit(value: &str, operator: &str, glob: &str, replacement: &str) -> Option<String> {
    let cuts = || (0..=value.len()).filter(|&at| value.is_char_boundary(at));
    let mut prefixes = cuts().filter(|&at| pattern::matches(glob, &value[..at]));
    let mut suffixes = cuts().filter(|&at| pattern::matches(glob, &value[at..]));
    let span = match operator {
        "#" => prefixes.next().map(|end| 0..end),
        "##" | "/#" => prefixes.next_back().map(|end| 0..end),
        "%" => suffixes.next_back().map(|start| start..value.len()),
        "%%" | "/%" => suffixes.next().map(|start| start..value.len()),
        "/" | "//" => cuts().find_map(|start| {
            let mut ends = cuts().rev().take_while(|&end| end > start);
            ends.find(|&end| pattern::matches(glob, &value[start..end])).map(|end| start..end)
        }),
        "^^" => return Some(value.to_uppercase()),
        ",," => return Some(value.to_lowercase()),
        ":" if text::is_known(value) => {
            let (from, length) = glob.split_once(':').unwrap_or((glob, "65536"));
            return Some(value.chars().skip(from.parse().ok()?).take(length.parse().ok()?).collect());
        }
        _ => return None,
    };
    let Some(span) = span else { return Some(value.to_owned()) };
    let rest = &value[span.end..];
    let rest = if operator == "//" { &edit(rest, operator, glob, replacement)? } else { rest };
    Some([&value[..span.start], replacement, rest].concat())
}
