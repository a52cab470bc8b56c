//! A JSON or YAML document as a tree that remembers where each value stands.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Node {
    /// The byte at which the value begins.
    pub at: usize,
    pub end: usize,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    /// Keys and their values, duplicates included.
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn span(&self) -> Range<usize> {
        self.at..self.end
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn is_true(&self) -> bool {
        matches!(self.value, Value::Bool(true))
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// A list's items, or else the value itself.
    pub fn one_or_many(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// Empty for anything but a list.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// Empty for anything but a map.
    pub fn entries(&self) -> &[(Self, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// Of duplicate keys, the last.
    pub fn entry(&self, key: &str) -> Option<&(Self, Self)> {
        self.entries().iter().rfind(|(name, _)| name.as_str() == Some(key))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|(_, value)| value)
    }

    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The value of `key` and its text, if it is a string.
    pub fn string(&self, key: &str) -> Option<(&Self, &str)> {
        let value = self.get(key)?;
        Some((value, value.as_str()?))
    }

    /// The value of `key`, if it is `true`.
    pub fn flag(&self, key: &str) -> Option<&Self> {
        self.get(key).filter(|value| value.is_true())
    }

    /// In JSON's terms.
    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::Text(_) => "string",
            Value::List(_) => "array",
            Value::Map(_) => "object",
        }
    }

    /// Any scalar, as it would be written.
    pub fn text(&self) -> Option<String> {
        match &self.value {
            Value::Text(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            Value::Bool(value) => Some(value.to_string()),
            _ => None,
        }
    }

    /// The value on one line.
    pub fn inline(&self) -> String {
        let parts: Vec<_> = match &self.value {
            Value::List(items) => items.iter().map(Self::inline).collect(),
            Value::Map(entries) => {
                entries.iter().map(|(key, value)| format!("{}: {}", key.inline(), value.inline())).collect()
            }
            _ => self.text().into_iter().collect(),
        };
        parts.join(", ")
    }
}
