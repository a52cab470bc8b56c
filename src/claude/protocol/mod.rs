//! What Claude Code 2.1.358 (December 2026) knows: its events, tools, fields and settings.

mod events;

use std::fmt;

pub use self::events::{Event, Matched};
use crate::formats::tree::Node;

/// The release that these tables describe.
pub const CLIENT_VERSION: &str = "2.1.358";
/// The oldest release that works. `make e2e` runs it too.
pub const OLDEST_CLIENT_VERSION: &str = "2.1.139";

/// The fields at the top level of a hook's JSON reply.
#[rustfmt::skip]
pub const REPLY_FIELDS: &[&str] = &[
    "continue", "suppressOutput", "stopReason", "decision", "systemMessage", "terminalSequence", "reason",
    "hookSpecificOutput", "async", "asyncTimeout",
];

/// The built-in tools. `Task` is Agent's older name, which matchers still answer to.
#[rustfmt::skip]
pub const TOOLS: &[&str] = &[
    "Agent", "Artifact", "AskUserQuestion", "Bash", "ClaudeDesign", "CronCreate", "CronDelete", "CronList",
    "Edit", "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob",
    "Grep", "ListAgents", "ListMcpResourcesTool", "LSP", "Monitor", "NotebookEdit", "OfferChromeSetup",
    "PowerShell", "Projects", "propose_skills", "PushNotification", "Read", "ReadMcpResourceDirTool",
    "ReadMcpResourceTool", "ReadNotifications", "RemoteTrigger", "ReportFindings", "ScheduleWakeup",
    "SendFeedback", "SendMessage", "SendUserFile", "SendUserMessage", "SetGoal", "ShareOnboardingGuide",
    "ShowOnboardingRolePicker", "Skill", "SubagentHandback", "Task", "TaskCreate", "TaskGet", "TaskList",
    "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WaitForMcpServers", "WebFetch", "WebSearch",
    "Workflow", "Write",
];
/// The tools that earlier releases had.
#[rustfmt::skip]
pub const RETIRED_TOOLS: &[&str] = &[
    "MultiEdit", "NotebookRead", "LS", "TodoRead", "BashOutput", "KillBash", "KillShell", "SlashCommand",
    "TaskOutput",
];
/// The tools that change no file, and have no other meaning to hookgate.
#[rustfmt::skip]
pub const READING_TOOLS: &[&str] = &[
    "CronList", "EnterPlanMode", "Glob", "Grep", "ListAgents", "ListMcpResourcesTool", "LSP", "Read",
    "ReadMcpResourceTool", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskUpdate", "TodoWrite",
    "ToolSearch", "WebFetch", "WebSearch",
];
/// The tools that write files or run commands.
pub const WRITING_TOOLS: &[&str] = &["Bash", "Edit", "Write", "NotebookEdit"];

static HANDLER_TYPES: &[HandlerType] = &[
    HandlerType {
        name: "command",
        required: &[("command", JsonType::String)],
        optional: &[
            ("args", JsonType::Array),
            ("shell", JsonType::String),
            ("async", JsonType::Boolean),
            ("asyncRewake", JsonType::Boolean),
            ("onFailure", JsonType::String),
            ("rewakeMessage", JsonType::String),
            ("rewakeSummary", JsonType::String),
        ],
    },
    HandlerType {
        name: "http",
        required: &[("url", JsonType::String)],
        optional: &[
            ("headers", JsonType::Object),
            ("allowedEnvVars", JsonType::Array),
            ("onFailure", JsonType::String),
        ],
    },
    HandlerType {
        name: "mcp_tool",
        required: &[("server", JsonType::String), ("tool", JsonType::String)],
        optional: &[("input", JsonType::Object), ("onFailure", JsonType::String)],
    },
    HandlerType {
        name: "prompt",
        required: &[("prompt", JsonType::String)],
        optional: &[("model", JsonType::String), ("continueOnBlock", JsonType::Boolean)],
    },
    HandlerType {
        name: "agent",
        required: &[("prompt", JsonType::String)],
        optional: &[("model", JsonType::String)],
    },
];
/// The fields that a handler of any type may have.
const COMMON_HANDLER_FIELDS: &[TypedField] = &[
    ("type", JsonType::String),
    ("if", JsonType::String),
    ("timeout", JsonType::Number),
    ("statusMessage", JsonType::String),
    ("once", JsonType::Boolean),
];
/// What Copilot CLI runs in place of `command`, on Unix and on Windows. Claude Code ignores both.
pub const COPILOT_FIELDS: [&str; 2] = ["bash", "powershell"];

/// Variables under which the client runs no hooks.
pub const HOOKLESS_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// Common settings. A value of another type makes the client ignore the whole file.
pub const SETTINGS: &[TypedField] = &[
    ("model", JsonType::String),
    ("outputStyle", JsonType::String),
    ("language", JsonType::String),
    ("apiKeyHelper", JsonType::String),
    ("agent", JsonType::String),
    ("plansDirectory", JsonType::String),
    ("env", JsonType::Object),
    ("permissions", JsonType::Object),
    ("statusLine", JsonType::Object),
    ("enabledPlugins", JsonType::Object),
    ("sandbox", JsonType::Object),
    ("extraKnownMarketplaces", JsonType::Object),
    ("disableAllHooks", JsonType::Boolean),
    ("includeCoAuthoredBy", JsonType::Boolean),
    ("respectGitignore", JsonType::Boolean),
    ("enableAllProjectMcpServers", JsonType::Boolean),
    ("alwaysThinkingEnabled", JsonType::Boolean),
    ("spinnerTipsEnabled", JsonType::Boolean),
    ("cleanupPeriodDays", JsonType::Number),
    ("enabledMcpjsonServers", JsonType::Array),
    ("disabledMcpjsonServers", JsonType::Array),
    ("companyAnnouncements", JsonType::Array),
];

/// A field's name, and the type that its value must have.
pub type TypedField = (&'static str, JsonType);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    Array,
    Boolean,
    Number,
    Object,
    String,
}

impl JsonType {
    /// Whether the value is of this type.
    pub fn fits(self, value: &Node) -> bool {
        value.type_name() == self.name()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Array => "array",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::Object => "object",
            Self::String => "string",
        }
    }
}

impl fmt::Display for JsonType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// A value of a handler's `type`, with the fields that go with it.
#[derive(Clone, Copy, Debug)]
pub struct HandlerType {
    pub name: &'static str,
    required: &'static [TypedField],
    optional: &'static [TypedField],
}

impl HandlerType {
    pub fn all() -> impl Iterator<Item = Self> {
        HANDLER_TYPES.iter().copied()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|kind| kind.name == name)
    }

    /// The names of the fields that it cannot do without.
    pub fn required(self) -> impl Iterator<Item = &'static str> {
        self.required.iter().map(|(name, _)| *name)
    }

    /// Every field that it takes.
    pub fn fields(self) -> impl Iterator<Item = TypedField> {
        self.required.iter().chain(self.optional).chain(COMMON_HANDLER_FIELDS).copied()
    }
}
