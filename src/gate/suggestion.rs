//! A likely test command, from the files at a project's root.

use std::path::Path;

use crate::sys::files;

/// A file at a project's root that suggests a test command.
struct Clue {
    file: &'static str,
    /// A text that the file must hold, where its name alone says too little.
    holding: Option<&'static str>,
    command: &'static str,
}

/// The clues in order of preference: the first that fits wins.
const CLUES: &[Clue] = &[
    Clue { file: "Cargo.toml", holding: None, command: "cargo test" },
    Clue { file: "go.mod", holding: None, command: "go test ./..." },
    Clue { file: "pnpm-lock.yaml", holding: None, command: "pnpm test" },
    Clue { file: "yarn.lock", holding: None, command: "yarn test" },
    Clue { file: "package.json", holding: None, command: "npm test" },
    Clue { file: "uv.lock", holding: None, command: "uv run pytest" },
    Clue { file: "pytest.ini", holding: None, command: "pytest" },
    Clue { file: "pyproject.toml", holding: None, command: "pytest" },
    Clue { file: "setup.py", holding: None, command: "pytest" },
    Clue { file: ".rspec", holding: None, command: "bundle exec rspec" },
    Clue { file: "Rakefile", holding: None, command: "bundle exec rake test" },
    Clue { file: "mix.exs", holding: None, command: "mix test" },
    Clue { file: "gradlew", holding: None, command: "./gradlew test" },
    Clue { file: "pom.xml", holding: None, command: "mvn test" },
    Clue { file: "Makefile", holding: Some("test:"), command: "make test" },
];

/// These run the script `test` of package.json.
const PACKAGE_SCRIPTS: [&str; 3] = ["pnpm test", "yarn test", "npm test"];
/// `npm init` writes a script that says this, and always fails.
const PLACEHOLDER: &str = "no test specified";

impl Clue {
    fn fits(&self, root: &Path) -> bool {
        let path = root.join(self.file);
        match self.holding {
            Some(text) => files::read_text(&path).is_ok_and(|content| content.contains(text)),
            None => path.is_file(),
        }
    }
}

/// The command that most likely runs the tests of the project at `root`.
pub fn for_project(root: &Path) -> Option<&'static str> {
    let has_no_script = !has_test_script(root);
    let is_idle = |clue: &Clue| has_no_script && PACKAGE_SCRIPTS.contains(&clue.command);
    CLUES.iter().find(|clue| clue.fits(root) && !is_idle(clue)).map(|clue| clue.command)
}

fn has_test_script(root: &Path) -> bool {
    let text = files::read_text(&root.join("package.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    manifest["scripts"]["test"]
        .as_str()
        .is_some_and(|script| !script.trim().is_empty() && !script.contains(PLACEHOLDER))
}
