//! Reading JSON from outside, within limits. serde_json bounds the nesting.

use std::fmt;
use std::marker::PhantomData;

use anyhow::{Result, ensure};
use serde::de::{self, DeserializeOwned, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::sys::files;

/// Two bytes of text can become hundreds in memory, so a limit on bytes is not enough.
const MOST_VALUES: usize = 250_000;

/// A file from a later release, which must be left as it is.
#[derive(Debug)]
pub struct NewerVersion(pub u32);

impl fmt::Display for NewerVersion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "format version {} needs a newer hookgate", self.0)
    }
}

impl std::error::Error for NewerVersion {}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    check_values(text.as_bytes())?;
    Ok(serde_json::from_str(text)?)
}

/// A newer format may have any shape, so its version is the cause to report, whatever else is wrong.
pub fn parse_versioned<T: DeserializeOwned>(text: &str, newest: u32, version: fn(&T) -> u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let parsed = parse(text);
    let found = match &parsed {
        Ok(value) => version(value),
        Err(_) => serde_json::from_str(text).map_or(newest, |Header { version }| version),
    };
    ensure!(found <= newest, NewerVersion(found));
    parsed
}

/// A file's content. One that could not be read back is refused, so that the old file stays.
pub fn for_file(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    files::check_size(bytes.len() as u64, files::MAX_FILE_BYTES)?;
    check_values(&bytes).map(|()| bytes)
}

/// Reads null as the type's default, since some writers give an empty list that way.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

pub fn check_values(text: &[u8]) -> Result<()> {
    ensure!(
        text.len() <= MOST_VALUES || count_values(text) <= MOST_VALUES,
        "it has more than the limit of {MOST_VALUES} values"
    );
    Ok(())
}

fn count_values(text: &[u8]) -> usize {
    let (mut count, mut in_string, mut bytes) = (0, false, text.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Reads a list, and gives up as soon as it is longer than `MOST`.
pub struct ListUpTo<T, const MOST: usize>(pub Vec<T>);

impl<'de, T: Deserialize<'de>, const MOST: usize> Deserialize<'de> for ListUpTo<T, MOST> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T, const MOST: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const MOST: usize> Visitor<'de> for ListVisitor<T, MOST> {
    type Value = ListUpTo<T, MOST>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        let list = items.take(MOST + 1).collect::<Result<Vec<T>, _>>()?;
        if list.len() > MOST {
            return Err(de::Error::custom(format!("a list is longer than the limit of {MOST} items")));
        }
        Ok(ListUpTo(list))
    }
}

/// JavaScript writes half an emoji as `\ud83d`, which serde_json refuses. It becomes U+FFFD here, as it
/// does when Node hands the text to a program or a file.
pub fn replace_lone_surrogates(text: &mut [u8]) {
    const ESCAPE_BYTES: usize = r"\ud83d".len();
    let unit = |text: &[u8], at: usize| {
        let digits = text.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (escapes, mut at) = (memchr::memmem::Finder::new(br"\u"), 0);
    while let Some(gap) = escapes.find(&text[at..]) {
        at += gap;
        let is_escaped = text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        at += match unit(text, at).filter(|_| !is_escaped) {
            Some(0xD800..0xDC00) if matches!(unit(text, at + ESCAPE_BYTES), Some(0xDC00..0xE000)) => {
                2 * ESCAPE_BYTES
            }
            Some(0xD800..0xE000) => {
                text[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
                ESCAPE_BYTES
            }
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_half_a_pair_is_replaced() {
        for (text, expected) in [
            (r"a\ud83d", r"a\ufffd"),
            (r"\uDE00\uD83D\n", r"\ufffd\ufffd\n"),
            (r"\ud83d\ud83d\ude00", r"\ufffd\ud83d\ude00"),
            (r"\\ud83d \\\ud83d", r"\\ud83d \\\ufffd"),
            (r"\u00e9\ud8", r"\u00e9\ud8"),
            (r"\", r"\"),
        ] {
            let mut bytes = text.as_bytes().to_vec();
            replace_lone_surrogates(&mut bytes);
            assert_eq!(String::from_utf8(bytes).unwrap(), expected);
        }
    }

    #[test]
    fn what_stands_in_a_string_is_no_value() {
        assert_eq!(count_values(br#"{"a,\"[": [1, 2], "b\\": "{"}"#), 4);
    }
}
