//! The one option parser. Options are named without their dashes.

/// A set of options' names. Callers pass arrays by value: those are built in code, whereas each string in
/// a static slice costs every start of hookgate a relocation.
pub trait Names: AsRef<[&'static str]> {
    fn includes(&self, name: &str) -> bool {
        self.as_ref().contains(&name)
    }
}

impl<T: AsRef<[&'static str]>> Names for T {}

/// The names in `list`, between which there is white space.
pub fn names(list: &'static str) -> Vec<&'static str> {
    list.split_ascii_whitespace().collect()
}

/// How much of a command line is read by the program's own grammar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reading {
    #[default]
    Whole,
    /// The part before the operands, which may hold the options of another program.
    Leading,
    /// None, so an operand may really be an option's value.
    Guessed,
}

/// One option on a command line.
#[derive(Clone, Copy)]
pub struct GivenOption<'a> {
    /// `-` or `--`.
    pub dashes: &'static str,
    pub name: &'a str,
    pub value: Option<&'a str>,
}

/// How a program reads its command line. Options that are in neither list are flags.
#[derive(Clone, Copy, Default)]
pub struct Grammar<'g> {
    /// The options that take a value, attached or as the next argument.
    pub valued: &'g [&'static str],
    /// The short options that take a value only when it is attached, as in `sed -i.bak`.
    pub attached: &'g [&'static str],
    /// Whether the options end at the first operand, as they do for a program that starts another.
    pub stops_at_operand: bool,
}

/// A command line, divided into options and operands.
#[derive(Default)]
pub struct Options<'a> {
    given: Vec<GivenOption<'a>>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`, if it was given.
    pub dashes: Option<usize>,
    pub reading: Reading,
}

impl<'a> Options<'a> {
    /// Reads options wherever they stand. Those in `valued` take a value.
    pub fn parse(args: &[&'a str], valued: impl Names) -> Self {
        Self::read(args, Grammar { valued: valued.as_ref(), ..Grammar::default() })
    }

    /// Like [`Self::parse`], where those in `attached` take a value only when it is attached.
    pub fn with_attached(args: &[&'a str], valued: impl Names, attached: impl Names) -> Self {
        let valued = valued.as_ref();
        let attached = attached.as_ref();
        Self::read(args, Grammar { valued, attached, stops_at_operand: false })
    }

    /// Like [`Self::parse`], but only up to the first operand.
    pub fn leading(args: &[&'a str], valued: impl Names) -> Self {
        Self::read(args, Grammar { valued: valued.as_ref(), stops_at_operand: true, ..Grammar::default() })
    }

    /// Reads a command line as `getopt_long` does.
    pub fn read(args: &[&'a str], grammar: Grammar) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            if arg == "--" {
                options.dashes = Some(options.operands.len());
                break;
            } else if let Some(long) = arg.strip_prefix("--") {
                options.read_word("--", long, grammar.valued, &mut args);
            } else if let Some(letters) = arg.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                options.read_bundle(letters, grammar, &mut args);
            } else {
                options.operands.push(arg);
                if grammar.stops_at_operand {
                    options.reading = Reading::Leading;
                    break;
                }
            }
        }
        options.operands.extend(args);
        options
    }

    /// Reads a command line whose long options have one dash, as those of `go` and `find` do.
    pub fn unbundled(args: &[&'a str], valued: impl Names) -> Self {
        let mut options = Self::default();
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            let dashes = if arg.starts_with("--") { "--" } else { "-" };
            match arg.strip_prefix(dashes) {
                Some("") if arg == "--" => break,
                Some("") | None => options.operands.push(arg),
                Some(word) => options.read_word(dashes, word, valued.as_ref(), &mut args),
            }
        }
        options.operands.extend(args);
        options
    }

    /// Reads the command line of a program whose options are not known. A word such as `-rf` may be one
    /// option or a bundle, so it counts as both.
    pub fn guess(args: &[&'a str]) -> Self {
        let mut options = Self::unbundled(args, []);
        options.reading = Reading::Guessed;
        for option in std::mem::take(&mut options.given) {
            options.given.push(option);
            let is_letters = option.name.bytes().all(|byte| byte.is_ascii_alphabetic());
            if option.dashes == "-" && option.value.is_none() && option.name.len() > 1 && is_letters {
                (0..option.name.len()).for_each(|at| options.push_short(&option.name[at..=at], None));
            }
        }
        options
    }

    /// Puts `rest`, a closer reading of the operands after the first `count`, in their place.
    pub fn continue_with(&mut self, count: usize, rest: Self) {
        self.operands.truncate(count);
        self.operands.extend(rest.operands);
        self.given.extend(rest.given);
        self.dashes = rest.dashes.map(|before| count + before);
        self.reading = rest.reading;
    }

    /// Reads a `word` that is one option: `name`, `name=value`, or a name whose value comes next.
    fn read_word(
        &mut self,
        dashes: &'static str,
        word: &'a str,
        valued: &[&'static str],
        args: &mut impl Iterator<Item = &'a str>,
    ) {
        let (name, value) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None if valued.includes(word) => (word, args.next()),
            None => (word, None),
        };
        self.given.push(GivenOption { dashes, name, value });
    }

    /// Reads the short options of one word. The first that takes a value ends the bundle.
    fn read_bundle(&mut self, letters: &'a str, grammar: Grammar, args: &mut impl Iterator<Item = &'a str>) {
        for (at, letter) in letters.char_indices() {
            let (name, rest) = letters[at..].split_at(letter.len_utf8());
            let attached = Some(rest).filter(|rest| !rest.is_empty());
            if grammar.valued.includes(name) {
                return self.push_short(name, attached.or_else(|| args.next()));
            }
            if grammar.attached.includes(name) {
                return self.push_short(name, attached);
            }
            self.push_short(name, None);
        }
    }

    fn push_short(&mut self, name: &'a str, value: Option<&'a str>) {
        self.given.push(GivenOption { dashes: "-", name, value });
    }

    /// The same operands, with other options.
    pub fn with_given(&self, given: Vec<GivenOption<'a>>) -> Self {
        Self { given, operands: self.operands.clone(), ..*self }
    }

    /// All the options, in order.
    pub fn given(&self) -> &[GivenOption<'a>] {
        &self.given
    }

    /// Whether any of `names` is given.
    pub fn has(&self, names: impl Names) -> bool {
        self.named(names.as_ref()).next().is_some()
    }

    /// How often one of `names` is given.
    pub fn count(&self, names: impl Names) -> usize {
        self.named(names.as_ref()).count()
    }

    /// Which of some options that override each other was given last.
    pub fn last_of(&self, names: impl Names) -> Option<&'a str> {
        self.named(names.as_ref()).next_back().map(|option| option.name)
    }

    /// The last value that one of `names` is given.
    pub fn value(&self, names: impl Names) -> Option<&'a str> {
        self.values(names).pop()
    }

    /// All the values that `names` are given, in order.
    pub fn values(&self, names: impl Names) -> Vec<&'a str> {
        self.named(names.as_ref()).filter_map(|option| option.value).collect()
    }

    fn named(&self, names: &[&'static str]) -> impl DoubleEndedIterator<Item = &GivenOption<'a>> {
        self.given.iter().filter(move |option| names.includes(option.name))
    }

    /// The first operand.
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

/// `words` as the slices that the parser takes.
pub fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}
