//! The options by which a program includes and excludes files. Each program has its own rules for them.

use crate::shell::{pattern, text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FilterStyle {
    /// Patterns match a file's or a folder's own name, and the last that matches decides.
    #[default]
    Grep,
    /// Patterns are those of `.gitignore`, and the last that matches decides.
    Ripgrep,
    /// Patterns match the end of a path, and the first that matches decides.
    Rsync,
    /// Patterns match the end of a path, and `*` also matches `/`.
    Tar,
    /// Patterns match all of a file's path, and `*` also matches `/`.
    Zip,
}

/// One pattern. With a `/` at its end it is only for folders.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NameRule {
    pub glob: String,
    pub includes: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameFilter {
    pub style: FilterStyle,
    pub rules: Vec<NameRule>,
    /// Ripgrep's file types, which count where no rule matches.
    pub types: Vec<NameRule>,
    pub skips_hidden: bool,
    pub max_depth: Option<usize>,
}

impl NameRule {
    pub fn new(glob: &str, includes: bool) -> Self {
        Self { glob: glob.to_owned(), includes }
    }

    /// The value of `-g`, which excludes if it starts with `!`.
    pub fn of_ripgrep(glob: &str) -> Self {
        Self::new(glob.strip_prefix('!').unwrap_or(glob), !glob.starts_with('!'))
    }

    /// One of ripgrep's file types. Most are named after their extension.
    pub fn of_type(name: &str, includes: bool) -> Self {
        let glob = match name {
            "c" => "*.{c,h}",
            "config" => "*.{cfg,conf,config,ini}",
            "cpp" => "*.{cpp,cc,cxx,hpp,hh,hxx,h}",
            "csharp" => "*.cs",
            "docker" => "*Dockerfile*",
            "js" => "*.{js,jsx,mjs,cjs,vue}",
            "kotlin" => "*.{kt,kts}",
            "md" | "markdown" => "*.{md,markdown,mdx}",
            "py" | "python" => "*.{py,pyi}",
            "ruby" => "{*.rb,*.gemspec,Gemfile,Rakefile}",
            "rust" => "*.rs",
            "sh" => "{*.sh,*.bash,*.zsh,*.bashrc,.zshrc,.profile,.env}",
            "tf" => "*.{tf,tfvars}",
            "ts" | "typescript" => "*.{ts,tsx,mts,cts}",
            "yaml" => "*.{yaml,yml}",
            _ => &format!("*.{name}"),
        };
        Self::new(glob, includes)
    }

    fn matches(&self, style: FilterStyle, path: &str, is_folder: bool) -> bool {
        let glob = self.glob.trim_end_matches('/');
        let only_folders = glob.len() < self.glob.len();
        if (only_folders && !is_folder) || glob.len() > pattern::MAX_BYTES {
            return false;
        }
        let name = text::base_name(path);
        let relative = path.trim_start_matches("./").trim_start_matches('/');
        let mut ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]).chain([path]);
        match style {
            FilterStyle::Grep => only_folders == is_folder && pattern::matches(glob, name),
            FilterStyle::Tar => ends.any(|end| pattern::matches(glob, end)),
            FilterStyle::Zip => !is_folder && pattern::matches(glob.trim_start_matches("./"), relative),
            FilterStyle::Rsync if !glob.starts_with('/') => ends.any(|end| fast_glob::glob_match(glob, end)),
            _ if glob.contains('/') => fast_glob::glob_match(glob.trim_start_matches('/'), relative),
            _ => fast_glob::glob_match(glob, name),
        }
    }
}

impl NameFilter {
    /// Whether a walk from `start` takes the file at the path `below` it. With nothing below, `start` is the file.
    pub fn admits(&self, start: &str, below: &str) -> bool {
        let depth = below.split_terminator('/').count();
        let mut folders = below.match_indices('/').map(|(at, _)| text::joined(start, &below[..at]));
        self.max_depth.is_none_or(|most| depth <= most)
            && folders.all(|folder| self.enters(&folder))
            && self.takes(&whole_path(start, below))
    }

    /// Whether a rule includes the file, which for ripgrep counts more than its being ignored.
    pub fn asks_for(&self, start: &str, below: &str) -> bool {
        self.decision(&self.rules, &whole_path(start, below), false) == Some(true)
    }

    pub fn enters(&self, folder: &str) -> bool {
        self.decision(&self.rules, folder, true).unwrap_or(!self.hides(folder))
    }

    pub fn takes(&self, file: &str) -> bool {
        if let Some(decision) = self.decision(&self.rules, file, false) {
            return decision;
        }
        if self.takes_only_included() {
            return false;
        }
        let has_wanted_types = self.types.iter().any(|rule| rule.includes);
        self.decision(&self.types, file, false).unwrap_or(!has_wanted_types && !self.hides(file))
    }

    fn takes_only_included(&self) -> bool {
        let mut rules = self.rules.iter();
        match self.style {
            FilterStyle::Grep => {
                rules.find(|rule| !rule.glob.ends_with('/')).is_some_and(|rule| rule.includes)
            }
            FilterStyle::Ripgrep | FilterStyle::Zip => rules.any(|rule| rule.includes),
            FilterStyle::Rsync | FilterStyle::Tar => false,
        }
    }

    fn decision(&self, rules: &[NameRule], path: &str, is_folder: bool) -> Option<bool> {
        let mut matching = rules.iter().filter(|rule| rule.matches(self.style, path, is_folder));
        let decisive = if self.style == FilterStyle::Rsync { matching.next() } else { matching.next_back() };
        decisive.map(|rule| rule.includes)
    }

    fn hides(&self, path: &str) -> bool {
        self.skips_hidden && text::base_name(path).starts_with('.')
    }
}

fn whole_path(start: &str, below: &str) -> String {
    if below.is_empty() { start.to_owned() } else { text::joined(start, below) }
}
