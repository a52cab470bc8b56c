//! The user's git hooks: some reformat, some refuse, some set edits aside, and some signal hookgate.

use crate::world::{NOTES, World};

/// Only hookgate's own commits and pushes are troubled, not the simulated person's.
const PREAMBLE: &str = "#!/bin/sh\n[ -s ../next.pid ] || exit 0\n";
const HOOKS: [&str; 4] = ["pre-commit", "commit-msg", "post-commit", "pre-push"];

/// Like the pre-commit framework, it does not put the edits back when it is signalled.
fn with_edits_set_aside(work: &str) -> String {
    format!(
        "cp {NOTES} ../aside; git show HEAD:{NOTES} > {NOTES}\n(\n{work}\n); status=$?\ncp ../aside {NOTES}; exit $status"
    )
}

/// Reformats the agents' files, and then adds them or refuses the commit.
fn formatter(adds: bool) -> String {
    let then = if adds { "git add -- \"$file\"" } else { "touch ../reformatted" };
    format!(
        "git -c core.quotePath=false diff --cached --name-only --diff-filter=AM -- src | while read -r file; do
            grep -q formatted \"$file\" || {{ echo formatted >> \"$file\"; {then}; }}
        done
        ! rm ../reformatted 2>/dev/null"
    )
}

/// Does `mishap` the `nth` time that the hook runs.
fn once(nth: u8, mishap: &str) -> String {
    format!("echo >> ../calls; if [ $(wc -l < ../calls) = {nth} ]; then {mishap}; fi")
}

impl World {
    pub fn install_git_hooks(&mut self) {
        let mut bodies = HOOKS.map(|_| "true".to_owned());
        if self.chance(70) {
            let mishap = match self.rng.u8(..3) {
                0 => "echo 'not now'; exit 1",
                1 => "kill -KILL $(cat ../next.pid); sleep 0.05; echo 'still here'",
                _ => "kill -TERM $(cat ../next.pid); sleep 2",
            };
            bodies[self.rng.usize(..HOOKS.len())] = once(self.rng.u8(1..3), mishap);
        }
        self.has_formatter = self.chance(25);
        if self.has_formatter {
            bodies[0] = format!("{}\n{}", bodies[0], formatter(self.rng.bool()));
        }
        if self.chance(40) {
            bodies[0] = with_edits_set_aside(&bodies[0]);
        }
        // A hook that refuses only once cannot be told from one that refuses a style.
        if bodies[1] == "true" && self.chance(20) {
            self.wants_conventional = true;
            bodies[1] = "grep -qE '^[a-z]+: [^A-Z]' \"$1\"".to_owned();
        }
        for (name, body) in HOOKS.into_iter().zip(bodies).filter(|(_, body)| body != "true") {
            self.story.push(format!("{name}: {body}"));
            self.project.write(format!(".git/hooks/{name}"), format!("{PREAMBLE}{body}\n"));
            self.project.sh(&format!("chmod +x .git/hooks/{name}"));
        }
    }
}
