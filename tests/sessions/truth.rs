//! The repository, and what has really happened in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Project, let_clock_tick};

const FILES: [&str; 5] = ["src/a", "src/b", "src/c", "src/deep/d", "src/deep/two words"];
/// It fails on the word `bad`. Of a tree that passes, it notes each file's content and each absence.
const CHECK: &str = r#"! grep -rq bad src || exit 1
for file in src/a src/b src/c src/deep/d 'src/deep/two words'; do
    echo "$PWD/$file=$(cat "$file" 2>/dev/null)"
done >> "$HOME/passed""#;
const CONFIG: &str = r#"[gate]
green = "sh check.sh"
[[gate.fix]]
run = 'for file in {files}; do echo "$PWD/$file"; done >> "$HOME/fixed"'
"#;

pub struct Truth<'a> {
    pub project: &'a Project,
    pub rng: fastrand::Rng,
    pub trees: Vec<PathBuf>,
    /// The latest change to each file.
    changes: BTreeMap<PathBuf, Change>,
    /// For each session: whether a command of its is running in the background, and so may have made any change.
    pub in_background: [bool; 2],
    /// For each session: whether it may have changed something in its present turn.
    pub may_be_held: [bool; 2],
    pub story: Vec<String>,
    edits: usize,
}

struct Change {
    /// `None` for a person.
    session: Option<usize>,
    /// Empty for a removal.
    content: String,
    /// Whether there was no such file when its author first changed it.
    is_new: bool,
    /// How much the gate had noted before it.
    passes_before: usize,
    is_told: bool,
    /// The sessions that had a command running meanwhile.
    beside: [bool; 2],
}

/// A change that is about to be made.
pub struct Edit {
    pub path: PathBuf,
    /// `None` removes the file.
    pub content: Option<String>,
}

impl<'a> Truth<'a> {
    pub fn new(project: &'a Project, seed: u64) -> Self {
        FILES.iter().for_each(|file| project.write(file, "good"));
        project.write("src/deep/kept", "");
        project.write("check.sh", CHECK);
        project.write(".gitignore", ".trees\n");
        project.write(".claude/hookgate.toml", CONFIG);
        project.sh("git add -A; git commit -qm Gate; git worktree add -q .trees/inner; git worktree add -q ../tmp/outer");
        Self {
            project,
            rng: fastrand::Rng::with_seed(seed),
            trees: vec![project.dir.clone(), project.path(".trees/inner"), project.root.join("tmp/outer")],
            changes: BTreeMap::new(),
            in_background: [false; 2],
            may_be_held: [false; 2],
            story: vec![format!("seed {seed}")],
            edits: 0,
        }
    }

    pub fn any_tree(&mut self) -> PathBuf {
        let index = if self.rng.bool() { 0 } else { self.rng.usize(..self.trees.len()) };
        self.trees[index].clone()
    }

    /// Every content is new, and a spoilt file is soon mended, so that trees are green about as often as not.
    pub fn any_edit(&mut self, tree: &Path, may_remove: bool) -> Edit {
        let paths = FILES.map(|file| tree.join(file));
        let spoilt = paths.iter().find(|path| is_spoilt(path)).filter(|_| self.rng.bool());
        let path = spoilt.unwrap_or(&paths[self.rng.usize(..paths.len())]).clone();
        self.edits += 1;
        let word = if self.rng.u8(..4) == 0 { "bad" } else { "good" };
        let removes = may_remove && path.exists() && self.rng.u8(..6) == 0;
        Edit { path, content: (!removes).then(|| format!("{word} {}", self.edits)) }
    }

    pub fn make(&mut self, edit: &Edit, session: Option<usize>) {
        self.story.push(format!("  {session:?} makes {} {:?}", edit.path.display(), edit.content));
        let earlier = self.changes.get(&edit.path).filter(|earlier| earlier.session == session);
        let is_new = !edit.path.exists() || earlier.is_some_and(|earlier| earlier.is_new);
        match &edit.content {
            // As an editor saves it.
            Some(content) if self.rng.bool() => {
                let draft = edit.path.with_extension("draft");
                fs::write(&draft, content).and_then(|()| fs::rename(&draft, &edit.path)).unwrap();
            }
            Some(content) => fs::write(&edit.path, content).unwrap(),
            None => fs::remove_file(&edit.path).unwrap(),
        }
        for (number, may_be_held) in self.may_be_held.iter_mut().enumerate() {
            *may_be_held |= session == Some(number) || self.in_background[number];
        }
        let change = Change {
            session,
            content: edit.content.clone().unwrap_or_default(),
            is_new,
            passes_before: self.noted("passed").len(),
            is_told: false,
            beside: self.in_background,
        };
        self.changes.insert(edit.path.clone(), change);
    }

    pub fn person_edits(&mut self) {
        let tree = self.any_tree();
        let edit = self.any_edit(&tree, true);
        let_clock_tick();
        self.make(&edit, None);
        let_clock_tick();
    }

    /// The session's files that no gate has passed as they are, and that the user has not been told of.
    pub fn unproved(&self, session: usize) -> Vec<PathBuf> {
        let passed = self.noted("passed");
        let is_unproved = |(path, change): &(&PathBuf, &Change)| {
            let line = format!("{}={}", path.display(), change.content);
            let is_undone = change.is_new && change.content.is_empty();
            change.session == Some(session)
                && !is_undone
                && !change.is_told
                && !passed[change.passes_before..].lines().any(|other| other == line)
        };
        self.changes.iter().filter(is_unproved).map(|(path, _)| path.clone()).collect()
    }

    pub fn tell(&mut self, session: usize) {
        let own = self.changes.values_mut().filter(|change| change.session == Some(session));
        own.for_each(|change| change.is_told = true);
    }

    /// The files that were given to the fix since the last look, and that somebody else changed last.
    pub fn fixed_for_others(&self, session: usize) -> Vec<String> {
        let fixed = self.noted("fixed");
        fs::remove_file(self.project.home.join("fixed")).ok();
        let is_own = |change: &Change| change.session == Some(session) || change.beside[session];
        fixed
            .lines()
            .filter(|path| !self.changes.get(Path::new(path)).is_some_and(is_own))
            .map(str::to_owned)
            .collect()
    }

    /// Whether the fix has been given this file since the last look.
    pub fn was_fixed(&self, path: &Path) -> bool {
        self.noted("fixed").lines().any(|line| Path::new(line) == path)
    }

    fn noted(&self, name: &str) -> String {
        fs::read_to_string(self.project.home.join(name)).unwrap_or_default()
    }
}

fn is_spoilt(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|content| content.contains("bad"))
}
