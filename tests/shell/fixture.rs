//! The labelled commands, and the project in which they were executed.

use serde::Deserialize;

use crate::support::Project;

const CASES: [&str; 2] =
    [include_str!("../../testdata/commands.jsonl"), include_str!("../../testdata/commands-more.jsonl")];

/// The two uncommitted files are the same on every branch, and `feature/demo` and `main` have diverged.
const SCRIPT: &str = r#"
put() { mkdir -p "$(dirname "$1")"; printf '%b' "$2" > "$1"; }
save() { git add -A; git commit -qm "$1"; }
fork() { git checkout -qb "$1" "$2"; put "$3" "$1\n"; save "Work on $1"; }
W=.specs/20270102-demo
cd ..
git init -q --bare -b main origin.git
git init -q -b main other
(cd other; put README.md '# Other\n'; save Start; git branch master
 git checkout -qb topic; put README.md '# Other, edited\n')
git init -q -b main project
cd project
put .gitignore 'target/\nnode_modules/\n__pycache__/\n*.log\n'
put README.md '# Demo\n\nRun git checkout main, then git commit.\nTODO: usage\n'
put package.json '{"name": "demo", "version": "1.0.0", "size": 7}\n'
put src/app.py 'def main():\n    return "foo"  # TODO\n'
put src/lib.rs 'pub fn foo() -> u32 {\n    1\n}\n'
put src/main.rs 'fn main() {}\n'
put src/staged.txt 'one\n'
put src/unstaged.txt 'one\n'
put tests/test_app.py 'def test_foo():\n    assert 2 > 1\n'
put docs/guide.md '# Guide\n\nfoo\n'
put 'docs/release notes.md' 'foo\n'
put docs/data.csv 'pear,12\napple,3\nfig,40\n'
put $W-old/notes.md 'foo\n'
put scripts/release.sh '#!/bin/sh\ngit commit -q --allow-empty -m Release\n'
put scripts/sync.sh '#!/bin/sh\ngit checkout -q main\n'
put scripts/check.sh '#!/bin/sh\ngit status --short\n'
put scripts/gen.py 'open("src/generated.py", "w").write("X = 1")\n'
put Makefile 'check:\n\t@echo ok\nbuild:\n\tmkdir -p target && touch target/app\n'
printf 'gen:\n\tpython3 scripts/gen.py\nrelease:\n\tscripts/release.sh\n' >> Makefile
chmod +x scripts/*.sh
save 'Initial commit'
git tag v1.0.0
git branch master
fork develop main docs/develop.md
fork fix/maintenance main docs/maintenance.md
fork feature/main-menu main src/menu.py
fork feature/demo main src/demo.py
git checkout -q main
put docs/guide.md '# Guide\n\nfoo, revised\n'; save 'Revise the guide'
git remote add origin "$(dirname "$PWD")/origin.git"
git push -qu origin main master develop feature/demo
git remote set-head origin main
git checkout -q feature/demo
git config alias.co checkout
git config alias.ci commit
git config alias.st 'status --short'
git config alias.save '!git add -u && git commit -m checkpoint'
git config alias.home '!git checkout main'
git config pull.rebase false
put tests/test_app.py 'def test_bar():\n    pass\n'; git stash -q
put src/app.py 'def main():\n    return "bar"\n'; git diff > ../tmp/fix.patch
git checkout -q -- src/app.py
git format-patch -1 --stdout develop > ../tmp/mail.patch
git archive -o ../tmp/docs.tar develop docs
put ../tmp/input.txt 'replacement\n'
put ../tmp/message.txt 'Describe the change\n'
put src/staged.txt 'two\n'; git add src/staged.txt
put src/unstaged.txt 'two\n'
put scratch.txt 'untracked\n'
put target/debug/out.txt 'built\n'
put node_modules/pkg/index.js '// foo\n'
put src/__pycache__/app.pyc 'cache\n'
put debug.log 'ERROR foo\n'
put $W/request.md '# Request\n\nfoo\n'
put $W/analysis.md '# Analysis\n\nfoo\n'
ln -s ../../src $W/src-link
"#;

#[derive(Deserialize)]
pub struct Case {
    pub command: String,
    pub tier: String,
    pub writes: bool,
    pub commits: bool,
    pub switches: bool,
    pub index_or_refs: bool,
    pub exit: i32,
}

pub fn cases() -> impl Iterator<Item = Case> {
    CASES.iter().flat_map(|file| file.lines()).map(|line| serde_json::from_str(line).unwrap())
}

pub fn project() -> Project {
    let project = Project::without_git();
    project.sh(SCRIPT);
    // The labels do not record whether work was discarded.
    project.write(project.home.join(".config/hookgate/config.toml"), "[rules]\nshared-tree = 'off'\n");
    project
}

pub fn fill_in(command: &str, project: &Project) -> String {
    let tmp = project.root.join("tmp");
    command.replace("{project}", project.dir.to_str().unwrap()).replace("{tmp}", tmp.to_str().unwrap())
}
