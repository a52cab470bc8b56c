//! The one option parser. Sets of option names are written as space-separated strings, without dashes.

use super::text::listed;

/// One option on a command line.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    /// `-` or `--`.
    pub dashes: &'static str,
    pub name: &'a str,
    pub value: Option<&'a str>,
}

/// A command line, divided into options and operands.
#[derive(Default)]
pub struct Options<'a> {
    given: Vec<Given<'a>>,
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
                let (name, value) = match long.split_once('=') {
                    Some((name, value)) => (name, Some(value)),
                    None => (long, listed(valued, long).then(|| args.next()).flatten()),
                };
                options.given.push(Given { dashes: "--", name, value });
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
                return self.push_short(name, attached.or_else(|| args.next()));
            }
            if valued.split(' ').any(|optional| optional.strip_suffix('?') == Some(name)) {
                return self.push_short(name, attached);
            }
            self.push_short(name, None);
        }
    }

    fn push_short(&mut self, name: &'a str, value: Option<&'a str>) {
        self.given.push(Given { dashes: "-", name, value });
    }

    /// Reads a command line whose long options have one dash, as those of `go` and `find` do.
    pub fn unbundled(args: &[&'a str], valued: &str) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            let dashes = if arg.starts_with("--") { "--" } else { "-" };
            match arg.strip_prefix(dashes) {
                Some("") if arg == "--" => break,
                Some("") | None => options.operands.push(arg),
                Some(option) => {
                    let (name, value) = match option.split_once('=') {
                        Some((name, value)) => (name, Some(value)),
                        None if listed(valued, option) => (option, args.next()),
                        None => (option, None),
                    };
                    options.given.push(Given { dashes, name, value });
                }
            }
        }
        options.operands.extend(args);
        options
    }

    /// Reads the command line of a program whose options are not known. A word such as `-rf` may be one
    /// option or a bundle, so it counts as both.
    pub fn guess(args: &[&'a str]) -> Self {
        let mut options = Self::unbundled(args, "");
        for option in std::mem::take(&mut options.given) {
            options.given.push(option);
            let is_letters = option.name.bytes().all(|byte| byte.is_ascii_alphabetic());
            if option.dashes == "-" && option.value.is_none() && option.name.len() > 1 && is_letters {
                (0..option.name.len()).for_each(|at| options.push_short(&option.name[at..=at], None));
            }
        }
        options
    }

    /// All the options, in order.
    pub fn given(&self) -> &[Given<'a>] {
        &self.given
    }

    pub fn has(&self, names: &str) -> bool {
        self.last_of(names).is_some()
    }

    pub fn count(&self, names: &str) -> usize {
        self.given.iter().filter(|option| listed(names, option.name)).count()
    }

    /// Which of some options that override each other was given last.
    pub fn last_of(&self, names: &str) -> Option<&'a str> {
        self.given.iter().rev().map(|option| option.name).find(|name| listed(names, name))
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.given
            .iter()
            .filter(|option| listed(names, option.name))
            .filter_map(|option| option.value)
            .collect()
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
