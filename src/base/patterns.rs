//! Patterns for paths, as `.gitignore` spells them.

/// A list in which the last pattern that matches decides, and `!` takes a path out again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patterns(Vec<Pattern>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Pattern {
    glob: String,
    is_negated: bool,
    /// It begins at the root. Any other matches a name at any depth.
    is_anchored: bool,
    only_folders: bool,
}

impl Patterns {
    pub fn new(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(texts.into_iter().map(|text| Pattern::new(text.as_ref())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For each pattern that takes paths in, the file or folder that holds them all. An empty one is the root.
    pub fn fixed_starts(&self) -> impl Iterator<Item = &str> {
        let taking = self.0.iter().filter(|pattern| !pattern.is_negated);
        taking.map(|pattern| if pattern.is_anchored { Self::fixed_start(&pattern.glob) } else { "" })
    }

    /// The names in `glob` before the first that has a wildcard.
    pub fn fixed_start(glob: &str) -> &str {
        let Some(wildcard) = glob.find(['*', '?', '[', '{', '\\']) else { return glob };
        &glob[..glob[..wildcard].rfind('/').unwrap_or(0)]
    }

    /// `file` is relative to the root. A pattern that matches a folder matches all that is in it.
    pub fn matches(&self, file: &[u8]) -> bool {
        self.0.iter().rfind(|pattern| pattern.matches(file)).is_some_and(|pattern| !pattern.is_negated)
    }
}

impl Pattern {
    fn new(text: &str) -> Self {
        let body = text.strip_prefix('!').unwrap_or(text);
        let path = body.trim_end_matches('/');
        let is_root = matches!(path, "" | ".");
        let glob = if is_root { "**" } else { path.trim_start_matches("./").trim_start_matches('/') };
        Self {
            glob: glob.to_owned(),
            is_negated: body.len() < text.len(),
            is_anchored: path.contains('/'),
            only_folders: body.ends_with('/') && !is_root,
        }
    }

    fn matches(&self, file: &[u8]) -> bool {
        let matches = |text: &[u8]| fast_glob::glob_match(&self.glob, text);
        let mut ends = memchr::memchr_iter(b'/', file).chain((!self.only_folders).then_some(file.len()));
        if self.is_anchored {
            return ends.any(|end| matches(&file[..end]));
        }
        ends.any(|end| matches(&file[memchr::memrchr(b'/', &file[..end]).map_or(0, |slash| slash + 1)..end]))
    }
}

#[cfg(test)]
mod tests {
    use super::Patterns;

    #[test]
    fn patterns_mean_what_they_do_in_gitignore() {
        let cases: &[(&[&str], &[&str], &[&str])] = &[
            (&["*.md"], &["a.md", "docs/deep/.a.md", "a.md/inside"], &["a.mdx", "md"]),
            (&["docs"], &["docs", "docs/a", "lib/docs/a"], &["docs2/a"]),
            (&["docs/"], &["docs/a", "lib/docs/a"], &["docs"]),
            (&["/docs"], &["docs", "docs/a/b"], &["lib/docs/a"]),
            (&["./docs/"], &["docs/a"], &["lib/docs/a"]),
            (&["docs/**"], &["docs/a", "docs/a/b"], &["lib/docs/a", "docs2/a", "docs"]),
            (&["docs/*.md"], &["docs/a.md"], &["docs/a/b.md", "lib/docs/a.md"]),
            (&["a/**/b"], &["a/b", "a/x/y/b", "a/x/b/c"], &["a/xb"]),
            (&["**/gen"], &["gen/a", "x/gen"], &["xgen"]),
            (&["*.md", "!README.md"], &["a.md"], &["README.md", "x/README.md"]),
            (&["."], &["a", "a/b"], &[]),
            (&[], &[], &["a"]),
        ];
        for (texts, matching, others) in cases {
            let patterns = Patterns::new(*texts);
            for file in matching.iter().chain(*others) {
                assert_eq!(patterns.matches(file.as_bytes()), matching.contains(file), "{texts:?} on {file}");
            }
        }
    }
}
