//! The loop of `next` and `report`, in which `next` may be killed at any time.

use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::support::Reply;
use crate::world::{PRIVATE, World};

const MOST_STEPS: usize = 60;

impl World {
    pub fn run_to_the_end(mut self) {
        for _ in 0..3 {
            self.user_may_work(40);
        }
        self.start();
        for _ in 0..MOST_STEPS {
            let action = self.next();
            self.check_promises();
            match action["type"].as_str() {
                Some("spawn_agent") => self.spawn(&action),
                Some("exec") => {
                    self.commands += &action["commands"].to_string();
                    self.hookgate(&["report"]).assert_allowed();
                }
                Some("checkpoint") => {
                    self.check_wait(action["present_to_user"].as_str().unwrap());
                    self.user_answers();
                }
                Some("done") if !action["summary"].to_string().contains("not delivered") => {
                    return self.check_end(action["summary"].as_str().unwrap());
                }
                // It failed or was killed, so it is run again.
                _ => {}
            }
            self.user_may_work(15);
        }
        self.require(false, "5: the run ends");
    }

    fn start(&mut self) {
        let request = match self.rng.u8(..5) {
            0 => format!("Fix the login with ghp_{PRIVATE}"),
            1 => format!("Export from postgres://app:{PRIVATE}@db/shop"),
            2 => format!("Use API_KEY={PRIVATE} for the export"),
            3 => "Добавить выгрузку счетов в формате CSV для отдела бухгалтерии и архива".to_owned(),
            _ => "Add an export of all the invoices that a customer has ever been sent".to_owned(),
        };
        let effort = ["S", "M"][self.rng.usize(..2)];
        let started = self
            .hookgate(&["start", "--json", "--auto", "--effort", effort, &request])
            .assert_allowed()
            .json();
        self.workspace = started["workspace"].as_str().unwrap().to_owned();
        self.branch = started["branch"].as_str().unwrap().to_owned();
        self.check_start(&started);
    }

    fn spawn(&mut self, action: &Value) {
        let phase = action["phase"].as_str().unwrap();
        self.user_may_work(10);
        for agent in action["parallel_tasks"].as_array().map_or(std::slice::from_ref(action), Vec::as_slice) {
            self.agent_works(phase, agent["output_file"].as_str().unwrap());
        }
        self.user_may_work(10);
        self.hookgate(&["report"]).assert_allowed();
        if ["final-verification", "final-summary"].contains(&phase)
            && !self.is_gate_broken()
            && self.has_gate
            && self.chance(15)
        {
            self.user_breaks_the_gate();
        }
    }

    /// Null if it fails. Its children inherit descriptor 9, so this also waits for any git that it leaves.
    fn next(&mut self) -> Value {
        let (is_locked, kill_after) = (self.chance(3), self.chance(6).then(|| self.rng.u64(..120)));
        let lock = self.project.path(".git/index.lock");
        if is_locked {
            self.project.write(&lock, "");
        }
        let script = r#"echo $$ > ../next.pid; exec "$0" next --json 9>&1"#;
        let mut next = self.project.program("sh");
        next.args(["-c", script, &Self::binary()]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = next.spawn().unwrap();
        if let Some(milliseconds) = kill_after {
            std::thread::sleep(Duration::from_millis(milliseconds));
            child.kill().unwrap();
        }
        let reply = Reply::from(child.wait_with_output().unwrap());
        self.project.write("../next.pid", "");
        self.was_killed |= reply.status == -1;

        let action: Value =
            serde_json::from_str(&reply.stdout).ok().filter(|_| reply.status == 0).unwrap_or_default();
        self.story
            .push(format!("next: {} {} {} {}", reply.status, action["type"], action["phase"], reply.stderr));
        if is_locked {
            self.require(std::fs::remove_file(lock).is_ok(), "4: another program's lock is left alone");
            self.story.push("the index was locked".to_owned());
        }
        self.check_claims(&reply.stderr);
        action
    }
}
