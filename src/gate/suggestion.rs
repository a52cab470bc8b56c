//! A likely test command, from the files at a project's root.

use std::path::Path;

use crate::sys::files;

/// A file, a text that it must hold, and the command. The first row that fits wins.
const CLUES: &str = "\
Cargo.toml||cargo test
go.mod||go test ./...
pnpm-lock.yaml||pnpm test
yarn.lock||yarn test
package.json|\"test\"|npm test
uv.lock||uv run pytest
pytest.ini||pytest
pyproject.toml||pytest
setup.py||pytest
.rspec||bundle exec rspec
Rakefile||bundle exec rake test
mix.exs||mix test
gradlew||./gradlew test
pom.xml||mvn test
Makefile|test:|make test";

pub fn for_project(root: &Path) -> Option<&'static str> {
    CLUES.lines().find_map(|row| {
        let (file, rest) = row.split_once('|')?;
        let (text, command) = rest.split_once('|')?;
        let path = root.join(file);
        let fits = if text.is_empty() {
            path.is_file()
        } else {
            files::read_text(&path).is_ok_and(|found| found.contains(text))
        };
        fits.then_some(command)
    })
}
