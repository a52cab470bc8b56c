//! The rules that let the `/pipeline` skill run its three commands without a prompt.
//!
//! The skill's own `allowed-tools` last for one turn, and a background agent's notification begins another.

use anyhow::Result;
use jsonc_parser::ast::Value as Node;
use serde_json::json;

use super::document::{Document, Item, elements, get, text_of};
use super::merge::or_no_settings;
use crate::formats::text::is_blank;

const RULES: [&str; 3] = ["Bash(hookgate start *)", "Bash(hookgate next *)", "Bash(hookgate report *)"];

pub fn install(text: &str) -> Result<String> {
    RULES.iter().try_fold(or_no_settings(text).to_owned(), |text, rule| add(&text, rule))
}

pub fn uninstall(text: &str) -> Result<String> {
    let mut text = text.to_owned();
    while !is_blank(&text) {
        let document = Document::parse(&text)?;
        let Some(rule) = last_rule(&document.root) else { break };
        text = document.remove(rule);
    }
    Ok(text)
}

fn add(text: &str, rule: &str) -> Result<String> {
    let document = Document::parse(text)?;
    let root = &document.root;
    document.expect_object(root, "the settings")?;
    let Some(permissions) = get(root, "permissions") else {
        return document.append(root, Some("permissions"), &json!({"allow": [rule]}));
    };
    document.expect_object(permissions, "\"permissions\"")?;
    let Some(allow) = get(permissions, "allow") else {
        return document.append(permissions, Some("allow"), &json!([rule]));
    };
    document.expect_list(allow, "\"allow\"")?;
    if elements(allow).iter().any(|item| text_of(item) == Some(rule)) {
        return Ok(text.to_owned());
    }
    document.append(allow, None, &rule.into())
}

/// The largest item that holds the last of hookgate's rules and nothing else.
fn last_rule<'n, 'a>(root: &'n Node<'a>) -> Option<Item<'n, 'a>> {
    let permissions = get(root, "permissions")?;
    let allow = get(permissions, "allow")?;
    let is_ours = |item: &Node| text_of(item).is_some_and(|rule| RULES.contains(&rule));
    let rule = Item { container: allow, index: elements(allow).iter().rposition(is_ours)? };
    Some(rule.widened(&[Item::of_sole_key(permissions, "allow"), Item::of_sole_key(root, "permissions")]))
}
