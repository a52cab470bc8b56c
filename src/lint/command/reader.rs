//! Reads a handler's command and follows it into scripts. The only file here that looks at the disk.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::code::{self, Code, Origin, Setting};
use super::launch::{self, Launch, Script, State};
use super::{Command, listed, payload};
use crate::files;
use crate::lint::{HookConfig, Place, Source};
use crate::shell::outline::{Call, Outline, Word};
use crate::tree::{Node, Value};

const MOST_PIECES: usize = 16;
const MOST_SCRIPTS: usize = 64;
const MOST_BYTES: usize = 128 * 1024;
/// The variables that the client itself fills in, where they have braces.
pub const PATH_VARIABLES: &str = "CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA";

pub fn read(handler: &Node, config: &HookConfig) -> Option<Command> {
    let node = handler.get("command").filter(|node| node.as_str().is_some())?;
    let (text, origin) = match handler.get("args").map(|args| &args.value) {
        Some(Value::List(args)) => exec_form([node].into_iter().chain(args)),
        _ if handler.get_str("shell") == Some("powershell") => return None,
        _ => (node.text()?, Origin::Value(code::kept(node)?, 0)),
    };
    let setting = Setting {
        is_posix: true,
        gets_payload: true,
        is_heard: true,
        decides: true,
        is_nested: false,
        has_moved: false,
    };
    let mut command =
        Command { code: vec![piece(text, config.source, origin, setting)], ..Command::default() };
    let mut index = 0;
    while index < command.code.len() {
        follow(&mut command, index, config.place);
        index += 1;
    }
    let words = |call: &Call| launch::unwrapped(&call.words).iter().map(|word| word.text.clone()).collect();
    command.calls = command.inline().flat_map(|code| &code.outline.calls).map(words).collect();
    Some(command)
}

fn piece(text: String, source: &Rc<Source>, origin: Origin, setting: Setting) -> Code {
    let outline = if text.len() > MOST_BYTES { Outline::default() } else { Outline::of(&text) };
    Code { text, outline, source: Rc::clone(source), origin, setting }
}

/// Shell text that means the same.
fn exec_form<'a>(nodes: impl Iterator<Item = &'a Node>) -> (String, Origin) {
    let (mut text, mut words) = (String::new(), Vec::new());
    for node in nodes.filter_map(code::kept) {
        let mut word = node.inline().replace('\'', r"'\''");
        for name in PATH_VARIABLES.split(' ') {
            word = word.replace(&format!("${{{name}}}"), &format!("'\"${{{name}}}\"'"));
        }
        words.push((text.len(), node));
        text += &format!("'{word}' ");
    }
    (text, Origin::Words(words))
}

/// Adds what one piece of code runs.
fn follow(command: &mut Command, index: usize, place: &Place) {
    let (code, mut found) = (&command.code[index], Vec::new());
    let mut walk = Walk { code, place, folder: place.project.clone(), has_moved: code.setting.has_moved };
    walk.folder.take_if(|_| code.setting.has_moved);
    for call in &code.outline.calls {
        walk.change_folder(call);
        command.has_unread_code |= call.program() == "eval";
        let has_room = command.code.len() + found.len() < MOST_PIECES;
        for launch in launch::of(call) {
            match launch {
                Launch::Shell { word, shell } if has_room => {
                    let setting = Setting { is_nested: !code.is_exec_form(), ..walk.setting(call, shell) };
                    found.push(piece(word.text.clone(), &code.source, code.origin_of(word), setting));
                }
                Launch::File { word, interpreter } if command.scripts.len() < MOST_SCRIPTS => {
                    let script = walk.script(index, word, interpreter, has_room);
                    let inside = walk.enter(call, &script);
                    command.has_unread_code |=
                        inside.is_none() && matches!(interpreter, Some("." | "source"));
                    let is_new = |new: &Code| {
                        command.code.iter().chain(&found).all(|old| old.source.path != new.source.path)
                    };
                    found.extend(inside.filter(is_new));
                    command.scripts.push(script);
                }
                _ => {}
            }
        }
    }
    command.code.extend(found);
}

struct Walk<'a> {
    code: &'a Code,
    place: &'a Place,
    /// Where relative paths lead, if that is known.
    folder: Option<PathBuf>,
    has_moved: bool,
}

impl Walk<'_> {
    fn change_folder(&mut self, call: &Call) {
        if matches!(call.program(), "cd" | "pushd") {
            let is_certain = call.context.condition.is_none() && !self.has_moved && !self.code.is_script();
            self.folder = call.arguments().first().filter(|_| is_certain).and_then(|word| self.resolve(word));
            self.has_moved = true;
        }
    }

    fn setting(&self, call: &Call, shell: &str) -> Setting {
        let outer = self.code.setting;
        Setting {
            is_posix: matches!(shell, "sh" | "dash") || (outer.is_posix && !launch::is_shell(shell)),
            gets_payload: payload::reaches(self.code, call),
            is_heard: self.code.is_heard(call),
            decides: outer.decides && !call.context.is_tested,
            is_nested: false,
            has_moved: self.has_moved,
        }
    }

    fn script(&self, code: usize, word: &Word, interpreter: Option<&str>, may_read: bool) -> Script {
        let provides = |call: &Call| {
            listed("[ [[ test command which type chmod cp curl", call.program())
                && call.arguments().iter().any(|other| {
                    other.text.len() > 1
                        && (other.file_name() == word.file_name()
                            || word.text.starts_with(&format!("{}/", other.text)))
                })
        };
        // `source NAME` searches PATH.
        let is_searched = matches!(interpreter, Some("." | "source")) && !word.text.contains('/');
        let state = self.resolve(word).filter(|_| !is_searched).map_or(State::Unknown, |path| {
            match path.metadata() {
                Ok(found) if found.is_file() => State::Present {
                    is_executable: found.mode() & 0o111 != 0,
                    source: may_read.then(|| self.source(&path)).flatten(),
                },
                Err(error) if error.kind() == ErrorKind::NotFound => State::Missing(self.shown(&path)),
                _ => State::Unknown,
            }
        });
        Script {
            code,
            word: word.clone(),
            interpreter: interpreter.map(str::to_owned),
            is_relative: !self.has_moved && !is_searched && is_relative(&word.text),
            is_provided_for: self.code.outline.calls.iter().any(provides),
            state,
        }
    }

    fn source(&self, path: &Path) -> Option<Rc<Source>> {
        let text = String::from_utf8(files::read_up_to(path, MOST_BYTES as u64).ok()?).ok()?;
        Some(Source::new(self.shown(path), text))
    }

    /// The script's code, if a shell reads it.
    fn enter(&self, call: &Call, script: &Script) -> Option<Code> {
        let State::Present { source: Some(source), .. } = &script.state else { return None };
        let by_name = script.word.text.ends_with(".sh").then_some("sh");
        let shell = script.interpreter.as_deref().or(launch::shebang(&source.text)).or(by_name)?;
        (launch::is_shell(shell) || matches!(shell, "." | "source"))
            .then(|| piece(source.text.clone(), source, Origin::Script(0), self.setting(call, shell)))
    }

    /// Only paths inside the project or the plugin are known.
    fn resolve(&self, word: &Word) -> Option<PathBuf> {
        let (base, rest) = self.base_of(word)?;
        let is_plain = !rest.contains(['$', '*', '?', '{', '<', '\\'])
            && (rest.is_empty() || rest.starts_with('/') || is_relative(&word.text));
        is_plain.then(|| base.join(rest.trim_start_matches('/')).components().collect())
    }

    fn base_of<'w>(&self, word: &'w Word) -> Option<(PathBuf, &'w str)> {
        if is_relative(&word.text) {
            return Some((self.folder.clone()?, &word.text));
        }
        let (name, rest) = word.text.strip_prefix('$')?.split_once(['}', ')'])?;
        let value = self.code.only_value_of(name.trim_start_matches('{'));
        let base = match (name, value) {
            ("{CLAUDE_PROJECT_DIR", None) => self.place.project.clone(),
            ("{CLAUDE_PLUGIN_ROOT", None) => self.place.plugin.clone(),
            ("(…", _) => self.own_folder(word),
            (_, Some(value)) if value.text == "$(…)" => self.own_folder(value),
            (_, Some(value)) if value.text.starts_with("${CLAUDE_P") && value.span.end < word.span.start => {
                self.resolve(value)
            }
            _ => None,
        };
        Some((base?, rest))
    }

    /// The script's folder, if the word begins with one of the usual ways to ask for it.
    fn own_folder(&self, word: &Word) -> Option<PathBuf> {
        let raw = self.code.raw(&word.span).replace(['"', ' ', '{', '}'], "").replace("BASH_SOURCE[0]", "0");
        let asks = raw.starts_with("$(dirname$0)") || raw.starts_with("$(cd$(dirname$0)&&pwd)");
        self.code.source.path.parent().filter(|_| asks && self.code.is_script()).map(Path::to_owned)
    }

    /// In the same terms as the config's own path.
    fn shown(&self, path: &Path) -> PathBuf {
        let config = &self.place.path;
        let identity = |folder: &Path| folder.metadata().ok().map(|found| (found.dev(), found.ino()));
        let beside_config = |root: &PathBuf| {
            let inside = path.strip_prefix(root).ok()?;
            let root = identity(root)?;
            let is_root = |top: &&Path| identity(&top.join(".")) == Some(root);
            Some(config.ancestors().skip(1).find(is_root)?.join(inside))
        };
        self.place
            .plugin
            .iter()
            .chain(&self.place.project)
            .find_map(beside_config)
            .unwrap_or_else(|| path.to_owned())
    }
}

fn is_relative(path: &str) -> bool {
    path.starts_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_') && !path.contains(':')
}
