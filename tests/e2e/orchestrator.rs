//! Scripts a model that follows the `/pipeline` skill, and the agents that it spawns.

use serde_json::{Value, json};

use crate::client::{Report, bash, call, drive, stub, write};
use crate::support::Project;

/// None of these covers a hookgate command.
const ALLOWED_TOOLS: [&str; 4] = ["Agent", "Write", "Bash(gh *)", "Bash(await-stops *)"];
/// The rest of a JSON string.
const STRING: &str = r#"(?:[^"\\]|\\.)*"#;
const REPLY: &str = "I did all that the prompt asked for, and wrote the result to the file.";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Foreground,
    Background,
}

/// What one agent does.
pub struct Work {
    output: String,
    edits: Vec<Value>,
    /// `None` for an agent that dies of an API error.
    result: Option<String>,
}

impl Work {
    pub fn writes(output: &str, result: &str) -> Self {
        Self { result: Some(result.to_owned()), ..Self::dies_before(output) }
    }

    pub fn dies_before(output: &str) -> Self {
        Self { output: output.to_owned(), edits: Vec::new(), result: None }
    }

    pub fn editing(mut self, file: &str, content: &str) -> Self {
        self.edits.push(write(file, content));
        self
    }

    /// Any other turn, in order with the edits. A text is an attempt to stop.
    pub fn then(mut self, turn: Value) -> Self {
        self.edits.push(turn);
        self
    }

    /// The agent learns where its output goes from its prompt.
    fn turns(&self) -> Vec<Value> {
        let Some(result) = &self.result else { return vec![json!({"http_error": 400})] };
        let path = format!(r"${{match:${{PROJECT}}/[^\s\\]*/{}}}", self.output);
        let output = call("Write", json!({"file_path": path, "content": result}));
        [self.edits.clone(), vec![output, format!("{REPLY}\n\n{result}").into()]].concat()
    }

    /// The latest prompt from `next` whose action has this output file.
    fn prompt(&self) -> String {
        format!(
            r#"${{match:"prompt":\s*"({STRING})",\s*"input_files":[^\]]*\],\s*"output_file":\s*"[^"]*/{}"}}"#,
            self.output
        )
    }
}

/// One session, which begins with a `/pipeline` command.
pub struct Orchestrator {
    scenario: Value,
    turns: Vec<Value>,
    stops: usize,
}

impl Orchestrator {
    pub fn asked(prompt: &str) -> Self {
        Self {
            scenario: json!({"prompts": [prompt], "allowed_tools": ALLOWED_TOOLS}),
            turns: Vec::new(),
            stops: 0,
        }
    }

    pub fn allowing(&mut self, tools: &[&str]) -> &mut Self {
        self.scenario["allowed_tools"] = json!([&ALLOWED_TOOLS, tools].concat());
        self
    }

    pub fn runs(&mut self, command: &str) -> &mut Self {
        self.turns.push(bash(command));
        self
    }

    pub fn next(&mut self) -> &mut Self {
        self.runs("hookgate next --json")
    }

    pub fn reports(&mut self) -> &mut Self {
        self.runs("hookgate report")
    }

    /// One round of the loop.
    pub fn step(&mut self, mode: Mode, agents: &[Work]) -> &mut Self {
        self.next().spawns(mode, agents).reports()
    }

    /// Background agents finish one by one, each after a turn has ended, so that each begins a new turn.
    pub fn spawns(&mut self, mode: Mode, agents: &[Work]) -> &mut Self {
        let (mut spawns, mut waits) = (Vec::new(), Vec::new());
        for (index, work) in agents.iter().enumerate() {
            let marker = format!("[agent {}.{index}]", self.turns.len());
            let mut turns = work.turns();
            if mode == Mode::Background {
                self.stops += 1;
                turns.insert(0, bash(&format!("await-stops {}", self.stops)));
                waits.push("Waiting for the agents.".into());
            }
            self.scenario["subagents"][&marker] = turns.into();
            spawns.push(json!({"name": "Agent", "input": {
                "description": "Do the work",
                "subagent_type": "general-purpose",
                "prompt": format!("{marker} {}", work.prompt()),
                "run_in_background": mode == Mode::Background,
            }}));
        }
        self.turns.push(json!({"tools": spawns}));
        self.turns.extend(waits);
        self
    }

    /// Plays the session. Its clock stands still, so any duration in a run's log is one that the client measured.
    #[track_caller]
    pub fn play(&self, project: &Project) -> Report {
        let stops = project.root.join("stops");
        project.write(&stops, "");
        let stops = stops.display();
        let wait = format!(
            "for _ in $(seq 500); do [ $(wc -l <'{stops}') -ge $1 ] && exit; sleep 0.2; done; exit 1"
        );
        stub(project, "await-stops", &wait);
        let count_stop = json!({"type": "command", "command": format!("echo >>'{stops}'")});

        let mut scenario = self.scenario.clone();
        scenario["main"] = self.turns.clone().into();
        scenario["args"] =
            json!(["--settings", json!({"hooks": {"Stop": [{"hooks": [count_stop]}]}}).to_string()]);
        scenario["env"] = json!({"HOOKGATE_NOW": project.now()});
        drive(project, scenario)
    }
}
