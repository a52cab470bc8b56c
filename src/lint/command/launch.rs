//! Which file or inline program a call runs.

use std::path::PathBuf;
use std::rc::Rc;

use super::{holds_any, listed};
use crate::lint::Source;
use crate::shell::outline::{Call, Word};

const SHELLS: &str = "sh dash bash zsh ksh";
const INTERPRETERS: &str = "python node bun deno tsx ts-node ruby perl php pwsh uv";
const WRAPPERS: &str = "exec env nohup nice time timeout npx bunx";
const EXTENSIONS: &str = "sh bash zsh py js mjs cjs ts mts rb pl php ps1";

/// A file that a call runs.
pub struct Script {
    /// The index of the code that names it.
    pub code: usize,
    pub word: Word,
    /// `None` if it is run directly.
    pub interpreter: Option<String>,
    /// Whether it is looked for in the session's current directory.
    pub is_relative: bool,
    /// Whether the code tests for it, or may have made it.
    pub is_provided_for: bool,
    pub state: State,
}

pub enum State {
    /// Its place cannot be told.
    Unknown,
    Missing(PathBuf),
    Present {
        is_executable: bool,
        source: Option<Rc<Source>>,
    },
}

pub enum Launch<'a> {
    File {
        word: &'a Word,
        interpreter: Option<&'a str>,
    },
    /// `sh -c TEXT`.
    Shell {
        word: &'a Word,
        shell: &'a str,
    },
    /// `python -c TEXT` and the like.
    Foreign(&'a Word),
}

pub fn is_shell(program: &str) -> bool {
    listed(SHELLS, program)
}

/// The words from the program onwards, past `env`, `timeout` and their kin.
pub fn unwrapped(mut words: &[Word]) -> &[Word] {
    while let [first, rest @ ..] = words
        && listed(WRAPPERS, first.file_name())
    {
        let is_setting = |word: &&Word| {
            word.text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.text.contains('=')
        };
        words = &rest[rest.iter().take_while(is_setting).count()..];
    }
    words
}

pub fn of(call: &Call) -> Vec<Launch<'_>> {
    let [first, arguments @ ..] = unwrapped(&call.words) else { return Vec::new() };
    let is_package = listed("npx bunx", call.program()) && !first.text.starts_with(['.', '/', '$']);
    let direct =
        (first.text.contains('/') && !is_package).then_some(Launch::File { word: first, interpreter: None });
    direct.into_iter().chain(interpreted(first.file_name(), arguments)).collect()
}

pub fn foreign_code(call: &Call) -> Option<&Word> {
    of(call).into_iter().find_map(|launch| if let Launch::Foreign(word) = launch { Some(word) } else { None })
}

fn interpreted<'a>(program: &'a str, arguments: &'a [Word]) -> Option<Launch<'a>> {
    let is_shell = is_shell(program);
    let file = |word| Launch::File { word, interpreter: Some(program) };
    if matches!(program, "." | "source") {
        return arguments.first().map(file);
    }
    if !is_shell && !listed(INTERPRETERS, program.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()))
    {
        return None;
    }
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match word.text.as_str() {
            flag if is_shell && flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with('c') => {
                return words.next().map(|word| Launch::Shell { word, shell: program });
            }
            flag if is_shell && flag.starts_with('-') && flag.ends_with('o') => drop(words.next()),
            "-c" | "-e" | "--eval" if !is_shell => return words.next().map(Launch::Foreign),
            "-m" | "-s" | "-n" | "--directory" | "--cwd" => return None,
            "--with" | "--project" | "--python" | "--require" | "-r" | "--import" | "--env-file"
            | "--config" => {
                words.next();
            }
            "run" | "python" | "python3" if !is_shell => {}
            flag if flag.starts_with('-') => {}
            path => return (is_shell || has_script_extension(path)).then(|| file(word)),
        }
    }
    None
}

pub fn has_script_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| listed(EXTENSIONS, extension))
}

/// Whether the path is one that an install or a build fills, so that a fresh checkout lacks it.
pub fn is_generated(path: &str) -> bool {
    holds_any(path, "node_modules/|venv/|target/|vendor/|dist/|build/|.env|.local.")
}

/// The program that a script's first line names.
pub fn shebang(text: &str) -> Option<&str> {
    let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    words.filter_map(|word| word.rsplit('/').next()).find(|word| *word != "env" && !word.starts_with('-'))
}
