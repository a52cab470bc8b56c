//! What the user's, the project's and the local settings amount to.

use std::path::PathBuf;

use super::Chart;
use crate::env::Env;
use crate::hook::Hook;
use crate::lint::discovery::Target;
use crate::lint::{self, HookConfig, Kind, Place, Source};
use crate::project::Project;
use crate::settings::wiring::PROGRAM;
use crate::tree::{Node, Value};

const CHECK: &str = "settings";
const FORGE_SCRIPTS: [&str; 4] =
    ["pre-tool-hook.sh", "post-agent-hook.sh", "post-bash-hook.sh", "stop-hook.sh"];

#[derive(Default)]
pub struct Settings {
    /// hookgate's handlers, in the files that load.
    pub hooks: Vec<OwnHook>,
    /// The plugins that are enabled, without their marketplace.
    pub plugins: Vec<String>,
}

pub struct OwnHook {
    pub file: String,
    pub event: &'static str,
    pub matcher: String,
    /// The program and its arguments, with variables as written.
    pub words: Vec<String>,
    /// The line for a shell, unless the handler is in exec form.
    pub shell_line: Option<String>,
    /// Whether the handler runs nothing but hookgate.
    pub is_alone: bool,
}

pub fn read(project: &Project, env: &Env, chart: &mut Chart) -> Settings {
    let own = |name: &str| project.root.path.join(".claude").join(name);
    let user = env
        .claude_dir()
        .map(|folder| folder.join("settings.json"))
        .filter(|path| *path != own("settings.json"));
    // A later file overrides an earlier one.
    let files = user.map(|path| (path, Kind::PersonalSettings)).into_iter();
    let files = files.chain([
        (own("settings.json"), Kind::Settings),
        (own("settings.local.json"), Kind::PersonalSettings),
    ]);
    let (mut settings, mut disabled_by) = (Settings::default(), None);
    for (path, kind) in files {
        let name = project.shown(&path);
        let Some(root) = load(path, kind, project, &mut settings, chart) else { continue };
        if let Some(switch) = root.get("disableAllHooks") {
            disabled_by = switch.is_true().then_some(name);
        }
        for (key, is_on) in root.get("enabledPlugins").map_or(&[][..], Node::entries) {
            let plugin = key.inline().split('@').next().unwrap_or_default().to_owned();
            settings.plugins.retain(|other| *other != plugin);
            settings.plugins.extend((!matches!(is_on.value, Value::Bool(false))).then_some(plugin));
        }
    }
    if let Some(file) = disabled_by {
        chart.problem(CHECK, format!("disableAllHooks in {file} turns every hook off"), "remove it");
    }
    if settings.plugins.iter().any(|plugin| plugin == "claude-forge") && forge_plugin_has_hooks(env) {
        let remedy = "remove the hooks from that plugin's hooks/hooks.json, or disable it and keep only its MCP server";
        chart.problem(
            "claude-forge",
            "the claude-forge plugin is enabled, so its shell hooks run as well".to_owned(),
            remedy,
        );
    }
    chart.otherwise(CHECK, "no fault or switch turns the hooks off");
    chart.otherwise("claude-forge", "its shell hooks are not running as well");
    settings
}

/// Unless the installed copy shows otherwise, the plugin has the hooks that it comes with.
fn forge_plugin_has_hooks(env: &Env) -> bool {
    let read = |path: PathBuf| crate::files::read_text(&path).ok();
    let installed = env.claude_dir().and_then(|folder| read(folder.join("plugins/installed_plugins.json")));
    let installed: serde_json::Value =
        installed.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let plugins = installed["plugins"].as_object().into_iter().flatten();
    let copies = plugins
        .filter(|(name, _)| name.starts_with("claude-forge@"))
        .filter_map(|(_, copies)| copies.as_array());
    let folders: Vec<_> = copies.flatten().filter_map(|copy| copy["installPath"].as_str()).collect();
    let has_hooks = |folder: &&str| {
        read(PathBuf::from(folder).join("hooks/hooks.json"))
            .is_some_and(|hooks| FORGE_SCRIPTS.iter().any(|script| hooks.contains(script)))
    };
    folders.is_empty() || folders.iter().any(has_hooks)
}

/// `None` for a file that is absent, or that Claude Code ignores.
fn load(
    path: PathBuf,
    kind: Kind,
    project: &Project,
    settings: &mut Settings,
    chart: &mut Chart,
) -> Option<Node> {
    let name = project.shown(&path);
    let text = crate::settings::read(&path)
        .map_err(|error| chart.problem(CHECK, format!("{error:#}"), "make it a readable JSON file"))
        .ok()?;
    let source = Source::new(path.clone(), text);
    let place =
        Place { path, kind, project: Some(project.root.path.clone()), plugin: None, is_unread: false };
    let mut config = project.config.clone();
    config.lint.ignore.clear();
    let findings = lint::check(&Target::Hooks(place.clone()), &source, &config);
    for finding in findings.iter().filter(|finding| finding.disables_file() || finding.concerns_hookgate()) {
        let (line, _) = source.position(finding.span.start);
        chart.problem(CHECK, format!("{name}:{line}: {}", finding.message), &finding.help);
    }
    let root = lint::parse(kind, &source.text)
        .ok()?
        .filter(|_| !findings.iter().any(lint::Finding::disables_file))?;
    let hooks = HookConfig::new(&place, &source, &root, &config);
    for handler in hooks.handlers.iter().filter(|handler| handler.loaded_kind().is_some()) {
        let (Some(event), Some(command)) = (handler.event, handler.command(&hooks)) else { continue };
        let file_name = |word: &String| word.rsplit('/').next().unwrap_or_default().to_owned();
        if let Some(script) =
            command.calls.iter().flatten().find(|word| FORGE_SCRIPTS.contains(&file_name(word).as_str()))
        {
            let message = format!("{name} also runs claude-forge's {} on {}", file_name(script), event.name);
            chart.problem("claude-forge", message, "remove that handler; hookgate replaces it");
        }
        let is_own = |words: &&Vec<String>| matches!(&words[..], [program, hook, ..] if file_name(program) == PROGRAM && Hook::named(hook).is_some());
        settings.hooks.extend(command.calls.iter().find(is_own).map(|words| {
            OwnHook {
                file: name.clone(),
                event: event.name,
                matcher: handler.group.get_str("matcher").unwrap_or_default().to_owned(),
                words: words.clone(),
                shell_line: handler
                    .node
                    .get_str("command")
                    .filter(|_| handler.node.get("args").is_none())
                    .map(str::to_owned),
                is_alone: command.calls.len() == 1,
            }
        }));
    }
    drop(hooks);
    Some(root)
}

/// `text` with `folder` in place of the variable that names the project's.
pub fn with_project_dir(text: &str, folder: &str) -> String {
    text.replace("${CLAUDE_PROJECT_DIR}", folder).replace("$CLAUDE_PROJECT_DIR", folder)
}
