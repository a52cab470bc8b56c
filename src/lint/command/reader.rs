//! Reads a handler's command, and follows it into `sh -c` strings and scripts.

use std::rc::Rc;

use super::code::{Code, Origin, RunContext};
use super::launch::{self, Launch};
use super::path_resolver::{self, PathResolver};
use super::script::{Script, ScriptLookup};
use super::{Command, ExceededLimit, MOST_BYTES, Omission, payload, variables};
use crate::formats::tree::Node;
use crate::lint::HookConfig;
use crate::shell::outline::{Call, Span, Word};

/// For one handler: the `sh -c` strings and shell scripts that are parsed, and the files that are looked for.
const MOST_PIECES: usize = 64;
const MOST_FILES: usize = 256;

pub fn read(handler: &Node, config: &HookConfig) -> Option<Command> {
    let (node, line) = handler.string("command")?;
    let (text, origin) = match handler.get("args").filter(|args| args.is_list()) {
        Some(args) => exec_form([node].into_iter().chain(args.items())),
        None if handler.get_str("shell") == Some("powershell") => return None,
        None => (line.to_owned(), Origin::Value { string: node.clone().into(), from: 0 }),
    };
    let first = Code::inline(&text, config.source, origin, RunContext::OF_HOOK);
    let mut command = Command { code: vec![first], ..Command::default() };
    if text.len() > MOST_BYTES {
        command.omissions.push(Omission { code: 0, span: 0..text.len(), cause: ExceededLimit::LongCommand });
    }
    let mut index = 0;
    while let Some(code) = command.code.get(index).cloned() {
        let here = PathResolver::at_start_of(&code, config.place);
        CommandBuilder { command: &mut command, config, code: &code, index, here }.read();
        index += 1;
    }
    Some(command)
}

/// The words of a handler in exec form, as shell text that means the same.
fn exec_form<'a>(nodes: impl Iterator<Item = &'a Node>) -> (String, Origin) {
    let mut text = String::new();
    let mut words = Vec::new();
    for node in nodes {
        let Some(word) = node.text() else { continue };
        words.push((text.len(), Rc::new(node.clone())));
        text += &format!("{} ", with_live_placeholders(&crate::base::quoting::quoted(&word)));
    }
    (text, Origin::Words(words))
}

/// For text inside single quotes: steps out of them for each placeholder.
fn with_live_placeholders(quoted: &str) -> String {
    let mut text = String::new();
    let mut copied = 0;
    for placeholder in variables::mentions(quoted).filter(|mention| mention.is_placeholder()) {
        text += &format!("{}'\"${{{}}}\"'", &quoted[copied..placeholder.span.start], placeholder.name);
        copied = placeholder.span.end;
    }
    text + &quoted[copied..]
}

/// Adds to a command what one piece of its code runs.
struct CommandBuilder<'a> {
    command: &'a mut Command,
    config: &'a HookConfig<'a>,
    code: &'a Code,
    /// That of `code` in the command.
    index: usize,
    here: PathResolver<'a>,
}

impl CommandBuilder<'_> {
    fn read(mut self) {
        for call in &self.code.outline.calls {
            self.here.follow(call);
            self.command.has_unread_code |= call.program() == "eval";
            for launch in launch::of(call) {
                match launch {
                    Launch::Shell { word, shell } => self.add_shell_text(call, word, shell),
                    Launch::File { word, interpreter } => self.add_file(call, word, interpreter),
                    Launch::Foreign(_) => {}
                }
            }
        }
    }

    fn add_shell_text(&mut self, call: &Call, word: &Word, shell: &str) {
        let run_context =
            RunContext { is_nested: !self.code.is_exec_form(), ..self.run_context(call, shell) };
        let origin = self.code.origin_of(word);
        self.add_code(word, Code::inline(&word.text, &self.code.source, origin, run_context));
    }

    fn add_file(&mut self, call: &Call, word: &Word, interpreter: Option<&str>) {
        if self.command.scripts.len() == MOST_FILES {
            return self.omit(word.span.clone(), ExceededLimit::ManyScripts);
        }
        let script = self.script(call, word, interpreter);
        match script.file().zip(script.shell()) {
            Some((file, _)) if file.is_too_long => self.omit(word.span.clone(), ExceededLimit::LongScript),
            Some((file, shell)) => {
                if self.command.code.iter().all(|known| known.source.path != file.source.path) {
                    self.add_code(word, Code::of_script(file, self.run_context(call, shell)));
                }
            }
            None => self.command.has_unread_code |= script.is_sourced(),
        }
        self.command.scripts.push(script);
    }

    fn add_code(&mut self, word: &Word, code: Code) {
        if self.command.code.len() < MOST_PIECES {
            self.command.code.push(code);
        } else {
            self.omit(word.span.clone(), ExceededLimit::ManyScripts);
        }
    }

    fn omit(&mut self, span: Span, cause: ExceededLimit) {
        self.command.has_unread_code = true;
        let is_said = cause == ExceededLimit::ManyScripts
            && self.command.omissions.iter().any(|other| other.cause == cause);
        if !is_said {
            self.command.omissions.push(Omission { code: self.index, span, cause });
        }
    }

    fn run_context(&self, call: &Call, shell: &str) -> RunContext {
        let outer = self.code.run_context;
        RunContext {
            is_posix: matches!(shell, "sh" | "dash") || (outer.is_posix && launch::is_sourcing(shell)),
            gets_payload: payload::reaches(self.code, call),
            is_heard: self.code.is_heard(call),
            decides: outer.decides && !call.context.is_tested,
            is_nested: false,
            has_moved: self.here.has_moved,
        }
    }

    fn script(&self, call: &Call, word: &Word, interpreter: Option<&str>) -> Script {
        let is_sought_on_path = interpreter.is_some_and(launch::is_sourcing) && !word.text.contains('/');
        let is_relative = path_resolver::is_relative(&word.text);
        let is_base_unknown = is_sought_on_path || (is_relative && launch::may_start_elsewhere(call));
        let path = if is_base_unknown { None } else { self.here.resolve(word) };
        Script {
            code: self.index,
            word: word.clone(),
            interpreter: interpreter.map(str::to_owned),
            is_relative: is_relative && !self.here.has_moved && !is_base_unknown,
            is_provided_for: self.code.outline.calls.iter().any(|call| provides_for(call, word)),
            lookup: path.map_or(ScriptLookup::Unknown, |path| self.config.scripts.look_up(path)),
        }
    }
}

/// Whether the call tests for the file or a folder above it, or may make either.
fn provides_for(call: &Call, file: &Word) -> bool {
    let names_it = |word: &Word| {
        let is_above = file.text.strip_prefix(&word.text).is_some_and(|rest| rest.starts_with('/'));
        word.text.len() > 1 && (is_above || word.file_name() == file.file_name())
    };
    let tests_or_makes = match call.program() {
        "[" | "[[" | "test" | "which" | "type" | "chmod" | "cp" | "curl" => true,
        // `command -v FILE` tests for it, but `command FILE` runs it.
        "command" => launch::wrapping(call).is_empty(),
        _ => false,
    };
    tests_or_makes && call.arguments().iter().any(names_it)
}
