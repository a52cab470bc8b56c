//! Reading a spec's mappings key by key, noting each problem with its place.

use std::cell::RefCell;

use crate::base::words;
use crate::config::{Problem, ProblemKind};
use crate::formats::tree::{Node, Value};

#[derive(Default)]
pub struct Problems(RefCell<Vec<Problem>>);

impl Problems {
    pub fn add(&self, kind: ProblemKind, at: usize, message: String) {
        self.0.borrow_mut().push(Problem { kind, span: at..at, message });
    }

    pub fn in_order(self) -> Vec<Problem> {
        let mut problems = self.0.into_inner();
        problems.sort_by_key(|problem| problem.span.start);
        problems
    }
}

/// A mapping. Keys match in any letter case.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub at: usize,
    entries: &'a [(Node, Node)],
    pub problems: &'a Problems,
}

impl<'a> Fields<'a> {
    pub fn of(node: &'a Node, problems: &'a Problems) -> Self {
        let Value::Map(entries) = &node.value else {
            problems.add(ProblemKind::BadValue, node.at, "expected keys and values here".to_owned());
            return Self { at: node.at, entries: &[], problems };
        };
        Self { at: node.at, entries, problems }
    }

    /// Reports every key that is not among `known`.
    pub fn allowing(self, known: &[&str]) -> Self {
        for (key, _) in self.entries {
            let name = key.text().unwrap_or_default();
            if !known.iter().any(|known| known.eq_ignore_ascii_case(&name)) {
                self.problems.add(
                    ProblemKind::UnknownKey,
                    key.at,
                    words::unknown("key", &name, known.iter().copied()),
                );
            }
        }
        self
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        let is_key = |node: &Node| matches!(&node.value, Value::Text(text) if text.eq_ignore_ascii_case(key));
        self.entries
            .iter()
            .find(|(name, value)| is_key(name) && !matches!(value.value, Value::Null))
            .map(|(_, value)| value)
    }

    /// Where `key`'s value stands, or else the mapping.
    pub fn place_of(&self, key: &str) -> usize {
        self.get(key).map_or(self.at, |node| node.at)
    }

    /// The mapping under `key`, which may have the `known` keys. An absent one reads as empty.
    pub fn section(&self, key: &str, known: &[&str]) -> Self {
        self.get(key)
            .map_or(Self { entries: &[], ..*self }, |node| Self::of(node, self.problems).allowing(known))
    }

    /// A list of mappings, with at least one in it.
    pub fn sections(&self, key: &str, known: &[&str]) -> Vec<Self> {
        let items = self.read(key, "a list with at least one entry", |node| match &node.value {
            Value::List(items) if !items.is_empty() => Some(items),
            _ => None,
        });
        items.into_iter().flatten().map(|item| Self::of(item, self.problems).allowing(known)).collect()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.read(key, "text", Node::text).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn required(&self, key: &str) -> String {
        self.text(key).unwrap_or_else(|| {
            self.fault(key, format!("`{key}` is missing"));
            String::new()
        })
    }

    /// One scalar or a list of them, each with its place.
    pub fn texts(&self, key: &str) -> Vec<(String, usize)> {
        let texts = self.read(key, "a name or a list of names", |node| {
            let items = if let Value::List(items) = &node.value { items } else { std::slice::from_ref(node) };
            items.iter().map(|item| Some((item.text()?.trim().to_owned(), item.at))).collect()
        });
        texts.unwrap_or_default()
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.read(key, "a whole number, not negative", |node| node.text()?.trim().parse().ok())
    }

    pub fn flag(&self, key: &str) -> bool {
        self.choice(key, &[("true", true), ("false", false), ("yes", true), ("no", false)]).unwrap_or(false)
    }

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        self.read(key, &names.join(" or "), |node| {
            let given = node.text()?;
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim())).map(|(_, value)| *value)
        })
    }

    pub fn fault(&self, key: &str, message: impl Into<String>) {
        self.problems.add(ProblemKind::BadValue, self.place_of(key), message.into());
    }

    fn read<T>(&self, key: &str, expected: &str, convert: impl FnOnce(&'a Node) -> Option<T>) -> Option<T> {
        let value = convert(self.get(key)?);
        if value.is_none() {
            self.fault(key, format!("`{key}` must be {expected}"));
        }
        value
    }
}
