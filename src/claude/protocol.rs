//! What Claude Code 2.1.358 (December 2026) knows: its events, tools, fields and settings.
//! The tables are text, which costs a hook call nothing at start-up.

pub const CLIENT_VERSION: &str = "2.1.358";
/// The oldest that works. `make e2e` runs it too.
pub const OLDEST_CLIENT_VERSION: &str = "2.1.139";

/// Event | traits | what its matcher tests | payload fields | fields of `hookSpecificOutput`.
///
/// Traits: `b` exit 2 blocks, `j` prompt and agent handlers work, `o` plain stdout reaches the model,
/// `h` http handlers do not work, `f` a malformed entry makes the client ignore the whole file.
/// Matchers: `-` ignored, `tool`, `file`, `agent`, `?` anything, or the values themselves.
const EVENTS: &str = "\
PreToolUse|bjf|tool|tool_name tool_input tool_use_id mcp_server|permissionDecision permissionDecisionReason updatedInput additionalContext
PostToolUse|j|tool|tool_name tool_input tool_response tool_use_id duration_ms mcp_server|additionalContext classifierContext updatedToolOutput updatedMCPToolOutput
PostToolUseFailure|j|tool|tool_name tool_input tool_use_id error is_interrupt duration_ms mcp_server|additionalContext
PostToolBatch|bj|-|tool_calls|additionalContext
PermissionRequest|bjf|tool|tool_name tool_input permission_suggestions mcp_server|decision
PermissionDenied|j|tool|tool_name tool_input tool_use_id reason mcp_server|retry
PreSkillShellCommand|b|?|tool_name tool_input tool_use_id command_name command_source invoked_by|permissionDecision permissionDecisionReason updatedInput
UserPromptSubmit|bjo|-|prompt source session_title attachments|additionalContext sessionTitle suppressOriginalPrompt
UserPromptExpansion|bjo|?|expansion_type command_name command_args command_source prompt|additionalContext suppressOriginalPrompt
Stop|bj|-|stop_hook_active last_assistant_message background_tasks session_crons|additionalContext
StopFailure||?|error error_details last_assistant_message|
SubagentStart||agent||additionalContext
SubagentStop|bj|agent|stop_hook_active agent_transcript_path last_assistant_message background_tasks session_crons|additionalContext
Interrupt||?|source reason via|
SessionStart|oh|startup resume clear compact fork|source session_title seconds_since_last_response context_tokens prompt_cache_likely_expired estimated_cache_write_usd|additionalContext initialUserMessage sessionTitle watchPaths reloadSkills
SessionEnd||clear resume logout prompt_input_exit other|reason|
Setup|h|init maintenance|trigger|additionalContext
PreCompact|b|manual auto|trigger custom_instructions|
PostCompact||manual auto|trigger compact_summary|
Notification||?|message title notification_type|additionalContext
MessageDisplay||-|turn_id message_id index final delta|displayContent
TaskCreated|bj|-|task_id task_subject task_description teammate_name team_name|
TaskCompleted|bj|-|task_id task_subject task_description teammate_name team_name|
TeammateIdle|bj|?|teammate_name team_name|
InstructionsLoaded||?|file_path memory_type load_reason globs trigger_file_path parent_file_path|
ConfigChange|b|?|source file_path|
CwdChanged||-|old_cwd new_cwd|watchPaths
FileChanged||file|file_path event|watchPaths
DirectoryAdded||?|directory source|
WorktreeCreate|b|?|name|worktreePath
WorktreeRemove||?|worktree_path|
Elicitation|b|?|mcp_server_name message mode url elicitation_id requested_schema|action content
ElicitationResult|b|?|mcp_server_name elicitation_id mode action content|action content
PreModelSwitch|b|?|from_model to_model requested_model source context_tokens prompt_cache_warm cache_ttl estimated_cache_write_usd pricing|permissionDecision permissionDecisionReason
PostModelSwitch||?|from_model to_model requested_model source context_tokens prompt_cache_warm cache_ttl estimated_cache_write_usd pricing|additionalContext";

/// In any payload.
const COMMON_FIELDS: &str = "session_id transcript_path cwd hook_event_name prompt_id permission_mode agent_id \
    agent_type effort model context_window";
/// At the top level of a hook's JSON reply.
pub const REPLY_FIELDS: &str = "continue suppressOutput stopReason decision systemMessage terminalSequence reason \
    hookSpecificOutput async asyncTimeout";

/// `Task` is Agent's older name, which matchers still answer to.
pub const TOOLS: &str = "Agent Artifact AskUserQuestion Bash ClaudeDesign CronCreate CronDelete CronList Edit \
    EndConversation EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP \
    Monitor NotebookEdit OfferChromeSetup PowerShell Projects propose_skills PushNotification Read ReadMcpResourceDirTool \
    ReadMcpResourceTool ReadNotifications RemoteTrigger ReportFindings ScheduleWakeup SendFeedback SendMessage SendUserFile \
    SendUserMessage SetGoal ShareOnboardingGuide ShowOnboardingRolePicker Skill SubagentHandback Task TaskCreate TaskGet \
    TaskList TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write";
pub const RETIRED_TOOLS: &str =
    "MultiEdit NotebookRead LS TodoRead BashOutput KillBash KillShell SlashCommand TaskOutput";
/// The tools that write files or run commands.
pub const WRITING_TOOLS: &str = "Bash Edit Write NotebookEdit";

/// Handler type | required fields | further fields. Each field is followed by its JSON type.
const HANDLERS: &str = "\
command|command:string|args:array shell:string async:boolean asyncRewake:boolean onFailure:string rewakeMessage:string rewakeSummary:string
http|url:string|headers:object allowedEnvVars:array onFailure:string
mcp_tool|server:string tool:string|input:object onFailure:string
prompt|prompt:string|model:string continueOnBlock:boolean
agent|prompt:string|model:string";
const COMMON_HANDLER_FIELDS: &str = "type:string if:string timeout:number statusMessage:string once:boolean";
/// What Copilot CLI runs in place of `command`, on Unix and on Windows. Claude Code ignores both.
pub const COPILOT_FIELDS: [&str; 2] = ["bash", "powershell"];

/// Variables under which the client runs no hooks.
pub const HOOKLESS_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// Common settings. A value of another type makes the client ignore the whole file.
pub const SETTINGS: &str = "model:string outputStyle:string language:string apiKeyHelper:string agent:string \
    plansDirectory:string env:object permissions:object statusLine:object enabledPlugins:object sandbox:object \
    extraKnownMarketplaces:object disableAllHooks:boolean includeCoAuthoredBy:boolean respectGitignore:boolean \
    enableAllProjectMcpServers:boolean alwaysThinkingEnabled:boolean spinnerTipsEnabled:boolean cleanupPeriodDays:number \
    enabledMcpjsonServers:array disabledMcpjsonServers:array companyAnnouncements:array";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: &'static str,
    /// The rest of its row.
    row: &'static str,
}

/// What an event's matcher is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matched {
    Nothing,
    Tool,
    AgentType,
    FileName,
    /// One of these, separated by spaces.
    Values(&'static str),
    Unknown,
}

impl Event {
    pub fn all() -> impl Iterator<Item = Self> {
        EVENTS.lines().filter_map(|line| line.split_once('|')).map(|(name, row)| Self { name, row })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|event| event.name == name)
    }

    pub fn can_block(self) -> bool {
        self.column(0).contains('b')
    }

    pub fn shows_stdout_to_model(self) -> bool {
        self.column(0).contains('o')
    }

    pub fn fault_disables_file(self) -> bool {
        self.column(0).contains('f')
    }

    pub fn takes(self, handler_type: &str) -> bool {
        match handler_type {
            "prompt" | "agent" => self.column(0).contains('j'),
            "http" => !self.column(0).contains('h'),
            _ => true,
        }
    }

    pub fn matched(self) -> Matched {
        match self.column(1) {
            "-" => Matched::Nothing,
            "tool" => Matched::Tool,
            "agent" => Matched::AgentType,
            "file" => Matched::FileName,
            "?" => Matched::Unknown,
            values => Matched::Values(values),
        }
    }

    pub fn payload_fields(self) -> impl Iterator<Item = &'static str> {
        self.column(2).split_whitespace().chain(COMMON_FIELDS.split_whitespace())
    }

    /// The fields of `hookSpecificOutput`.
    pub fn reply_fields(self) -> impl Iterator<Item = &'static str> {
        self.column(3).split_whitespace().chain(["hookEventName"])
    }

    fn column(self, index: usize) -> &'static str {
        self.row.split('|').nth(index).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct HandlerType {
    pub name: &'static str,
    required: &'static str,
    optional: &'static str,
}

impl HandlerType {
    pub fn all() -> impl Iterator<Item = Self> {
        HANDLERS.lines().filter_map(|line| {
            let (name, rest) = line.split_once('|')?;
            rest.split_once('|').map(|(required, optional)| Self { name, required, optional })
        })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|kind| kind.name == name)
    }

    pub fn required(self) -> impl Iterator<Item = &'static str> {
        typed(self.required).map(|(field, _)| field)
    }

    /// Every field that it takes, with its JSON type.
    pub fn fields(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        [self.required, self.optional, COMMON_HANDLER_FIELDS].into_iter().flat_map(typed)
    }
}

/// The pairs in a list such as [`SETTINGS`].
pub fn typed(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.split_whitespace().filter_map(|field| field.split_once(':'))
}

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
