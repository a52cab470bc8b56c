//! The one option parser. Sets of option names are written as space-separated strings, without dashes.

use super::text::listed;

#[derive(Default)]
pub struct Options<'a> {
    given: Vec<(&'a str, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`, if it was given.
    pub dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// Reads options wherever they stand. Those in `valued` take a value; one marked as in `i?` takes it
    /// only when it is attached. All others are flags.
    pub fn parse(args: &[&'a str], valued: &str) -> Self {
        Self::read(args, valued, false)
    }

    /// Reads options up to the first operand, as programs do that start another.
    pub fn leading(args: &[&'a str], valued: &str) -> Self {
        Self::read(args, valued, true)
    }

    fn read(args: &[&'a str], valued: &str, stop_at_operand: bool) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            if arg == "--" {
                options.dashes = Some(options.operands.len());
                break;
            } else if let Some(long) = arg.strip_prefix("--") {
                options.given.push(match long.split_once('=') {
                    Some((name, value)) => (name, Some(value)),
                    None => (long, listed(valued, long).then(|| args.next()).flatten()),
                });
            } else if let Some(letters) = arg.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                options.read_cluster(letters, valued, &mut args);
            } else {
                options.operands.push(arg);
                if stop_at_operand {
                    break;
                }
            }
        }
        options.operands.extend(args);
        options
    }

    fn read_cluster(&mut self, letters: &'a str, valued: &str, args: &mut impl Iterator<Item = &'a str>) {
        for (at, letter) in letters.char_indices() {
            let (name, rest) = letters[at..].split_at(letter.len_utf8());
            let attached = Some(rest).filter(|rest| !rest.is_empty());
            if listed(valued, name) {
                return self.given.push((name, attached.or_else(|| args.next())));
            }
            if valued.split(' ').any(|optional| optional.strip_suffix('?') == Some(name)) {
                return self.given.push((name, attached));
            }
            self.given.push((name, None));
        }
    }

    pub fn has(&self, names: &str) -> bool {
        self.last_of(names).is_some()
    }

    pub fn count(&self, names: &str) -> usize {
        self.given.iter().filter(|(name, _)| listed(names, name)).count()
    }

    /// Which of some options that override each other was given last.
    pub fn last_of(&self, names: &str) -> Option<&'a str> {
        self.given.iter().rev().map(|(name, _)| *name).find(|name| listed(names, name))
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.given.iter().filter(|(name, _)| listed(names, name)).filter_map(|(_, value)| *value).collect()
    }

    pub fn first(&self) -> Option<&'a str> {
        self.operands.first().copied()
    }

    /// The operands after the first `count`.
    pub fn after(&self, count: usize) -> &[&'a str] {
        self.operands.get(count..).unwrap_or_default()
    }

    /// The operands after the first `count`, or the current folder if there are none.
    pub fn paths_after(&self, count: usize) -> &[&'a str] {
        if self.operands.len() > count { self.after(count) } else { &["."] }
    }
}

pub fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}
