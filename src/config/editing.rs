//! Writing a gate's commands into a config file, with all else left as it was.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Config, Source};
use crate::formats::text::{self, quoted};

const STARTER_RULES: &str = include_str!("starter_rules.toml");

/// A config file that only suggests `command`.
pub fn suggesting(command: &str) -> String {
    format!(
        "[gate]\n# Uncomment this, and the agent can no longer finish on a failing tree.\n# green = {}\n",
        quoted(command)
    )
}

/// `text` with `commands` as the check of the folder `dir`, or as `gate.green` if that is empty.
pub fn with_check(text: &str, dir: &str, commands: &[String]) -> Result<String> {
    let (mark, body) = text.split_at(text::bom_length(text));
    let quoted: Vec<_> = commands.iter().map(|command| quoted(command)).collect();
    let value = if let [only] = &quoted[..] { only.clone() } else { format!("[{}]", quoted.join(", ")) };
    let document =
        DeTable::parse(body).map_err(|error| anyhow!("it is not valid TOML: {}", error.message()))?;
    let gate = document.get_ref().get("gate");
    let edited = match dir {
        "" => with_green(body, gate, &value),
        _ if has_check(body, dir, commands) => body.to_owned(),
        _ => with_part(body, gate, dir, &value),
    };
    ensure!(
        has_check(&edited, dir, commands),
        "its [gate] is not a plain table; set the command there yourself"
    );
    Ok(format!("{mark}{edited}"))
}

fn has_check(toml: &str, dir: &str, commands: &[String]) -> bool {
    let mut config = Config::default();
    config.apply(toml, Source::Project);
    config.gate.checks().iter().any(|check| check.dir == dir && check.run == commands)
}

fn with_green(toml: &str, gate: Option<&Spanned<DeValue>>, value: &str) -> String {
    if let Some(green) = gate.and_then(|gate| gate.get_ref().get("green")) {
        return text::spliced(toml, green.span(), value);
    }
    // `[[gate.check]]` makes the table without a header of its own.
    let Some(header) = gate.map(Spanned::span).filter(|span| toml[span.clone()].starts_with('[')) else {
        return with_table(toml, &["[gate]", &format!("green = {value}")]);
    };
    let line_end = toml[header.start..].find(['\r', '\n']).map_or(toml.len(), |length| header.start + length);
    text::spliced(toml, line_end..line_end, &format!("{}green = {value}", text::newline(toml)))
}

/// A folder's only check gets the new commands. Of several, none is replaced.
fn with_part(toml: &str, gate: Option<&Spanned<DeValue>>, dir: &str, value: &str) -> String {
    let checks = gate.and_then(|gate| gate.get_ref().get("check")?.get_ref().as_array());
    let is_for_dir = |check: &&DeValue| {
        let given = check.get("dir").and_then(|dir| dir.get_ref().as_str()).unwrap_or_default();
        Path::new(given.trim_start_matches("./")) == Path::new(dir)
    };
    let own = checks.into_iter().flatten().map(Spanned::get_ref).filter(is_for_dir);
    match &Vec::from_iter(own.filter_map(|check| check.get("run")))[..] {
        [run] => text::spliced(toml, run.span(), value),
        _ => with_table(
            toml,
            &["[[gate.check]]", &format!("run = {value}"), &format!("dir = {}", quoted(dir))],
        ),
    }
}

fn with_table(toml: &str, lines: &[&str]) -> String {
    let newline = text::newline(toml);
    let gap = if toml.is_empty() { "" } else { newline };
    format!("{toml}{gap}{}{newline}", lines.join(newline))
}

/// `text` with those of the starter rules added whose names it does not use yet.
pub fn with_starter_rules(text: &str) -> Result<String> {
    let rules_in = |toml: &str| {
        let mut config = Config::default();
        config.apply(text::without_bom(toml), Source::Project);
        config.rules
    };
    let present = rules_in(text);
    let mut edited = text.to_owned();
    for table in STARTER_RULES.split("\n\n") {
        if !rules_in(table).iter().any(|new| present.iter().any(|old| old.is_named(&new.name))) {
            edited = with_table(&edited, &Vec::from_iter(table.trim().lines()));
            ensure!(
                rules_in(&edited).len() > present.len(),
                "it is not valid TOML, or `rule` in it is no list of tables"
            );
        }
    }
    Ok(edited)
}
