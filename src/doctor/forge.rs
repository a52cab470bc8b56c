//! Whether claude-forge's own shell hooks, which hookgate replaces, run as well.

use super::settings::Settings;
use super::{Check, Diagnoses, plugins};
use crate::lint::{Handler, HookConfig};
use crate::sys::env::Env;

const PLUGIN: &str = "claude-forge";
const SCRIPTS: &[&str] = &["pre-tool-hook.sh", "post-agent-hook.sh", "post-bash-hook.sh", "stop-hook.sh"];

pub struct ForgeHook {
    script: &'static str,
    event: &'static str,
}

pub fn hook_of(handler: &Handler, config: &HookConfig) -> Option<ForgeHook> {
    let mut words = handler.command(config)?.invocations().flatten();
    let script = words.find_map(|word| SCRIPTS.iter().copied().find(|script| *script == word.file_name()))?;
    Some(ForgeHook { script, event: handler.event?.name })
}

pub fn check(settings: &Settings, env: &Env, diagnoses: &mut Diagnoses) {
    for file in &settings.files {
        for ForgeHook { script, event } in &file.forge_hooks {
            let message = format!("{} also runs claude-forge's {script} on {event}", file.name);
            diagnoses.problem(Check::ClaudeForge, message, "remove that handler; hookgate replaces it");
        }
    }
    if settings.has_plugin(PLUGIN) && plugin_has_hooks(env) {
        diagnoses.problem(
            Check::ClaudeForge,
            "the claude-forge plugin is enabled, so its shell hooks run as well",
            "remove the hooks from that plugin's hooks/hooks.json, or disable it and keep only its MCP server",
        );
    }
    diagnoses.ok_unless_reported(Check::ClaudeForge, "its shell hooks are not running as well");
}

/// Unless the installed copy shows otherwise, the plugin has the hooks that it comes with.
fn plugin_has_hooks(env: &Env) -> bool {
    let copies = plugins::hooks_of_copies(PLUGIN, env);
    copies.is_empty() || copies.iter().any(|hooks| SCRIPTS.iter().any(|script| hooks.contains(script)))
}
