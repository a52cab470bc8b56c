//! From words to arguments: braces, `~`, substitutions, splitting and globs.

use super::Machine;
use super::braces::{self, WordPiece};
use super::shell::Shell;
use crate::shell::disk::PathChange;
use crate::shell::pattern;
use crate::shell::syntax::{Part, Word};
use crate::shell::text::{self, ANYTHING, SOME_NAME};

/// The arguments that a word is growing into, as patterns in which whatever was quoted is escaped.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
    /// The characters at which unquoted values are split; `None` where a word stays whole.
    separators: Option<String>,
}

impl Fields {
    fn push_pattern(&mut self, pattern: &str) {
        self.current.get_or_insert_default().push_str(pattern);
    }

    fn push_value(&mut self, value: &str, quoted: bool) {
        if quoted {
            return self.push_pattern(&pattern::escaped(value));
        }
        let separators = self.separators.clone().unwrap_or_default();
        for (index, piece) in value.split(|letter| separators.contains(letter)).enumerate() {
            if index > 0 {
                self.cut();
            }
            if !piece.is_empty() {
                self.push_pattern(&piece.replace('\\', r"\\"));
            }
        }
    }

    fn cut(&mut self) {
        match self.separators {
            Some(_) => self.done.extend(self.current.take()),
            None => self.push_pattern(" "),
        }
    }
}

fn has_parenthesis(part: &Part) -> bool {
    matches!(part, Part::Bare(text) if text.contains('('))
}

impl Machine<'_> {
    /// The arguments that `words` become.
    pub(super) fn expand_words(&mut self, words: &[Word], shell: &mut Shell) -> Vec<String> {
        let mut arguments = Vec::new();
        for word in words {
            self.budget.spend(1);
            if let Some(text) = self.plain_text(word) {
                arguments.push(text.to_owned());
                continue;
            }
            for pieces in braces::expand(word, self.budget) {
                let separators = Some(shell.scope.get("IFS").unwrap_or(" \t\n").to_owned());
                let mut fields = Fields { separators, ..Fields::default() };
                for (index, piece) in pieces.iter().enumerate() {
                    match piece {
                        WordPiece::Part(part) => self.expand_part(part, index == 0, &mut fields, shell),
                        WordPiece::Member(member) => fields.push_pattern(member),
                    }
                }
                fields.cut();
                let is_qualified = shell.scope.is_zsh && word.iter().any(has_parenthesis);
                for field in &fields.done {
                    arguments.extend(match is_qualified && field.len() <= pattern::MAX_BYTES {
                        true => self.qualified_names(field, &shell.scope),
                        false => self.file_names(field, shell),
                    });
                }
            }
        }
        arguments
    }

    /// The text of a word that is neither split nor matched against files.
    pub(super) fn expand_text(&mut self, word: &[Part], shell: &mut Shell) -> String {
        self.plain_text(word).map_or_else(|| pattern::plain(&self.expand_pattern(word, shell)), str::to_owned)
    }

    /// The text of a word that has nothing to expand. Most words are such, so this saves time.
    fn plain_text<'w>(&self, word: &'w [Part]) -> Option<&'w str> {
        match word {
            [Part::Bare(text)] if !text.contains(['~', '*', '?', '[', '(']) => Some(text),
            [Part::Quoted(text)] => Some(if self.affords_copy(text.len()) { text } else { ANYTHING }),
            _ => None,
        }
    }

    /// A word as a pattern, in which whatever was quoted is escaped.
    pub(super) fn expand_pattern(&mut self, word: &[Part], shell: &mut Shell) -> String {
        let mut fields = Fields::default();
        for (index, part) in word.iter().enumerate() {
            self.expand_part(part, index == 0, &mut fields, shell);
        }
        fields.current.unwrap_or_default()
    }

    fn expand_part(&mut self, part: &Part, is_first: bool, fields: &mut Fields, shell: &mut Shell) {
        match part {
            Part::Bare(text) if is_first && text.starts_with('~') => {
                let (user, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
                let home = match user {
                    "~" => self.value("HOME", &shell.scope),
                    "~+" => self.value("PWD", &shell.scope),
                    "~-" => self.value("OLDPWD", &shell.scope),
                    _ => ANYTHING.to_owned(),
                };
                fields.push_value(&home, true);
                fields.push_pattern(rest);
            }
            Part::Bare(text) => fields.push_pattern(text),
            Part::Brace(brace) => fields.push_pattern(brace.encode_utf8(&mut [0; 4])),
            Part::Quoted(text) => {
                fields.push_value(if self.affords_copy(text.len()) { text } else { ANYTHING }, true)
            }
            Part::Parameter { parameter, quoted } => {
                let stays_whole = shell.scope.keeps_values_whole && parameter.prefix != Some('=');
                for (index, value) in self.parameter(parameter, *quoted, shell).iter().enumerate() {
                    if index > 0 {
                        fields.cut();
                    }
                    fields.push_value(value, *quoted || (stays_whole && !value.is_empty()));
                }
            }
            Part::Command { text, quoted } => {
                fields.push_value(self.substitute(text, shell).trim_end_matches('\n'), *quoted)
            }
            Part::Process { text, readable } => {
                let output = self.substitute(text, shell);
                let pipe = format!("/dev/fd/{}", 100 + self.unique_number());
                self.disk
                    .put(pipe.as_ref(), PathChange::File(if *readable { output } else { String::new() }));
                fields.push_pattern(&pipe);
            }
            Part::Arithmetic(word) => {
                self.arithmetic(word, shell);
                fields.push_pattern(SOME_NAME);
            }
        }
    }

    /// Whether a text may be copied. A short one always may, so that a command stays readable after the
    /// budget is spent.
    pub(super) fn affords_copy(&self, bytes: usize) -> bool {
        bytes < 256 || self.budget.affords_bytes(bytes / 4)
    }

    /// What `code` prints when a subshell runs it.
    fn substitute(&mut self, code: &str, shell: &Shell) -> String {
        let file_only = code.trim_start().starts_with('<');
        let code = if file_only { &format!("cat {code}") } else { code };
        self.capture(true, |machine| machine.run_script(code, shell.scope.clone())).1
    }

    /// Follows an arithmetic expression. Numbers are not computed, so whatever it may assign to becomes
    /// unknown.
    pub(super) fn arithmetic(&mut self, word: &Word, shell: &mut Shell) {
        let expression = self.expand_text(word, shell);
        if expression.contains('=') || expression.contains("++") || expression.contains("--") {
            self.make_unknown(&expression, shell);
        }
    }

    /// Gives an unknown value to each variable that is named in `names`.
    pub(super) fn make_unknown(&self, names: &str, shell: &mut Shell) {
        for name in
            names.split(|letter| !text::is_identifier_char(letter)).filter(|name| text::is_identifier(name))
        {
            self.assign_text(name, SOME_NAME, shell);
        }
    }

    /// The names that a field matches, or the field itself if there are none.
    fn file_names(&self, field: &str, shell: &Shell) -> Vec<String> {
        if field.len() > pattern::MAX_BYTES || !pattern::has_wildcard(field) || !text::is_known(field) {
            return vec![pattern::plain(field)];
        }
        match self.disk.glob(shell.scope.cwd.as_deref(), field, shell.scope.globs) {
            Some(names) if names.is_empty() && !shell.scope.globs.may_be_empty => vec![pattern::plain(field)],
            Some(names) => names,
            None => vec![pattern::plain(field).replace(['*', '?'], SOME_NAME)],
        }
    }
}
