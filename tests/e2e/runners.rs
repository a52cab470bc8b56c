//! Red, green and the baseline with real test runners.

use std::io::Write;

use serde_json::json;

use crate::support::{Project, Reply, event, post, source_path, write};

/// These need micromamba, or to be on the PATH. `make e2e` can install the others on any machine.
const OPTIONAL: [&str; 3] = ["go", "deno", "cargo-nextest"];

/// How to write a small suite for one runner.
#[derive(Clone)]
struct Runner {
    program: &'static str,
    command: String,
    support: Vec<(&'static str, &'static str)>,
    file: &'static str,
    head: String,
    /// A test called `NAME`, which passes if there is a file of that name in `ready/`.
    test: String,
    /// A line that uses code which has not been written.
    wants_new_code: &'static str,
}

impl Runner {
    fn prove(&self) {
        if !is_installed(self.program) && OPTIONAL.contains(&self.program) {
            return;
        }
        let project = self.project();
        project.hookgate(&["gate"]).assert_blocked("not green");
        self.excuses_only_an_old_failure(&project);
        self.is_red_only_for_a_new_test(&project);

        let failure = stop_after_edit(&project, "notes.txt");
        failure.assert_blocked("fresh").assert_stderr("fresh is not ready");
        let file_name = self.file.rsplit('/').next().unwrap();
        failure.assert_stderr(&format!("{file_name}:"));
        let is_noisy = failure.stderr.contains("ancient") || failure.stderr.contains('\x1b');
        assert!(failure.stderr.lines().count() <= 40 && !is_noisy, "{failure:#?}");

        project.write("ready/fresh", "");
        project.hookgate(&["gate"]).assert_status(0).assert_stdout("2 tests passed, 1 known failure");
        self.write_tests(&project, &["steady", "fresh"], "");
        project.hookgate(&["gate"]).assert_status(0).assert_stderr("ancient");
    }

    fn project(&self) -> Project {
        let project = Project::new();
        project.write(".gitignore", "target\nCargo.lock\nnode_modules\n");
        project.write(".claude/hookgate.toml", format!("[gate]\ngreen = {}", json!(self.command)));
        project.write("ready/steady", "");
        for (name, text) in &self.support {
            project.write(name, text);
        }
        project
    }

    fn excuses_only_an_old_failure(&self, project: &Project) {
        self.write_tests(project, &["ancient", "steady"], "");
        project.hookgate(&["baseline"]).assert_status(0).assert_stdout("Recorded 1 failing test");
        assert!(!project.read(".claude/hookgate-baseline.json").contains(project.root.to_str().unwrap()));
        project.hookgate(&["gate"]).assert_status(0).assert_stdout("1 test passed, 1 known failure");
        project.sh("git add -A; git commit -qm Tests");
    }

    fn is_red_only_for_a_new_test(&self, project: &Project) {
        let red_with = |tests: &[&str], tail| {
            self.write_tests(project, tests, tail);
            project.hookgate(&["gate", "red"])
        };
        red_with(&["steady", "ancient"], "").assert_blocked("in no test that this phase added or changed");
        red_with(&["ancient", "steady", "fresh"], "} ) not code (\n").assert_blocked("not red");
        red_with(&["ancient", "steady", "fresh"], self.wants_new_code).assert_status(0);
        red_with(&["ancient", "steady", "fresh"], "").assert_status(0).assert_stdout("fresh");
    }

    fn write_tests(&self, project: &Project, names: &[&str], tail: &str) {
        let tests: String = names.iter().map(|name| self.test.replace("NAME", name)).collect();
        project.write(self.file, format!("{}\n{tests}{tail}", self.head));
    }
}

fn is_installed(program: &str) -> bool {
    let project = Project::without_git();
    std::env::split_paths(&project.search_path()).any(|folder| folder.join(program).is_file())
}

fn stop_after_edit(project: &Project, file: &str) -> Reply {
    project.hook("pre-tool", write(project.path(file))).assert_allowed();
    project.write(file, "edited");
    project.hook("hook", post("Write", json!({"file_path": project.path(file)}), json!({}))).assert_allowed();
    project.hook("stop", event("Stop", json!({})))
}

/// rustup's proxies need the real home folder, so the toolchain is called directly.
fn cargo_command(args: &str) -> String {
    let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    format!("PATH='{toolchain}':$PATH cargo {args}")
}

fn rust(program: &'static str, args: &str) -> Runner {
    let check = r#"assert!(std::path::Path::new("ready/NAME").exists(), "NAME is not ready");"#;
    Runner {
        program,
        command: cargo_command(args),
        support: vec![("Cargo.toml", "[package]\nname = 'demo'\nedition = '2021'\n"), ("src/lib.rs", "")],
        file: "tests/suite.rs",
        head: String::new(),
        test: format!("#[test]\nfn NAME() {{\n    {check}\n}}\n"),
        wants_new_code: "use demo::unwritten;\n",
    }
}

fn python(program: &'static str, command: &str) -> Runner {
    Runner {
        program,
        command: format!("PYTHONDONTWRITEBYTECODE=1 {command}"),
        support: Vec::new(),
        file: "tests/test_suite.py",
        head: "import os, unittest\n\nclass Suite(unittest.TestCase):\n    maxDiff = None\n".to_owned(),
        test: "    def test_NAME(self):\n        assert os.path.exists('ready/NAME'), 'NAME is not ready'\n"
            .to_owned(),
        wants_new_code: "import unwritten\n",
    }
}

/// `head` defines `test`, unless the runner does.
fn script(program: &'static str, command: &str, head: &str) -> Runner {
    let check = "if (!fs.existsSync('ready/NAME')) throw new Error('NAME is not ready');";
    let is_module = head.starts_with("import");
    let fs = if is_module { "import fs from 'node:fs';" } else { "const fs = require('node:fs');" };
    Runner {
        program,
        command: command.to_owned(),
        support: vec![("package.json", r#"{"scripts": {"test": "jest --colors"}}"#)],
        file: if is_module { "test/suite.test.mjs" } else { "test/suite.test.js" },
        head: format!("{fs}\n{head}\n"),
        test: format!("test('NAME', () => {{\n  {check}\n}});\n"),
        wants_new_code: if is_module {
            "import '../unwritten.js';\n"
        } else {
            "require('../unwritten.js');\n"
        },
    }
}

#[test]
fn cargo() {
    rust("cargo", "test --offline --color=always --no-fail-fast").prove();
}

#[test]
fn nextest() {
    rust("cargo-nextest", "nextest run --offline --no-fail-fast").prove();
}

#[test]
fn pytest() {
    python("pytest", "pytest --color=yes").prove();
}

#[test]
fn unittest() {
    python("python3", "python3 -m unittest discover -s tests").prove();
}

#[test]
fn go() {
    // Building Go's standard library takes a minute, so the cache outlasts the project.
    let cache = source_path("target/runners/go-cache");
    let check = "if _, err := os.Stat(\"ready/NAME\"); err != nil {\n\t\tt.Fatal(\"NAME is not ready\")\n\t}";
    Runner {
        program: "go",
        command: format!("GOCACHE='{}' GOPROXY=off CGO_ENABLED=0 go test -vet=off ./...", cache.display()),
        support: vec![("go.mod", "module demo\n\ngo 1.21\n")],
        file: "suite_test.go",
        head: "package demo\n\nimport \"os\"\nimport \"testing\"\n\nvar _, _ = os.Stat, testing.Short\n"
            .to_owned(),
        test: format!("func Test_NAME(t *testing.T) {{\n\t{check}\n}}\n"),
        wants_new_code: "var _ = Unwritten\n",
    }
    .prove();
}

#[test]
fn jest_behind_npm() {
    script("jest", "npm --no-update-notifier test", "").prove();
}

#[test]
fn vitest() {
    script("vitest", "vitest run --globals", "import 'node:os';").prove();
}

#[test]
fn mocha() {
    script("mocha", "mocha", "const test = it;").prove();
}

#[test]
fn node() {
    script("node", "node --test", "const test = require('node:test');").prove();
}

#[test]
fn bun() {
    script("bun", "DO_NOT_TRACK=1 bun test", "import { test } from 'bun:test';").prove();
}

#[test]
fn deno() {
    script("deno", "DENO_NO_UPDATE_CHECK=1 deno test -A", "import 'node:os';\nconst test = Deno.test;")
        .prove();
}

#[test]
fn only_runners_that_need_micromamba_are_skipped() {
    for program in ["pytest", "python3", "jest", "vitest", "mocha", "node", "bun"] {
        assert!(is_installed(program), "{program} is not on the PATH; `make e2e` installs it");
    }
    let missing: Vec<_> = OPTIONAL.into_iter().filter(|program| !is_installed(program)).collect();
    if !missing.is_empty() {
        // The test harness would swallow `eprintln!`.
        writeln!(std::io::stderr(), "skipped {} runners: {}", missing.len(), missing.join(", ")).unwrap();
    }
}

#[test]
fn a_runner_that_is_not_there_is_not_red() {
    let project = Project::new();
    project.write("package.json", "{}");
    project.write("Makefile", "test:\n\tno-such-runner\n");
    project.write("tests/new.txt", "");
    let npm = "npm --no-update-notifier test";
    let cargo = [cargo_command("test"), cargo_command("no-such-runner")];
    for command in ["python3 -S -m pytest", npm, "make test", "make check", &cargo[0], &cargo[1]] {
        project.hookgate(&["init", "--green", command]).assert_status(0);
        project.hookgate(&["gate", "red"]).assert_blocked("not red");
    }
}

#[test]
fn a_quiet_pytest_must_still_run_the_test_that_did_not_load() {
    let runner = python("pytest", "pytest -q");
    let project = runner.project();
    runner.write_tests(&project, &["steady"], "");
    project.hookgate(&["start", "Add a feature", "--pipeline", "tdd"]).assert_status(0);
    project.hookgate(&["next"]).assert_status(0);
    runner.write_tests(&project, &["steady", "fresh"], runner.wants_new_code);
    project.hookgate(&["gate", "red"]).assert_status(0);
    project.write("tests/unwritten.py", "");
    project.write("pytest.ini", "[pytest]\naddopts = -k steady\n");
    project.hookgate(&["gate"]).assert_blocked("what proved red: test_fresh");
    project.sh("rm pytest.ini; touch ready/fresh");
    project.hookgate(&["gate"]).assert_status(0);
}

#[test]
fn a_baseline_follows_make_and_is_refused_where_tests_may_be_left_out() {
    for (command, recipe, advice) in [
        ("make test", "@$(RUNNER)", None),
        ("make test", "$(RUNNER)\n\t@grep -q Demo README.md", Some("list the commands separately")),
        ("make test lint", "$(RUNNER)", Some("list the commands separately")),
        ("make test", "$(RUNNER) -x", Some("after a failure")),
    ] {
        let runner = python("pytest", command);
        let project = runner.project();
        project
            .write("Makefile", format!("RUNNER = pytest\ntest:\n\t{recipe}\nlint:\n\ttest -e README.md\n"));
        runner.write_tests(&project, &["ancient", "steady"], "");
        let reply = project.hookgate(&["baseline"]);
        match advice {
            Some(advice) => reply.assert_status(1).assert_stderr(advice),
            None => reply.assert_status(0),
        };
    }
}
