//! Finding the files to lint, and telling from its path what each one is.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Kind, Place};
use crate::env::Env;
use crate::{files, paths};

/// Nobody keeps their own hooks in these, and they can be huge.
const SKIPPED: [&str; 9] =
    [".git", "node_modules", "target", "vendor", ".venv", "venv", "__pycache__", ".tox", ".specs"];
const MOST_DEPTH: usize = 12;

#[derive(Debug)]
pub enum Target {
    Hooks(Place),
    /// hookgate's own.
    Config(PathBuf),
    Spec(PathBuf),
}

impl Target {
    pub fn path(&self) -> &Path {
        match self {
            Self::Hooks(Place { path, .. }) | Self::Config(path) | Self::Spec(path) => path,
        }
    }

    /// For text from stdin, which has no place.
    pub fn of_text(text: &str) -> Self {
        let (path, start) = (PathBuf::from("<stdin>"), text.trim_start_matches('\u{feff}').trim_start());
        let kind = match start {
            _ if start.starts_with("---") => Kind::Skill,
            _ if start.contains("CLAUDE_PLUGIN_ROOT") => Kind::PluginHooks,
            _ => Kind::Settings,
        };
        Self::Hooks(Place { path, kind, project: None, plugin: None, is_unread: false })
    }
}

/// A named file is linted whatever it is called; in a folder, only what is known to hold hooks.
pub fn find(given: &Path, env: &Env) -> Result<Vec<Target>> {
    let is_folder = given.metadata().with_context(|| format!("cannot lint {}", given.display()))?.is_dir();
    let base = env.cwd.as_deref().unwrap_or(Path::new("/"));
    let locate = |path: &Path| Located {
        shown: path.strip_prefix(".").unwrap_or(path).to_owned(),
        full: paths::resolve_with(base, path, &|_| None),
        env,
    };
    if !is_folder {
        let file = locate(given);
        return Ok(vec![file.known().unwrap_or_else(|| file.by_ending())]);
    }
    let (mut found, mut folders) = (Vec::new(), vec![(given.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        let listing = fs::read_dir(&folder);
        let listing = if depth == 0 {
            Some(listing.with_context(|| format!("cannot lint {}", folder.display()))?)
        } else {
            listing.ok()
        };
        for entry in listing.into_iter().flatten().flatten() {
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let name = name.to_string_lossy();
            // A linked .claude is common; other links could lead in circles.
            if kind.is_dir() || (name == ".claude" && entry.path().is_dir()) {
                let is_skipped = SKIPPED.contains(&&*name)
                    || (folder.ends_with(".claude")
                        && ["worktrees", "projects", "plugins"].contains(&&*name));
                folders.extend((!is_skipped && depth < MOST_DEPTH).then(|| (entry.path(), depth + 1)));
            } else if may_matter(&name, &folder) {
                found.extend(locate(&entry.path()).known());
            }
        }
    }
    let declared: Vec<_> = found.iter().flat_map(declared_files).collect();
    for place in declared {
        found.retain(|target: &Target| target.path() != place.path);
        found.push(Target::Hooks(place));
    }
    found.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(found)
}

/// A quick test that spares most files the full one.
fn may_matter(name: &str, folder: &Path) -> bool {
    ["settings", "hook", "plugin.json", "SKILL.md"].iter().any(|start| name.starts_with(start))
        || folder
            .iter()
            .rev()
            .take(3)
            .any(|part| ["agents", "commands", "workflows"].iter().any(|name| part == *name))
}

/// The hook files that a plugin's manifest names.
fn declared_files(target: &Target) -> Vec<Place> {
    let Target::Hooks(manifest @ Place { kind: Kind::PluginManifest, .. }) = target else {
        return Vec::new();
    };
    let json = files::read_text(&manifest.path)
        .ok()
        .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok())
        .unwrap_or_default();
    let names = json["hooks"]
        .as_array()
        .map_or(std::slice::from_ref(&json["hooks"]), Vec::as_slice)
        .iter()
        .filter_map(|name| name.as_str());
    let root = manifest.path.ancestors().nth(2).unwrap_or(Path::new(""));
    let paths = names.map(|name| root.join(name.trim_start_matches("./"))).filter(|path| path.is_file());
    paths.map(|path| Place { path, kind: Kind::PluginHooks, ..manifest.clone() }).collect()
}

struct Located<'a> {
    shown: PathBuf,
    full: PathBuf,
    env: &'a Env,
}

impl Located<'_> {
    fn known(&self) -> Option<Target> {
        // The file's name first, then its folders from the inside out.
        let parts: Vec<_> = self.full.iter().rev().filter_map(|part| part.to_str()).take(4).collect();
        let is_users = self.full.parent() == self.env.claude_dir().as_deref();
        let is_yaml = parts.first()?.ends_with(".yaml") || parts[0].ends_with(".yml");
        let (kind, is_unread) = match parts[..] {
            ["hookgate.toml", ..] => return Some(Target::Config(self.shown.clone())),
            [_, "workflows", holder, ..] if is_yaml && holder != ".github" && self.looks_like_spec() => {
                return Some(Target::Spec(self.shown.clone()));
            }
            ["settings.json", ..] if is_users => (Kind::PersonalSettings, false),
            ["settings.json", ".claude", ..] => (Kind::Settings, false),
            ["settings.local.json", ".claude", ..] => (Kind::PersonalSettings, false),
            ["plugin.json", ".claude-plugin", ..] => (Kind::PluginManifest, false),
            ["hooks.json" | "hooks.local.json", ".claude", ..]
            | ["hooks.json" | "settings.json", "hooks", ".claude", ..] => (Kind::Settings, true),
            ["settings.local.json", "hooks", ".claude", ..] => (Kind::PersonalSettings, true),
            ["hooks.json", ".claude-plugin", ..] | ["hooks.json", "hooks", ".claude-plugin", ..] => {
                (Kind::PluginHooks, true)
            }
            // Other tools have files of this name, in hidden folders of their own.
            ["hooks.json", "hooks", holder, ..] if !holder.starts_with('.') || self.plugin().is_some() => {
                (Kind::PluginHooks, false)
            }
            ["SKILL.md", ..] => (Kind::Skill, false),
            [name, ..] if name.ends_with(".md") && parts[1..].contains(&"commands") => (Kind::Skill, false),
            [name, ..] if name.ends_with(".md") && parts[1..].contains(&"agents") => (Kind::Agent, false),
            _ => return None,
        };
        Some(self.hooks(kind, is_unread))
    }

    fn by_ending(&self) -> Target {
        let name = self.full.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let has = |ending: &str| name.split('.').skip(1).any(|part| part == ending);
        match () {
            () if has("toml") => Target::Config(self.shown.clone()),
            () if has("yaml") || has("yml") => Target::Spec(self.shown.clone()),
            () if has("md") => self.hooks(Kind::Skill, false),
            () if name.contains("local") => self.hooks(Kind::PersonalSettings, false),
            () if name == "plugin.json" => self.hooks(Kind::PluginManifest, false),
            () if name == "hooks.json" => self.hooks(Kind::PluginHooks, false),
            () => self.hooks(Kind::Settings, false),
        }
    }

    fn hooks(&self, kind: Kind, is_unread: bool) -> Target {
        let dot_claude = self.full.ancestors().find(|folder| folder.ends_with(".claude"));
        let project = dot_claude
            .filter(|folder| Some(*folder) != self.env.claude_dir().as_deref())
            .and_then(Path::parent);
        let plugin = match kind {
            Kind::Settings | Kind::PersonalSettings => None,
            Kind::Skill | Kind::Agent => {
                self.plugin().filter(|plugin| dot_claude.is_none_or(|folder| plugin.starts_with(folder)))
            }
            _ => self
                .plugin()
                .or_else(|| self.full.parent().filter(|folder| folder.ends_with("hooks"))?.parent()),
        };
        let project = project.filter(|_| plugin.is_none()).map(Path::to_owned);
        Target::Hooks(Place {
            path: self.shown.clone(),
            kind,
            project,
            plugin: plugin.map(Path::to_owned),
            is_unread,
        })
    }

    /// A marketplace has `.claude-plugin` too, but its plugins are the folders below it.
    fn plugin(&self) -> Option<&Path> {
        self.full
            .ancestors()
            .skip(1)
            .take(4)
            .find(|folder| folder.join(".claude-plugin/plugin.json").exists())
    }

    /// Other programs keep YAML in folders named `workflows`.
    fn looks_like_spec(&self) -> bool {
        let text = files::read_text(&self.full).unwrap_or_default();
        let has = |key: &str| text.lines().any(|line| line.starts_with(key));
        let is_ours = self.full.parent().is_some_and(|folder| folder.ends_with(".claude/workflows"));
        is_ours
            || (has("nodes:") && has("workflow:"))
            || has("reviewer:")
            || (has("steps:") && (has("mode:") || has("error:")))
    }
}
