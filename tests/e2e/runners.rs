//! Red, green and zero tests with real test runners.

use serde_json::json;

use crate::support::{Project, Reply, event};

/// A small project, whose tests want 42 and print a great deal both before and after they check.
struct Runner {
    command: String,
    manifest: (&'static str, &'static str),
    /// `ANSWER` stands for the number that the code gives.
    code: (&'static str, &'static str),
    tests: (&'static str, String),
    /// What shows that 41 is not 42.
    assertion: [&'static str; 2],
}

impl Runner {
    fn prove(&self) {
        let project = Project::new();
        let answer = |number| project.write(self.code.0, self.code.1.replace("ANSWER", number));
        project.write(".gitignore", "target\nCargo.lock\n");
        project.write(self.manifest.0, self.manifest.1);
        answer("41");
        project.hookgate(&["init", "--green", &self.command]).assert_status(0);
        project.hookgate(&["gate"]).assert_blocked("not green");
        project.write("tests/__init__.py", "");
        project.hookgate(&["gate", "red"]).assert_blocked("zero tests");

        project.write(self.tests.0, &self.tests.1);
        project.hookgate(&["gate", "red"]).assert_status(0);
        let failure = stop_after_edit(&project, self.code.0);
        for part in self.assertion {
            failure.assert_blocked(part);
        }
        assert!(failure.stderr.len() < 8000 && !failure.stderr.contains('\x1b'), "{failure:#?}");
        assert!(project.read(failure.stderr.split("Full log: ").nth(1).unwrap().trim()).len() > 50_000);

        answer("42");
        stop_after_edit(&project, self.code.0).assert_silent();
        project.hookgate(&["gate", "red"]).assert_blocked("must fail first");
    }
}

fn stop_after_edit(project: &Project, file: &str) -> Reply {
    project.hook("pre-tool", crate::support::write(project.path(file))).assert_allowed();
    project.hook("stop", event("Stop", json!({})))
}

/// rustup's proxies need the real home folder, so the toolchain is called directly.
fn cargo_command(args: &str) -> String {
    let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    format!("PATH='{toolchain}':$PATH cargo {args}")
}

#[test]
fn a_runner_that_is_not_there_is_not_red() {
    let project = Project::new();
    project.write("package.json", "{}");
    project.write("tests/new.txt", "");
    let npm = "npm --no-update-notifier test";
    for command in ["python3 -S -m pytest", npm, &cargo_command("test"), &cargo_command("no-such-runner")] {
        project.hookgate(&["init", "--green", command]).assert_status(0);
        project.hookgate(&["gate", "red"]).assert_blocked("gate error");
    }
}

#[test]
fn cargo() {
    let tests = r#"
fn chatter() { (0..3000).for_each(|line| println!("step {line} of the work")) }
#[test] fn a_answer() { chatter(); assert_eq!(demo::answer(), 42); }
#[test] fn b_other() { chatter(); assert!(demo::answer() % 2 == 0, "{}", "odd\n".repeat(3000)); }
"#;
    Runner {
        command: cargo_command("test --offline --color=always -- --test-threads=1"),
        manifest: ("Cargo.toml", "[package]\nname = 'demo'\nedition = '2021'\n"),
        code: ("src/lib.rs", "pub fn answer() -> u32 { ANSWER }\n"),
        tests: ("tests/answer.rs", tests.to_owned()),
        assertion: ["left: 41", "right: 42"],
    }
    .prove();
}

#[test]
fn pytest() {
    let chatter = "    print('a step of the work\\n' * 20)\n".repeat(300);
    Runner {
        command: "PYTHONDONTWRITEBYTECODE=1 pytest --color=yes".to_owned(),
        manifest: ("pytest.ini", "[pytest]\npythonpath = .\n"),
        code: ("demo.py", "answer = ANSWER\n"),
        tests: (
            "tests/test_demo.py",
            format!("import demo\ndef test_it():\n{chatter}    assert demo.answer == 42\n"),
        ),
        assertion: ["assert demo.answer == 42", "E       assert 41 == 42"],
    }
    .prove();
}

#[test]
fn node() {
    let tests = "
const [test, assert] = [require('node:test'), require('node:assert')];
const many = () => { for (let n = 0; n < 500; n++) test(`case ${n}`, () => console.log('a step '.repeat(9))) };
many();
test('answer', () => assert.strictEqual(require('../demo.js'), 42));
many();
";
    Runner {
        command: "node --test".to_owned(),
        manifest: ("package.json", "{}"),
        code: ("demo.js", "module.exports = ANSWER;\n"),
        tests: ("tests/demo.test.js", tests.to_owned()),
        assertion: ["41 !== 42", "demo.test.js:5"],
    }
    .prove();
}
