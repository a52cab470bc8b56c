//! One key of a config file, and the kinds of value that it may be read as.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{GateConfig, Problem, ProblemKind};
use crate::base::words;

pub struct Setting<'a> {
    /// In lower case.
    pub name: String,
    pub key_span: Range<usize>,
    pub value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Setting<'a> {
    /// How the message about a bad value ends.
    pub const CONSEQUENCE: &'static str = ", so this value is ignored";

    pub fn all_in(table: &'a DeTable<'a>) -> impl Iterator<Item = Self> {
        table.iter().map(|(key, value)| Self {
            name: key.get_ref().to_lowercase(),
            key_span: key.span(),
            value,
        })
    }

    /// The items of a list, or else the one value.
    pub fn values(&self) -> &'a [Spanned<DeValue<'a>>] {
        self.value.get_ref().as_array().map_or(std::slice::from_ref(self.value), |array| &array[..])
    }

    /// A folder in the project, without `./` and a final slash.
    pub fn inner_folder(&self) -> Result<String, Problem> {
        let given = self.folder()?;
        let names: Vec<_> = given.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if given.starts_with('/') || names.contains(&"..") {
            return Err(self.expected("a folder in the project, relative to its root"));
        }
        Ok(names.join("/"))
    }

    /// One of `choices`, or a list of them.
    pub fn choices<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Vec<T>, Problem> {
        let item = |value| Self { name: self.name.clone(), key_span: self.key_span.clone(), value };
        self.values().iter().map(|value| item(value).choice(choices)).collect()
    }

    pub fn table(&self) -> Result<&DeTable<'_>, Problem> {
        self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))
    }

    pub fn folder(&self) -> Result<&str, Problem> {
        filled(self.value).ok_or_else(|| self.expected("the name of a folder"))
    }

    pub fn text(&self) -> Result<&str, Problem> {
        filled(self.value).ok_or_else(|| self.expected("a string that is not blank"))
    }

    /// One string, or a list of them.
    pub fn texts(&self) -> Result<Vec<String>, Problem> {
        let texts: Option<Vec<_>> =
            self.values().iter().map(|value| filled(value).map(str::to_owned)).collect();
        texts.ok_or_else(|| self.expected("a string or a list of strings, none of them blank"))
    }

    /// Like [`Self::texts`], but not an empty list.
    pub fn some_texts(&self) -> Result<Vec<String>, Problem> {
        Some(self.texts()?)
            .filter(|texts| !texts.is_empty())
            .ok_or_else(|| self.expected("a string, or a list of some"))
    }

    /// Like [`Self::some_texts`], with any spaces at their ends.
    pub fn exact_texts(&self) -> Result<Vec<String>, Problem> {
        let text = |value: &Spanned<DeValue>| {
            value.get_ref().as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let texts: Option<Vec<_>> = self.values().iter().map(text).collect();
        texts.filter(|texts| !texts.is_empty()).ok_or_else(|| self.expected("a string, or a list of some"))
    }

    pub fn number(&self) -> Result<u64, Problem> {
        let integer = self.value.get_ref().as_integer();
        let number = integer.and_then(|integer| u64::from_str_radix(integer.as_str(), integer.radix()).ok());
        number.ok_or_else(|| self.expected("a whole number, not negative"))
    }

    pub fn seconds(&self) -> Result<u64, Problem> {
        let seconds = self.number().ok().filter(|seconds| (1..=GateConfig::MOST_SECONDS).contains(seconds));
        seconds.ok_or_else(|| self.expected("a number of seconds, from 1 to a day's"))
    }

    pub fn boolean(&self) -> Result<bool, Problem> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Problem> {
        let given = filled(self.value).unwrap_or_default();
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given));
        chosen.map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
            self.expected(&names.join(" or "))
        })
    }

    pub fn expected(&self, what: &str) -> Problem {
        let message = format!("`{}` must be {what}{}", self.name, Self::CONSEQUENCE);
        Problem { kind: ProblemKind::BadValue, span: self.value.span(), message }
    }

    pub fn unknown<'k>(&self, known: impl IntoIterator<Item = &'k str>) -> Problem {
        let message = words::unknown("key", &self.name, known);
        Problem { kind: ProblemKind::UnknownKey, span: self.key_span.clone(), message }
    }

    pub fn misplaced(&self, table: &str) -> Problem {
        let message = format!("unknown key `{}` here; it belongs under [{table}]", self.name);
        Problem { kind: ProblemKind::UnknownKey, span: self.key_span.clone(), message }
    }
}

/// A string that is not blank.
fn filled<'a>(value: &'a Spanned<DeValue>) -> Option<&'a str> {
    value.get_ref().as_str().map(str::trim).filter(|text| !text.is_empty())
}
