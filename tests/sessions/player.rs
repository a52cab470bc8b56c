//! One session, which does something at random at each step.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{OpenCall, Project, Reply, Session, let_clock_tick};
use crate::truth::{Edit, Truth};

/// How the stops have gone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub held: u64,
    pub passed: u64,
    pub told: u64,
    pub idle: u64,
}

pub struct Player<'a> {
    number: usize,
    session: Session<'a>,
    is_in_turn: bool,
    /// A command in the background, and the work tree that it runs in.
    background: Option<(OpenCall, PathBuf)>,
    agents: usize,
}

impl<'a> Player<'a> {
    pub fn new(project: &'a Project, number: usize) -> Self {
        let session = Session::new(project, &format!("s{number}"));
        Self { number, session, is_in_turn: false, background: None, agents: 0 }
    }

    pub fn step(&mut self, other: &mut Self, truth: &mut Truth, tally: &mut Tally) {
        if !self.is_in_turn {
            return self.begin_turn(truth);
        }
        let choice = truth.rng.u8(..22);
        truth.story.push(format!("session {} chooses {choice}", self.number));
        match choice {
            0..6 => self.edit(&self.session, truth),
            6..8 => self.session.opaque(|| ()),
            8 => self.session.cwd = truth.any_tree(),
            9 => self.try_and_undo(),
            10 => self.be_denied(truth),
            11 => self.wait_while(other, truth),
            12..14 => self.delegate(truth),
            14 => self.use_background(truth),
            15 => self.make_work_tree(truth),
            16..18 => self.be_cut_short(truth),
            18 => self.spoil_and_stop(truth),
            _ => self.stop(truth, tally),
        }
    }

    /// Ends the turn, so that nothing which is owed goes unchecked.
    pub fn finish(&mut self, truth: &mut Truth, tally: &mut Tally) {
        if !self.is_in_turn {
            self.begin_turn(truth);
        }
        for _ in 0..3 {
            if self.is_in_turn {
                self.stop(truth, tally);
            }
        }
        assert!(!self.is_in_turn, "the agent is never let go: {:#?}", truth.story);
    }

    fn begin_turn(&mut self, truth: &mut Truth) {
        self.is_in_turn = true;
        if self.background.is_some() && truth.rng.bool() {
            return self.use_background(truth);
        }
        truth.story.push(format!("session {} gets a prompt", self.number));
        self.session.prompt().assert_allowed();
        truth.may_be_held[self.number] = false;
    }

    fn edit(&self, by: &Session, truth: &mut Truth) {
        let route = truth.rng.u8(..7);
        // Only a call that gives the file's path can be followed into another work tree.
        let tree = if route < 5 { truth.any_tree() } else { by.cwd.clone() };
        let edit = truth.any_edit(&tree, route > 0);
        let path = edit.path.to_str().unwrap();
        let (tool, input) = match (route, &edit.content) {
            (0, _) => ("Write", json!({"file_path": path})),
            (1, Some(content)) => ("Bash", json!({"command": format!("printf '{content}' > '{path}'")})),
            (1, None) => ("Bash", json!({"command": format!("rm '{path}'")})),
            (2, _) => ("Bash", json!({"command": format!("cd {} && make generate", tree.display())})),
            (3, _) => ("mcp__files__change", json!({"path": path})),
            (4, _) => ("PowerShell", json!({"command": format!("Update-Thing '{path}'")})),
            (5, _) => ("Refactor", json!({"symbol": "total"})),
            _ => ("Bash", json!({"command": "./tool && git commit -qam Work"})),
        };
        truth.story.push(format!("  {:?} calls {tool} {input}", by.agent));
        by.call(tool, input, || {
            truth.make(&edit, Some(self.number));
            if route == 6 {
                by.project.sh(&format!("cd {}; git commit -qam Work --allow-empty", tree.display()));
            }
        });
    }

    fn try_and_undo(&self) {
        self.session.write("experiment", "bad");
        self.session.bash("rm experiment");
    }

    /// The person edits a file while they are asked about a call, and then refuses it.
    fn be_denied(&self, truth: &mut Truth) {
        let call = self.session.begin("Bash", json!({"command": "make generate"})).unwrap();
        self.session.send("PermissionRequest", json!({})).assert_allowed();
        truth.person_edits();
        self.session.end_batch(&call);
    }

    /// The other session writes a file while a command of this one's runs.
    fn wait_while(&self, other: &mut Self, truth: &mut Truth) {
        if !other.is_in_turn {
            other.begin_turn(truth);
        }
        let edit = truth.any_edit(&self.session.cwd, false);
        self.session.opaque(|| {
            other
                .session
                .call("Write", json!({"file_path": edit.path}), || truth.make(&edit, Some(other.number)));
        });
    }

    fn delegate(&mut self, truth: &mut Truth) {
        self.agents += 1;
        let mut agent = self.session.spawn(&format!("a{}", self.agents));
        agent.cwd = truth.any_tree();
        let edits = truth.rng.u8(..3);
        (0..edits).for_each(|_| self.edit(&agent, truth));
        agent.opaque(|| ());
        if truth.rng.u8(..4) == 0 {
            agent.send("StopFailure", json!({})).assert_allowed();
            return;
        }
        let held = (0..3).take_while(|_| self.checked(agent.stop(), truth).status == 2).count();
        assert!(held < 3 && (held == 0 || edits > 0), "a subagent is held {held} times: {:#?}", truth.story);
    }

    /// Starts a command in the background, or has the one that is there write a file and end.
    fn use_background(&mut self, truth: &mut Truth) {
        if let Some((call, tree)) = self.background.take() {
            let edit = truth.any_edit(&tree, false);
            truth.make(&edit, Some(self.number));
            self.session.notify(&call).assert_allowed();
        } else {
            let call = self.session.begin("Bash", json!({"command": "make generate"})).unwrap();
            self.session.end(&call, json!({"backgroundTaskId": "b1"}));
            self.background = Some((call, self.session.cwd.clone()));
        }
        truth.in_background[self.number] = self.background.is_some();
        let_clock_tick();
    }

    fn make_work_tree(&self, truth: &mut Truth) {
        let tree = truth.project.root.join(format!("tmp/new-{}", truth.trees.len()));
        self.session.opaque(|| {
            truth.project.git(&["worktree", "add", "-q", tree.to_str().unwrap()]);
            let edit =
                Edit { path: tree.join("src/a"), content: Some(format!("bad in {}", truth.trees.len())) };
            truth.make(&edit, Some(self.number));
        });
        truth.trees.push(tree);
    }

    /// By Esc, which no hook hears of, by an API error, or by Esc and `/clear`.
    fn be_cut_short(&mut self, truth: &mut Truth) {
        match truth.rng.u8(..3) {
            0 => {}
            1 => _ = self.session.send("StopFailure", json!({})).assert_allowed(),
            _ => self.session.clear(),
        }
        self.is_in_turn = false;
    }

    /// Telling the user would not be enough here: the agent must be held, after the fix has had its file.
    fn spoil_and_stop(&mut self, truth: &mut Truth) {
        self.session.prompt().assert_allowed();
        let edit = Edit {
            content: Some(format!("bad at {}", truth.story.len())),
            ..truth.any_edit(&self.session.cwd, false)
        };
        self.session.opaque(|| truth.make(&edit, Some(self.number)));
        let reply = self.session.stop_while(self.background_tasks());
        let is_first_tree = !reply.stderr.contains("(in ");
        assert!(
            reply.status == 2 && (truth.was_fixed(&edit.path) || !is_first_tree),
            "not held, or not fixed: {:#?}",
            truth.story
        );
        self.checked(reply, truth);
    }

    fn background_tasks(&self) -> Value {
        self.background.iter().map(|_| json!({"id": "b1", "type": "shell", "status": "running"})).collect()
    }

    fn stop(&mut self, truth: &mut Truth, tally: &mut Tally) {
        let reply = self.checked(self.session.stop_while(self.background_tasks()), truth);
        if reply.status == 2 {
            tally.held += 1;
            return;
        }
        self.is_in_turn = false;
        let is_told = reply.stdout.contains("unproved") || reply.stdout.contains("is not green");
        let unproved = truth.unproved(self.number);
        assert!(is_told || unproved.is_empty(), "a silent stop on {unproved:?}: {:#?}", truth.story);
        if is_told {
            tally.told += 1;
            truth.tell(self.number);
        } else if reply.stdout.contains("gate: green") {
            tally.passed += 1;
        } else {
            tally.idle += 1;
        }
    }

    /// Checks what must hold for the main agent's stop and for a subagent's.
    fn checked(&self, reply: Reply, truth: &mut Truth) -> Reply {
        truth.story.push(format!("  session {} stops: {} {}", self.number, reply.status, reply.stderr));
        assert!(reply.status == 0 || truth.may_be_held[self.number], "held for nothing: {:#?}", truth.story);
        let fixed = truth.fixed_for_others(self.number);
        assert!(fixed.is_empty(), "the fix took {fixed:?}: {:#?}", truth.story);
        reply
    }
}
