//! What a file is to Claude Code or to hookgate, told from where it lies.

use std::path::{Path, PathBuf};

use crate::claude::host;
use crate::formats::text;
use crate::sys::env::Env;
use crate::sys::{files, paths};

/// How many folders lie between a plugin's root and its deepest file with hooks, the root included.
const PLUGIN_DEPTH: usize = 4;

/// A file to lint.
#[derive(Debug)]
pub enum Target {
    Hooks(HookFile),
    /// A `hookgate.toml`.
    Config(PathBuf),
    /// A pipeline spec.
    Spec(PathBuf),
}

/// The kinds of file in which Claude Code looks for hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// `.claude/settings.json`, which a team shares.
    Settings,
    /// The user's own settings, or `settings.local.json`.
    PersonalSettings,
    /// A plugin's `hooks.json`.
    PluginHooks,
    PluginManifest,
    /// Front matter.
    Skill,
    Agent,
}

/// A file with hooks, and what its commands can refer to. The paths are as they are shown.
#[derive(Clone, Debug)]
pub struct HookFile {
    pub path: PathBuf,
    pub kind: FileKind,
    /// Where `CLAUDE_PROJECT_DIR` will lead. `None` where that cannot be known, as for a plugin or stdin.
    pub project: Option<PathBuf>,
    /// Where `CLAUDE_PLUGIN_ROOT` will lead, if the file lies in a plugin.
    pub plugin: Option<PathBuf>,
    /// Claude Code never reads a file at this path.
    pub is_unread: bool,
}

impl Target {
    pub fn path(&self) -> &Path {
        match self {
            Self::Hooks(HookFile { path, .. }) | Self::Config(path) | Self::Spec(path) => path,
        }
    }

    /// The target for text from stdin, whose kind only its content can tell.
    pub fn of_text(text: &str) -> Self {
        let kind = if text::without_bom(text).trim_start().starts_with("---") {
            FileKind::Skill
        } else if text.contains("CLAUDE_PLUGIN_ROOT") {
            FileKind::PluginHooks
        } else {
            FileKind::Settings
        };
        Self::Hooks(HookFile { path: "<stdin>".into(), kind, project: None, plugin: None, is_unread: false })
    }

    /// `None` unless files at such a path are known to hold hooks, or are hookgate's.
    pub(super) fn of_found(path: &Path, env: &Env) -> Option<Self> {
        FileLocation::at(path, env).by_place()
    }

    /// The target for a file that the user names, which is linted whatever it is called.
    pub(super) fn of_named(path: &Path, env: &Env) -> Self {
        let file = FileLocation::at(path, env);
        file.by_place().unwrap_or_else(|| file.by_name())
    }
}

impl FileKind {
    pub fn is_settings(self) -> bool {
        matches!(self, Self::Settings | Self::PersonalSettings)
    }

    pub fn is_front_matter(self) -> bool {
        matches!(self, Self::Skill | Self::Agent)
    }
}

/// Where a file lies, from which its kind is told.
struct FileLocation {
    shown: PathBuf,
    /// Absolute, with its links left as they are: a linked `.claude` still belongs to its project.
    full: PathBuf,
    users_folder: Option<PathBuf>,
}

impl FileLocation {
    fn at(path: &Path, env: &Env) -> Self {
        let cwd = env.cwd.as_deref().unwrap_or(Path::new("/"));
        Self {
            shown: path.strip_prefix(".").unwrap_or(path).to_owned(),
            full: paths::resolve_with(cwd, path, &|_| None),
            users_folder: host::user_folder(env),
        }
    }

    fn by_place(&self) -> Option<Target> {
        // The file's name first, then its folders from the inside out.
        let parts: Vec<_> = self.full.iter().rev().filter_map(|part| part.to_str()).take(4).collect();
        match parts[..] {
            ["hookgate.toml", ..] => Some(Target::Config(self.shown.clone())),
            [name, "workflows", holder, ..] if is_yaml(name) && holder != ".github" => {
                (holder == ".claude" || self.looks_like_spec()).then(|| Target::Spec(self.shown.clone()))
            }
            _ => match unread_kind(&parts) {
                Some(kind) => Some(Target::Hooks(HookFile { is_unread: true, ..self.place(kind) })),
                None => Some(Target::Hooks(self.place(self.read_kind(&parts)?))),
            },
        }
    }

    /// The kind of a file at a path that Claude Code reads.
    fn read_kind(&self, parts: &[&str]) -> Option<FileKind> {
        let is_users = self.full.parent() == self.users_folder.as_deref();
        let (name, folders) = parts.split_first()?;
        let is_markdown_in = |folder| name.ends_with(".md") && folders.contains(&folder);
        Some(match parts {
            ["settings.json", ..] if is_users => FileKind::PersonalSettings,
            ["settings.json", ".claude", ..] => FileKind::Settings,
            ["settings.local.json", ".claude", ..] => FileKind::PersonalSettings,
            ["plugin.json", ".claude-plugin", ..] => FileKind::PluginManifest,
            // Other tools have files of this name, in hidden folders of their own.
            ["hooks.json", "hooks", holder, ..] if !holder.starts_with('.') || self.plugin().is_some() => {
                FileKind::PluginHooks
            }
            ["SKILL.md", ..] => FileKind::Skill,
            _ if is_markdown_in("commands") => FileKind::Skill,
            _ if is_markdown_in("agents") => FileKind::Agent,
            _ => return None,
        })
    }

    fn by_name(&self) -> Target {
        let name = self.full.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // An ending need not be the last, as in `hookgate.toml.example`.
        let has = |ending: &str| name.split('.').skip(1).any(|part| part == ending);
        let kind = match name.as_str() {
            _ if has("toml") => return Target::Config(self.shown.clone()),
            _ if has("yaml") || has("yml") => return Target::Spec(self.shown.clone()),
            _ if has("md") => FileKind::Skill,
            _ if name.contains("local") => FileKind::PersonalSettings,
            "plugin.json" => FileKind::PluginManifest,
            "hooks.json" => FileKind::PluginHooks,
            _ => FileKind::Settings,
        };
        Target::Hooks(self.place(kind))
    }

    fn place(&self, kind: FileKind) -> HookFile {
        let dot_claude = self.full.ancestors().find(|folder| folder.ends_with(".claude"));
        let plugin = match kind {
            FileKind::Settings | FileKind::PersonalSettings => None,
            // What lies in a plugin's own .claude serves its authors, as in any project.
            FileKind::Skill | FileKind::Agent => {
                self.plugin().filter(|plugin| dot_claude.is_none_or(|folder| plugin.starts_with(folder)))
            }
            FileKind::PluginHooks | FileKind::PluginManifest => {
                self.plugin().or_else(|| self.holder_of_hooks())
            }
        };
        let is_projects = plugin.is_none() && dot_claude != self.users_folder.as_deref();
        let project = if is_projects { dot_claude.and_then(Path::parent) } else { None };
        HookFile {
            path: self.shown.clone(),
            kind,
            project: project.map(|folder| self.as_shown(folder)),
            plugin: plugin.map(|folder| self.as_shown(folder)),
            is_unread: false,
        }
    }

    /// The root of the file's plugin. A marketplace has `.claude-plugin` too, but its plugins lie below it.
    fn plugin(&self) -> Option<&Path> {
        let mut folders = self.full.ancestors().skip(1).take(PLUGIN_DEPTH);
        folders.find(|folder| folder.join(".claude-plugin/plugin.json").exists())
    }

    /// The folder above `hooks/`, which is the root of a plugin that has no manifest.
    fn holder_of_hooks(&self) -> Option<&Path> {
        self.full.parent().filter(|folder| folder.ends_with("hooks"))?.parent()
    }

    /// A folder above the file, in the terms of the file's own path if that reaches so far.
    fn as_shown(&self, folder: &Path) -> PathBuf {
        let shown = match self.full.strip_prefix(folder) {
            Ok(inside) if self.shown.ends_with(inside) => self.shown.ancestors().nth(inside.iter().count()),
            _ => None,
        };
        shown.unwrap_or(folder).to_owned()
    }

    /// Whether it has a spec's keys. Other programs keep YAML in folders named `workflows` too.
    fn looks_like_spec(&self) -> bool {
        let text = files::read_text(&self.full).unwrap_or_default();
        let has = |key: &str| text.lines().any(|line| line.starts_with(key));
        (has("nodes:") && has("workflow:"))
            || has("reviewer:")
            || (has("steps:") && (has("mode:") || has("error:")))
    }
}

/// The kind of a file at a path where people put hooks by mistake.
fn unread_kind(parts: &[&str]) -> Option<FileKind> {
    match parts {
        ["hooks.json" | "hooks.local.json", ".claude", ..]
        | ["hooks.json" | "settings.json", "hooks", ".claude", ..] => Some(FileKind::Settings),
        ["settings.local.json", "hooks", ".claude", ..] => Some(FileKind::PersonalSettings),
        ["hooks.json", ".claude-plugin", ..] | ["hooks.json", "hooks", ".claude-plugin", ..] => {
            Some(FileKind::PluginHooks)
        }
        _ => None,
    }
}

fn is_yaml(name: &str) -> bool {
    name.ends_with(".yaml") || name.ends_with(".yml")
}
