//! The rules that let the `/pipeline` skill run its three commands without a prompt.
//!
//! The skill's own `allowed-tools` last for one turn, and a background agent's notification begins another.

use anyhow::Result;
use serde_json::json;

use super::document::{Item, JsonDocument};
use super::merge::or_no_settings;
use crate::formats::text::is_blank;
use crate::formats::tree::Node;

const RULES: [&str; 3] = ["Bash(hookgate start *)", "Bash(hookgate next *)", "Bash(hookgate report *)"];

/// Settings that hold each of the rules.
pub fn install(text: &str) -> Result<String> {
    RULES.iter().try_fold(or_no_settings(text).to_owned(), |text, rule| add(&text, rule))
}

/// Settings without the rules, and without the lists and objects that held only them.
pub fn uninstall(text: &str) -> Result<String> {
    let mut text = text.to_owned();
    while !is_blank(&text) {
        let document = JsonDocument::parse(&text)?;
        let Some(rule) = last_rule(&document.root) else { break };
        text = document.remove(rule);
    }
    Ok(text)
}

fn add(text: &str, rule: &str) -> Result<String> {
    let document = JsonDocument::parse(text)?;
    let root = &document.root;
    document.expect_object(root, "the settings")?;
    let Some(permissions) = root.get("permissions") else {
        return document.append(root, Some("permissions"), &json!({"allow": [rule]}));
    };
    document.expect_object(permissions, "\"permissions\"")?;
    let Some(allow) = permissions.get("allow") else {
        return document.append(permissions, Some("allow"), &json!([rule]));
    };
    document.expect_list(allow, "\"allow\"")?;
    if allow.items().iter().any(|item| item.as_str() == Some(rule)) {
        return Ok(text.to_owned());
    }
    document.append(allow, None, &rule.into())
}

/// The largest item that holds the last of hookgate's rules and nothing else.
fn last_rule(root: &Node) -> Option<Item<'_>> {
    let permissions = root.get("permissions")?;
    let allow = permissions.get("allow")?;
    let is_ours = |item: &Node| item.as_str().is_some_and(|rule| RULES.contains(&rule));
    let rule = Item { container: allow, index: allow.items().iter().rposition(is_ours)? };
    Some(rule.widened(&[Item::of_sole_key(permissions, "allow"), Item::of_sole_key(root, "permissions")]))
}
