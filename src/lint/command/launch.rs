//! Which file or inline program a call runs.

use crate::claude::settings::handler_command::{ShellInput, is_shell, shell_input, unwrapped};
use crate::shell::outline::{Call, Word};

/// A file or an inline program that a call runs.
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

pub fn is_sourcing(program: &str) -> bool {
    matches!(program, "." | "source")
}

fn is_interpreter(program: &str) -> bool {
    let unversioned = program.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
    matches!(unversioned, "node" | "bun" | "deno" | "tsx" | "ts-node")
        || matches!(unversioned, "python" | "uv" | "ruby" | "perl" | "php" | "pwsh" | "powershell")
}

fn runs_packages(program: &str) -> bool {
    matches!(program, "npx" | "bunx" | "pnpx" | "uvx")
}

/// The words before the program: its wrappers, with their options.
pub fn wrapping(call: &Call) -> &[Word] {
    &call.words[..call.words.len() - unwrapped(&call.words).len()]
}

/// Whether a wrapper may start the program in another folder, as `env -C` does.
pub fn may_start_elsewhere(call: &Call) -> bool {
    let names_folder =
        |word: &Word| ["-C", "-D", "--chdir"].iter().any(|option| word.text.starts_with(option));
    wrapping(call).iter().any(names_folder)
}

/// What the call runs. There can be two, as in `.venv/bin/python guard.py`.
pub fn of(call: &Call) -> impl Iterator<Item = Launch<'_>> {
    direct(call).into_iter().chain(interpreted(call))
}

pub fn foreign_code(call: &Call) -> Option<&Word> {
    if let Some(Launch::Foreign(word)) = interpreted(call) { Some(word) } else { None }
}

fn direct(call: &Call) -> Option<Launch<'_>> {
    let word = unwrapped(&call.words).first()?;
    let is_behind_runner = wrapping(call).iter().any(|wrapper| runs_packages(wrapper.file_name()));
    let is_package = is_behind_runner && !word.text.starts_with(['.', '/', '$']);
    (word.text.contains('/') && !is_package).then_some(Launch::File { word, interpreter: None })
}

fn interpreted(call: &Call) -> Option<Launch<'_>> {
    let (first, arguments) = unwrapped(&call.words).split_first()?;
    match first.file_name() {
        builtin if is_sourcing(builtin) => {
            Some(Launch::File { word: arguments.first()?, interpreter: Some(builtin) })
        }
        shell if is_shell(shell) => by_shell(shell, arguments),
        program if is_interpreter(program) => by_interpreter(program, arguments),
        _ => None,
    }
}

fn by_shell<'a>(shell: &'a str, arguments: &'a [Word]) -> Option<Launch<'a>> {
    Some(match shell_input(arguments)? {
        ShellInput::Script(word) => Launch::File { word, interpreter: Some(shell) },
        ShellInput::Text(word) => Launch::Shell { word, shell },
    })
}

fn by_interpreter<'a>(program: &'a str, arguments: &'a [Word]) -> Option<Launch<'a>> {
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match word.text.as_str() {
            "-c" | "-e" | "--eval" => return words.next().map(Launch::Foreign),
            "-m" | "-s" | "-n" | "--directory" | "--cwd" => return None,
            "--with" | "--project" | "--python" | "--config" => _ = words.next(),
            "--require" | "-r" | "--import" | "--env-file" => _ = words.next(),
            "run" | "python" | "python3" => {}
            flag if flag.starts_with('-') => {}
            path => {
                return has_script_extension(path)
                    .then_some(Launch::File { word, interpreter: Some(program) });
            }
        }
    }
    None
}

pub fn has_script_extension(path: &str) -> bool {
    has_extension(path, &["sh", "bash", "zsh"]) || has_foreign_extension(path)
}

/// Whether the extension is that of a script in a language other than the shell's.
pub fn has_foreign_extension(path: &str) -> bool {
    has_extension(path, &["py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1"])
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// The program that a script's first line names.
pub fn shebang(text: &str) -> Option<&str> {
    let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    words.filter_map(|word| word.rsplit('/').next()).find(|word| *word != "env" && !word.starts_with('-'))
}
