//! The events on which Claude Code runs hooks.

/// An event, and what the client does with the hooks under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: &'static str,
    /// Whether exit status 2 blocks.
    pub can_block: bool,
    /// Whether plain text on stdout reaches the model.
    pub shows_stdout_to_model: bool,
    /// Whether a malformed entry makes the client ignore the whole file.
    pub fault_disables_file: bool,
    pub matched: Matched,
    /// Whether `prompt` and `agent` handlers work.
    takes_model_handlers: bool,
    takes_http_handlers: bool,
    own_payload_fields: &'static [&'static str],
    own_reply_fields: &'static [&'static str],
}

/// What an event's matcher is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matched {
    /// The matcher is ignored.
    Nothing,
    Tool,
    AgentType,
    FileName,
    /// One of these.
    Values(&'static [&'static str]),
    /// Something whose values are not known.
    Unknown,
}

impl Event {
    pub fn all() -> impl Iterator<Item = Self> {
        EVENTS.iter().copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        EVENTS.iter().find(|event| event.name == name).copied()
    }

    /// Whether handlers of this type work under the event.
    pub fn takes(self, handler_type: &str) -> bool {
        match handler_type {
            "prompt" | "agent" => self.takes_model_handlers,
            "http" => self.takes_http_handlers,
            _ => true,
        }
    }

    /// The fields that its payload may have.
    pub fn payload_fields(self) -> impl Iterator<Item = &'static str> {
        self.own_payload_fields.iter().chain(COMMON_FIELDS).copied()
    }

    /// The fields of `hookSpecificOutput` in a reply to it.
    pub fn reply_fields(self) -> impl Iterator<Item = &'static str> {
        self.own_reply_fields.iter().copied().chain(["hookEventName"])
    }
}

/// The fields that any payload may have.
#[rustfmt::skip]
const COMMON_FIELDS: &[&str] = &[
    "session_id", "transcript_path", "cwd", "hook_event_name", "prompt_id", "permission_mode", "agent_id",
    "agent_type", "effort", "model", "context_window",
];

/// What holds for an event unless its row says otherwise.
const PLAIN_EVENT: Event = Event {
    name: "",
    can_block: false,
    shows_stdout_to_model: false,
    fault_disables_file: false,
    matched: Matched::Unknown,
    takes_model_handlers: false,
    takes_http_handlers: true,
    own_payload_fields: &[],
    own_reply_fields: &[],
};

static EVENTS: &[Event] = &[
    Event {
        name: "PreToolUse",
        can_block: true,
        takes_model_handlers: true,
        fault_disables_file: true,
        matched: Matched::Tool,
        own_payload_fields: &["tool_name", "tool_input", "tool_use_id", "mcp_server"],
        own_reply_fields: &[
            "permissionDecision",
            "permissionDecisionReason",
            "updatedInput",
            "additionalContext",
        ],
        ..PLAIN_EVENT
    },
    Event {
        name: "PostToolUse",
        takes_model_handlers: true,
        matched: Matched::Tool,
        own_payload_fields: &[
            "tool_name",
            "tool_input",
            "tool_response",
            "tool_use_id",
            "duration_ms",
            "mcp_server",
        ],
        own_reply_fields: &[
            "additionalContext",
            "classifierContext",
            "updatedToolOutput",
            "updatedMCPToolOutput",
        ],
        ..PLAIN_EVENT
    },
    Event {
        name: "PostToolUseFailure",
        takes_model_handlers: true,
        matched: Matched::Tool,
        own_payload_fields: &[
            "tool_name",
            "tool_input",
            "tool_use_id",
            "error",
            "is_interrupt",
            "duration_ms",
            "mcp_server",
        ],
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PostToolBatch",
        can_block: true,
        takes_model_handlers: true,
        matched: Matched::Nothing,
        own_payload_fields: &["tool_calls"],
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PermissionRequest",
        can_block: true,
        takes_model_handlers: true,
        fault_disables_file: true,
        matched: Matched::Tool,
        own_payload_fields: &["tool_name", "tool_input", "permission_suggestions", "mcp_server"],
        own_reply_fields: &["decision"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PermissionDenied",
        takes_model_handlers: true,
        matched: Matched::Tool,
        own_payload_fields: &["tool_name", "tool_input", "tool_use_id", "reason", "mcp_server"],
        own_reply_fields: &["retry"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PreSkillShellCommand",
        can_block: true,
        matched: Matched::Unknown,
        own_payload_fields: &[
            "tool_name",
            "tool_input",
            "tool_use_id",
            "command_name",
            "command_source",
            "invoked_by",
        ],
        own_reply_fields: &["permissionDecision", "permissionDecisionReason", "updatedInput"],
        ..PLAIN_EVENT
    },
    Event {
        name: "UserPromptSubmit",
        can_block: true,
        takes_model_handlers: true,
        shows_stdout_to_model: true,
        matched: Matched::Nothing,
        own_payload_fields: &["prompt", "source", "session_title", "attachments"],
        own_reply_fields: &["additionalContext", "sessionTitle", "suppressOriginalPrompt"],
        ..PLAIN_EVENT
    },
    Event {
        name: "UserPromptExpansion",
        can_block: true,
        takes_model_handlers: true,
        shows_stdout_to_model: true,
        matched: Matched::Unknown,
        own_payload_fields: &["expansion_type", "command_name", "command_args", "command_source", "prompt"],
        own_reply_fields: &["additionalContext", "suppressOriginalPrompt"],
        ..PLAIN_EVENT
    },
    Event {
        name: "Stop",
        can_block: true,
        takes_model_handlers: true,
        matched: Matched::Nothing,
        own_payload_fields: &[
            "stop_hook_active",
            "last_assistant_message",
            "background_tasks",
            "session_crons",
        ],
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
    Event {
        name: "StopFailure",
        matched: Matched::Unknown,
        own_payload_fields: &["error", "error_details", "last_assistant_message"],
        ..PLAIN_EVENT
    },
    Event {
        name: "SubagentStart",
        matched: Matched::AgentType,
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
    Event {
        name: "SubagentStop",
        can_block: true,
        takes_model_handlers: true,
        matched: Matched::AgentType,
        own_payload_fields: &[
            "stop_hook_active",
            "agent_transcript_path",
            "last_assistant_message",
            "background_tasks",
            "session_crons",
        ],
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
    Event {
        name: "Interrupt",
        matched: Matched::Unknown,
        own_payload_fields: &["source", "reason", "via"],
        ..PLAIN_EVENT
    },
    Event {
        name: "SessionStart",
        takes_http_handlers: false,
        shows_stdout_to_model: true,
        matched: Matched::Values(&["startup", "resume", "clear", "compact", "fork"]),
        own_payload_fields: &[
            "source",
            "session_title",
            "seconds_since_last_response",
            "context_tokens",
            "prompt_cache_likely_expired",
            "estimated_cache_write_usd",
        ],
        own_reply_fields: &[
            "additionalContext",
            "initialUserMessage",
            "sessionTitle",
            "watchPaths",
            "reloadSkills",
        ],
        ..PLAIN_EVENT
    },
    Event {
        name: "SessionEnd",
        matched: Matched::Values(&["clear", "resume", "logout", "prompt_input_exit", "other"]),
        own_payload_fields: &["reason"],
        ..PLAIN_EVENT
    },
    Event {
        name: "Setup",
        takes_http_handlers: false,
        matched: Matched::Values(&["init", "maintenance"]),
        own_payload_fields: &["trigger"],
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PreCompact",
        can_block: true,
        matched: Matched::Values(&["manual", "auto"]),
        own_payload_fields: &["trigger", "custom_instructions"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PostCompact",
        matched: Matched::Values(&["manual", "auto"]),
        own_payload_fields: &["trigger", "compact_summary"],
        ..PLAIN_EVENT
    },
    Event {
        name: "Notification",
        matched: Matched::Unknown,
        own_payload_fields: &["message", "title", "notification_type"],
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
    Event {
        name: "MessageDisplay",
        matched: Matched::Nothing,
        own_payload_fields: &["turn_id", "message_id", "index", "final", "delta"],
        own_reply_fields: &["displayContent"],
        ..PLAIN_EVENT
    },
    Event {
        name: "TaskCreated",
        can_block: true,
        takes_model_handlers: true,
        matched: Matched::Nothing,
        own_payload_fields: &["task_id", "task_subject", "task_description", "teammate_name", "team_name"],
        ..PLAIN_EVENT
    },
    Event {
        name: "TaskCompleted",
        can_block: true,
        takes_model_handlers: true,
        matched: Matched::Nothing,
        own_payload_fields: &["task_id", "task_subject", "task_description", "teammate_name", "team_name"],
        ..PLAIN_EVENT
    },
    Event {
        name: "TeammateIdle",
        can_block: true,
        takes_model_handlers: true,
        matched: Matched::Unknown,
        own_payload_fields: &["teammate_name", "team_name"],
        ..PLAIN_EVENT
    },
    Event {
        name: "InstructionsLoaded",
        matched: Matched::Unknown,
        own_payload_fields: &[
            "file_path",
            "memory_type",
            "load_reason",
            "globs",
            "trigger_file_path",
            "parent_file_path",
        ],
        ..PLAIN_EVENT
    },
    Event {
        name: "ConfigChange",
        can_block: true,
        matched: Matched::Unknown,
        own_payload_fields: &["source", "file_path"],
        ..PLAIN_EVENT
    },
    Event {
        name: "CwdChanged",
        matched: Matched::Nothing,
        own_payload_fields: &["old_cwd", "new_cwd"],
        own_reply_fields: &["watchPaths"],
        ..PLAIN_EVENT
    },
    Event {
        name: "FileChanged",
        matched: Matched::FileName,
        own_payload_fields: &["file_path", "event"],
        own_reply_fields: &["watchPaths"],
        ..PLAIN_EVENT
    },
    Event {
        name: "DirectoryAdded",
        matched: Matched::Unknown,
        own_payload_fields: &["directory", "source"],
        ..PLAIN_EVENT
    },
    Event {
        name: "WorktreeCreate",
        can_block: true,
        matched: Matched::Unknown,
        own_payload_fields: &["name"],
        own_reply_fields: &["worktreePath"],
        ..PLAIN_EVENT
    },
    Event {
        name: "WorktreeRemove",
        matched: Matched::Unknown,
        own_payload_fields: &["worktree_path"],
        ..PLAIN_EVENT
    },
    Event {
        name: "Elicitation",
        can_block: true,
        matched: Matched::Unknown,
        own_payload_fields: &[
            "mcp_server_name",
            "message",
            "mode",
            "url",
            "elicitation_id",
            "requested_schema",
        ],
        own_reply_fields: &["action", "content"],
        ..PLAIN_EVENT
    },
    Event {
        name: "ElicitationResult",
        can_block: true,
        matched: Matched::Unknown,
        own_payload_fields: &["mcp_server_name", "elicitation_id", "mode", "action", "content"],
        own_reply_fields: &["action", "content"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PreModelSwitch",
        can_block: true,
        matched: Matched::Unknown,
        own_payload_fields: &[
            "from_model",
            "to_model",
            "requested_model",
            "source",
            "context_tokens",
            "prompt_cache_warm",
            "cache_ttl",
            "estimated_cache_write_usd",
            "pricing",
        ],
        own_reply_fields: &["permissionDecision", "permissionDecisionReason"],
        ..PLAIN_EVENT
    },
    Event {
        name: "PostModelSwitch",
        matched: Matched::Unknown,
        own_payload_fields: &[
            "from_model",
            "to_model",
            "requested_model",
            "source",
            "context_tokens",
            "prompt_cache_warm",
            "cache_ttl",
            "estimated_cache_write_usd",
            "pricing",
        ],
        own_reply_fields: &["additionalContext"],
        ..PLAIN_EVENT
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_knows_every_field_of_every_captured_payload() {
        assert_eq!(
            (Event::all().count(), Event::all().filter(|event| event.takes("prompt")).count()),
            (35, 13)
        );
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/payloads")).unwrap() {
            let payload: serde_json::Value =
                serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
            let event = Event::named(payload["hook_event_name"].as_str().unwrap()).unwrap();
            for field in payload.as_object().unwrap().keys() {
                assert!(event.payload_fields().any(|known| known == field), "{}: {field}", event.name);
            }
        }
    }
}
