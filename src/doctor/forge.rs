//! Whether claude-forge's own shell hooks, which hookgate replaces, run as well.

use std::path::Path;

use serde_json::Value;

use super::settings::Settings;
use super::{Chart, Check};
use crate::env::Env;
use crate::files;
use crate::lint::{Handler, HookConfig};

const PLUGIN: &str = "claude-forge";
const SCRIPTS: &str = "pre-tool-hook.sh post-agent-hook.sh post-bash-hook.sh stop-hook.sh";

pub struct ForgeHook {
    script: &'static str,
    event: &'static str,
}

pub fn hook_of(handler: &Handler, config: &HookConfig) -> Option<ForgeHook> {
    let mut words = handler.command(config)?.invocations().flatten();
    let script = words.find_map(|word| SCRIPTS.split(' ').find(|script| *script == word.file_name()))?;
    Some(ForgeHook { script, event: handler.event?.name })
}

pub fn check(settings: &Settings, env: &Env, chart: &mut Chart) {
    for file in &settings.files {
        for ForgeHook { script, event } in &file.forge_hooks {
            let message = format!("{} also runs claude-forge's {script} on {event}", file.name);
            chart.problem(Check::ClaudeForge, message, "remove that handler; hookgate replaces it");
        }
    }
    if settings.has_plugin(PLUGIN) && plugin_has_hooks(env) {
        chart.problem(
            Check::ClaudeForge,
            "the claude-forge plugin is enabled, so its shell hooks run as well",
            "remove the hooks from that plugin's hooks/hooks.json, or disable it and keep only its MCP server",
        );
    }
    chart.otherwise(Check::ClaudeForge, "its shell hooks are not running as well");
}

/// Unless the installed copy shows otherwise, the plugin has the hooks that it comes with.
fn plugin_has_hooks(env: &Env) -> bool {
    let installed = installed_plugins(env).unwrap_or_default();
    let by_name = installed["plugins"].as_object().into_iter().flatten();
    let copies = by_name
        .filter(|(name, _)| name.split('@').next() == Some(PLUGIN))
        .filter_map(|(_, copies)| copies.as_array());
    let folders: Vec<_> = copies.flatten().filter_map(|copy| copy["installPath"].as_str()).collect();
    folders.is_empty() || folders.into_iter().any(runs_scripts)
}

fn installed_plugins(env: &Env) -> Option<Value> {
    let text = files::read_text(&env.claude_dir()?.join("plugins/installed_plugins.json")).ok()?;
    crate::json::parse(&text).ok()
}

fn runs_scripts(plugin_folder: &str) -> bool {
    let hooks = files::read_text(&Path::new(plugin_folder).join("hooks/hooks.json")).unwrap_or_default();
    SCRIPTS.split(' ').any(|script| hooks.contains(script))
}
