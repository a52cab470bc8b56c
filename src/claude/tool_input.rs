//! A tool call's arguments.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::bounds::Bound;
use super::protocol;
use crate::base::digest::Digest;
use crate::base::ids::AgentId;
use crate::formats::json;
use crate::hook::{Arguments, ToolRead};
use crate::rules::event::{Spawn, Tool};
use crate::shell::SearchTool;
use crate::sys::files;

const FORGE_PREFIXES: [&str; 2] = ["mcp__forge-state__", "mcp__plugin_claude-forge_forge-state__"];

/// The small fields, which every call needs. Any MCP tool may use these names for values of another type.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object in tool_input")]
pub struct ToolInput {
    #[serde(deserialize_with = "text")]
    pub command: Option<String>,
    #[serde(deserialize_with = "text")]
    file_path: Option<String>,
    #[serde(deserialize_with = "text")]
    notebook_path: Option<String>,
    #[serde(deserialize_with = "text")]
    prompt: Option<String>,
    #[serde(deserialize_with = "text")]
    description: Option<String>,
    #[serde(deserialize_with = "text")]
    subagent_type: Option<String>,
    #[serde(deserialize_with = "text")]
    model: Option<String>,
    #[serde(deserialize_with = "text")]
    isolation: Option<String>,
    #[serde(deserialize_with = "text")]
    to: Option<String>,
    #[serde(deserialize_with = "text")]
    task_id: Option<String>,
    #[serde(deserialize_with = "text")]
    workspace: Option<String>,
    #[serde(deserialize_with = "text")]
    phase: Option<String>,
    #[serde(deserialize_with = "flag")]
    run_in_background: bool,
}

impl ToolInput {
    pub fn lingers(&self, name: &str) -> bool {
        self.run_in_background || name == "Monitor"
    }

    pub fn into_tool(self, name: &str) -> Result<Tool> {
        let needed = |bound: Bound, value: Option<String>, field: &str| {
            bound.of(field, value)?.ok_or_else(|| anyhow!("{name}'s tool_input has no text in {field}"))
        };
        Ok(match name {
            "Edit" | "Write" | "MultiEdit" => {
                Tool::Edit(needed(Bound::Path, self.file_path, "file_path")?.into())
            }
            "NotebookEdit" => Tool::Edit(
                needed(Bound::Path, self.notebook_path.or(self.file_path), "notebook_path")?.into(),
            ),
            "Bash" => Tool::Shell(needed(Bound::Text, self.command, "command")?),
            "Monitor" => Bound::Text.of("command", self.command)?.map_or(Tool::Other, Tool::Shell),
            "Agent" | "Task" => Tool::Spawn(Spawn {
                agent_type: Bound::Name.of("subagent_type", self.subagent_type)?.unwrap_or_default(),
                model: Bound::Name.of("model", self.model)?,
                description: Bound::Text.of("description", self.description)?.unwrap_or_default(),
                prompt: Bound::Text.of("prompt", self.prompt)?.unwrap_or_default(),
                in_worktree: self.isolation.as_deref() == Some("worktree"),
            }),
            _ if protocol::READING_TOOLS.contains(&name) => Tool::Reading,
            "PowerShell" => Tool::OtherShell,
            "Workflow" => Tool::Workflow,
            "SendMessage" => self.to.map(AgentId).map_or(Tool::Other, Tool::Message),
            "TaskStop" => self.task_id.map(AgentId).map_or(Tool::Other, Tool::StopAgent),
            "SubagentHandback" => Tool::Handback,
            "AskUserQuestion" | "ExitPlanMode" => Tool::Question,
            _ => match FORGE_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) {
                Some(verb) => Tool::Forge {
                    verb: verb.to_owned(),
                    workspace: Bound::Path.of("workspace", self.workspace)?,
                    phase: Bound::Name.of("phase", self.phase)?,
                },
                None if name.starts_with("mcp__") => Tool::External,
                None => Tool::Other,
            },
        })
    }
}

/// A payload's text, from which a call's arguments are read again when they are needed in full.
pub struct RawArguments<'a>(pub &'a str);

impl Arguments for RawArguments<'_> {
    fn digest(&self) -> Option<Digest> {
        WholeInput::of(self.0).map(WholeInput::digest)
    }

    fn texts(&self) -> Vec<String> {
        let (mut texts, mut values) =
            (Vec::new(), Vec::from_iter(WholeInput::of(self.0).map(|input| input.tool_input.into())));
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => texts.push(text),
                Value::Array(items) => values.extend(items.into_iter().rev()),
                Value::Object(fields) => values.extend(fields.into_values().rev()),
                _ => {}
            }
        }
        texts
    }

    fn reading(&self) -> Option<ToolRead> {
        WholeInput::of(self.0)?.reading()
    }

    fn replaced(&self) -> Option<(String, String)> {
        let input = WholeInput::of(self.0)?;
        let new = input.text("new_string").or(input.text("new_source"))?;
        Some((input.text("old_string").unwrap_or_default(), new))
    }

    fn text(&self) -> Option<String> {
        serde_json::to_string(&WholeInput::of(self.0)?.tool_input).ok()
    }

    fn applied_to(&self, old: &str) -> Option<String> {
        WholeInput::of(self.0)?.applied_to(old)
    }
}

#[derive(Deserialize)]
struct WholeInput {
    #[serde(default)]
    tool_name: Value,
    tool_input: serde_json::Map<String, Value>,
}

impl WholeInput {
    pub fn of(payload: &str) -> Option<Self> {
        json::parse(payload.trim_start_matches('\u{feff}')).ok()
    }

    /// The same for two calls that differ only in how the model describes them.
    pub fn digest(mut self) -> Digest {
        self.tool_input.retain(|key, _| key != "description" && key != "timeout");
        Digest::of(&(self.tool_name, self.tool_input))
    }

    /// In its other modes Grep gives only names and counts.
    fn reading(&self) -> Option<ToolRead> {
        let is_set = |key: &str| self.tool_input.get(key) == Some(&Value::Bool(true));
        match self.tool_name.as_str()? {
            "Read" => Some(ToolRead { path: self.text("file_path")?.into(), search: None }),
            "Grep" if self.text("output_mode")? == "content" => {
                let search = SearchTool {
                    pattern: self.text("pattern")?,
                    glob: self.text("glob"),
                    file_type: self.text("type"),
                    ignores_case: is_set("-i"),
                    is_multiline: is_set("multiline"),
                };
                Some(ToolRead { path: self.text("path").unwrap_or_default().into(), search: Some(search) })
            }
            _ => None,
        }
    }

    fn text(&self, key: &str) -> Option<String> {
        self.tool_input.get(key)?.as_str().map(str::to_owned)
    }

    /// What a Write, Edit or MultiEdit would make of a file's text.
    pub fn applied_to(&self, old: &str) -> Option<String> {
        if let Some(content) = self.tool_input.get("content") {
            return content.as_str().map(str::to_owned);
        }
        let single = [Value::Object(self.tool_input.clone())];
        let edits = self.tool_input.get("edits").and_then(Value::as_array).map_or(&single[..], Vec::as_slice);
        // The client matches across line endings.
        edits.iter().try_fold(old.replace("\r\n", "\n"), |text, edit| {
            let times = if edit["replace_all"] == true { usize::MAX } else { 1 };
            let (from, to) = (edit["old_string"].as_str()?, edit["new_string"].as_str()?);
            let added = text.matches(from).take(times).count().saturating_mul(to.len());
            files::check_size(text.len().saturating_add(added) as u64, files::MAX_FILE_BYTES).ok()?;
            Some(text.replacen(from, to, times))
        })
    }
}

/// Reads a string, and anything else as absent, without building it.
pub fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    <&RawValue>::deserialize(from).map(|raw| serde_json::from_str(raw.get()).ok())
}

fn flag<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    <&RawValue>::deserialize(from).map(|raw| raw.get() == "true")
}
