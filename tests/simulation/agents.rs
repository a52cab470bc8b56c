//! What the run's subagents do, with the hook events that the client would send.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Reply, event};
use crate::world::{NOTES, PRIVATE, SOURCES, World};

impl World {
    /// One agent, from its start to its stop.
    pub fn agent_works(&mut self, phase: &str, output_file: &str) {
        let name = output_file.rsplit('/').next().unwrap();
        let agent = format!("agent-of-{}", name.trim_end_matches(".md"));
        self.hook(&agent, event("SubagentStart", json!({})));
        let changes = match phase {
            "phase-5" => self.rng.usize(1..4),
            "phase-3" | "phase-7" | "final-verification" | "final-summary" => self.chance(15).into(),
            _ => 0,
        };
        for _ in 0..changes {
            self.agent_changes_something(&agent);
            if self.chance(20) {
                self.user_edits(NOTES);
            }
        }
        let artifact = self.artifact(name);
        self.project.write(output_file, &artifact);
        self.hook(&agent, event("SubagentStop", json!({"last_assistant_message": artifact})));
    }

    fn agent_changes_something(&mut self, agent: &str) {
        let source = SOURCES[self.rng.usize(..SOURCES.len())];
        match self.rng.u8(..10) {
            0..3 => self.by_tool(agent, source, |world| world.agent_edits(source)),
            3 => self.by_tool(agent, "src/new.txt", |world| world.agent_edits("src/new.txt")),
            4 => self.by_command(agent, "python3 gen.py", |world| world.agent_edits(source)),
            5 => self.by_command(agent, "make", |world| world.agent_edits("generated.txt")),
            6 => self.by_command(agent, "rm -f old/one.txt", |world| {
                world.sh("rm -f old/one.txt");
                world.deleted_by_agents.insert("old/one.txt".to_owned());
            }),
            7 => self.by_tool(agent, ".env", |world| world.agent_writes_secret(".env", PRIVATE)),
            8 => self.by_command(agent, "ssh-keygen -f src/access", |world| {
                let key = format!("-----BEGIN RSA {}-----\n{PRIVATE}{PRIVATE}\n", "PRIVATE KEY");
                world.agent_writes_secret("src/access", &key);
            }),
            _ => self.by_tool(agent, ".gitignore", |world| {
                world.sh("grep -v local .gitignore > ../rest || true; cat ../rest > .gitignore");
                world.agent_edits(".gitignore");
            }),
        }
    }

    fn agent_edits(&mut self, file: &str) {
        let edit = self.append("agent", file);
        self.agents_lines.push(edit);
    }

    fn agent_writes_secret(&mut self, file: &str, content: &str) {
        self.story.push(format!("a secret in {file}"));
        self.project.write(file, content);
        self.secrets.insert(file.to_owned());
    }

    fn by_tool(&mut self, agent: &str, file: &str, act: impl FnOnce(&mut Self)) {
        let input = json!({"file_path": self.project.path(file), "content": ""});
        self.call(agent, "Write", input, act);
    }

    fn by_command(&mut self, agent: &str, command: &str, act: impl FnOnce(&mut Self)) {
        self.story.push(format!("the agent runs {command}"));
        self.call(agent, "Bash", json!({"command": command}), act);
    }

    fn call(&mut self, agent: &str, tool: &str, input: Value, act: impl FnOnce(&mut Self)) {
        let call =
            json!({"tool_name": tool, "tool_input": input, "tool_use_id": self.rng.u64(..).to_string()});
        // The clock of files may tick only every 10 ms, and no person types that soon before or after a call.
        let pause = || std::thread::sleep(std::time::Duration::from_millis(11));
        pause();
        self.hook(agent, event("PreToolUse", call.clone()));
        act(self);
        self.hook(agent, event("PostToolUse", call));
        pause();
    }

    fn hook(&mut self, agent: &str, mut payload: Value) {
        payload["session_id"] = "s1".into();
        payload["cwd"] = json!(self.project.dir);
        payload["agent_id"] = agent.into();
        payload["agent_type"] = "general-purpose".into();
        let mut hook = self.command(&["hook"]);
        let mut child =
            hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        let reply = Reply::from(child.wait_with_output().unwrap());
        self.require(reply.status == 0, &format!("the hooks let the agent work: {}", reply.stderr));
    }

    /// Agents quote the request, and give absolute paths.
    fn artifact(&mut self, name: &str) -> String {
        let request = self.project.read(format!("{}/request.md", self.workspace));
        let quoted = format!("{} in {}", request.lines().last().unwrap(), self.project.path("src").display());
        match name {
            "tasks.md" => {
                let mode = ["sequential", "parallel"][self.rng.usize(..2)];
                let absolute = self.project.path(SOURCES[0]).display().to_string();
                let files = [absolute.as_str(), "src/", "src/*.txt"][self.rng.usize(..3)];
                format!(
                    "## Task 1: {quoted}\nmode: {mode}\nfiles:\n- `{files}`\n## Task 2: Escape commas\nmode: {mode}\n"
                )
            }
            "review-design.md" => "## Review\n\nVerdict: APPROVE\n".to_owned(),
            _ => format!("## Result\n\nI worked on {quoted}\n\nVerdict: PASS\n"),
        }
    }
}
