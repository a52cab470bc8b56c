//! A gate in parts: `ignore`, `[[gate.check]]` and `[[gate.fix]]`.

use crate::support::{Project, Session, let_clock_tick};

const CHECK: &str = r#"basename "$PWD" >> "$HOME/runs"; ! grep -rq bad src"#;
const PACKAGES: &str = r#"[gate]
ignore = ["*.md"]
[[gate.check]]
run = "sh ../check.sh"
dir = "packages/py"
[[gate.check]]
run = "sh ../check.sh"
dir = "./packages/js/"
paths = ["packages/js/**", "/shared"]
"#;
const FIX: &str = r#"[gate]
green = "! grep -r untidy src"
[[gate.fix]]
run = 'sed -i s/untidy/tidy/ "{files}"'
paths = "*.py"
"#;

fn project(config: &str) -> Project {
    let project = Project::new();
    project.write(".claude/hookgate.toml", config);
    project.write("packages/check.sh", CHECK);
    ["packages/py/src/a", "packages/js/src/a", "src/a", "../home/runs"]
        .iter()
        .for_each(|file| project.write(file, ""));
    project
}

/// The folders in which the check has run since the last look.
fn runs(project: &Project) -> String {
    project.sh(r#"echo $(cat "$HOME/runs"); : > "$HOME/runs""#)
}

#[test]
fn a_check_runs_in_its_folder_when_its_paths_have_changed() {
    let project = project(PACKAGES);
    let session = Session::new(&project, "s1");
    for (file, due) in
        [("packages/py/x", "py"), ("shared/x", "js"), ("packages/py2/x", ""), ("packages/py/x.md", "")]
    {
        session.write(file, "new");
        assert_eq!(session.stop().assert_allowed().stdout.is_empty(), due.is_empty(), "{file}");
        assert_eq!(runs(&project), due, "{file}");
    }
    session.write("packages/py/src/a", "better");
    session.write("packages/js/src/a", "bad");
    session.stop().assert_blocked("packages/js");
    session.write("packages/js/src/a", "mended");
    session.stop().assert_warned("gate: green");
    assert_eq!(runs(&project), "py js js");
}

#[test]
fn init_in_a_package_sets_that_packages_check_and_no_other() {
    let project = project("\u{feff}# Mine\r\n");
    for (folder, command) in [
        ("packages/py", "old"),
        ("packages/js", "js"),
        ("packages/py", "py"),
        (".", "all"),
        ("packages/js", "js"),
    ] {
        let mut init = project.command(&["init", "--green", command]);
        Project::feed(init.current_dir(project.path(folder)).env_remove("CLAUDE_PROJECT_DIR"), "")
            .assert_status(0);
    }
    let check = |name| format!("\r\n[[gate.check]]\r\nrun = \"{name}\"\r\ndir = \"packages/{name}\"\r\n");
    let expected =
        format!("\u{feff}# Mine\r\n{}{}\r\n[gate]\r\ngreen = \"all\"\r\n", check("py"), check("js"));
    assert_eq!(project.read(".claude/hookgate.toml"), expected);
}

#[test]
fn a_table_that_cannot_be_used_is_reported_with_its_line_and_costs_only_itself() {
    for (table, needle) in [
        ("[[gate.check]]\ndir = 'src'", ":3: this `check` has no command"),
        ("[[gate.check]]\nrun = 'false'\ndir = '../up'", ":5: `dir` must be a folder in the project"),
        (
            "[[gate.fix]]\nrun = \"sh -c 'tidy {files}'\"",
            ":4: `run` must be a command in which {files} stands outside",
        ),
        ("before = ['merge']", ":3: `before` must be \"push\" or \"commit\""),
    ] {
        project(&format!("[gate]\ngreen = 'true'\n{table}"))
            .hookgate(&["gate"])
            .assert_status(0)
            .assert_stderr(needle);
    }
}

#[test]
fn a_fix_takes_the_agents_files_by_any_route_and_their_names_stay_text() {
    let project = project(FIX);
    let session = Session::new(&project, "s1");
    let names = ["src/two words.py", "src/$(touch ran).py", "src/it's\n.py", "-n.py"];
    names.iter().for_each(|name| session.write(name, "untidy"));
    session.opaque(|| project.write("src/made.py", "untidy"));
    session.write("notes.txt", "untidy");
    session.stop().assert_warned("gate: green");
    assert!(names.iter().chain(&["src/made.py"]).all(|name| project.read(name) == "tidy"));
    assert!(project.read("notes.txt") == "untidy" && !project.path("ran").exists());
    session.prompt().assert_silent();
    session.stop().assert_silent();
}

#[test]
fn a_fix_leaves_alone_what_a_person_has_touched_since() {
    let project = project(FIX);
    let session = Session::new(&project, "s1");
    session.write("lib/shared.py", "untidy");
    let_clock_tick();
    ["lib/shared.py", "lib/mine.py"].iter().for_each(|file| project.write(file, "untidy, and mine"));
    session.stop().assert_warned("gate: green");
    assert_eq!(project.sh("grep -l untidy lib/*"), "lib/mine.py\nlib/shared.py");
}

#[test]
fn a_file_that_the_fix_has_rewritten_is_still_owed() {
    let project = project(&FIX.replace("! grep -r untidy src", "false"));
    let session = Session::new(&project, "s1");
    session.opaque(|| project.write("src/made.py", "untidy"));
    assert_eq!([(); 3].map(|()| session.stop().status), [2, 2, 0]);
}

#[test]
fn a_fix_that_fails_is_reported_and_holds_nobody() {
    let project = project(&FIX.replace("sed -i", "no-such-formatter"));
    let session = Session::new(&project, "s1");
    session.write("src/a.py", "tidy");
    session.stop().assert_warned("the fix `no-such-formatter").assert_warned("gate: green");
}

#[test]
fn a_fix_leaves_alone_what_git_has_checked_out() {
    let project = project(FIX);
    project.sh("git add -A; git commit -qm Gate; git switch -qc theirs");
    project.sh("echo untidy > theirs.py; git add -A; git commit -qm Theirs; git switch -q -");
    let session = Session::new(&project, "s1");
    session.bash("git merge -q theirs");
    session.stop().assert_warned("gate: green");
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn a_check_that_matches_no_file_is_reported_and_holds_nobody() {
    let project = project(PACKAGES);
    let session = Session::new(&project, "s1");
    session.bash("rm -r packages/py");
    session.stop().assert_warned("a check never runs");
}
