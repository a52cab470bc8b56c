//! Formatters, linters and other programs whose writes follow from their options alone.

use super::call::ProgramCall;
use crate::shell::options::{Names, Options, names};
use crate::shell::text::ANYTHING;

/// The model of a tool, as a row of the table. The lists hold names of options.
#[derive(Default)]
pub struct ToolModel {
    /// The options that take a value.
    valued: Vec<&'static str>,
    /// The options that take a value only when it is attached.
    attached: Vec<&'static str>,
    /// The options whose value is a file that is written.
    output: Vec<&'static str>,
    edits: Edits,
    /// The options with which the operands are only read.
    check: Vec<&'static str>,
    /// Likewise, the options that must have a certain value for that.
    check_values: Vec<(&'static str, &'static str)>,
    /// How many operands come before the files.
    skipped: usize,
    /// With no file it edits the current folder, and not standard input.
    defaults_to_folder: bool,
    /// It loads the project's own code, which may do anything.
    runs_code: bool,
    /// A run that only checks is known all the same, unless it has one of these options or subcommands.
    known_without: Option<Vec<&'static str>>,
}

/// When the operands are rewritten.
#[derive(Default)]
enum Edits {
    #[default]
    Never,
    Always,
    With(Vec<&'static str>),
    /// When the first operand is this subcommand, or with one of these options.
    UnderOrWith(Vec<&'static str>, Vec<&'static str>),
}

/// The table of tools.
pub fn lookup(name: &str) -> Option<ToolModel> {
    use Edits::{Always, UnderOrWith, With};
    Some(match name {
        "tree" => ToolModel { valued: vec!["o", "L", "I", "P"], output: vec!["o"], ..ToolModel::reader() },
        "shuf" | "iconv" | "base64" => ToolModel {
            valued: vec!["o", "output", "f", "t", "n"],
            output: vec!["o", "output"],
            ..ToolModel::reader()
        },
        "xxd" => ToolModel {
            valued: vec!["l", "s", "c", "g", "o", "n"],
            edits: Always,
            skipped: 1,
            ..ToolModel::reader()
        },
        "sponge" | "mkfifo" | "fallocate" => {
            ToolModel { valued: vec!["m", "n", "s", "l"], edits: Always, ..ToolModel::reader() }
        }
        "dos2unix" | "unix2dos" => ToolModel { check: vec!["i", "info"], ..ToolModel::formatter() },
        "rename" => ToolModel { check: vec!["n", "no-act"], skipped: 1, ..ToolModel::formatter() },
        "sd" => ToolModel {
            valued: vec!["f", "n"],
            check: vec!["p", "preview"],
            skipped: 2,
            ..ToolModel::formatter()
        },
        "yq" => ToolModel {
            valued: vec!["o", "p", "I"],
            edits: With(vec!["i", "inplace", "in-place"]),
            skipped: 1,
            ..ToolModel::reader()
        },
        "rustfmt" => ToolModel {
            valued: vec!["edition", "config", "config-path", "emit"],
            check: vec!["check", "print-config"],
            check_values: vec![("emit", "stdout"), ("emit", "json")],
            ..ToolModel::formatter()
        },
        "black" => ToolModel {
            valued: vec!["l", "line-length", "t", "target-version", "config", "exclude", "c", "code"],
            ..ToolModel::formatter()
        },
        "isort" => ToolModel {
            valued: vec!["profile", "l", "settings-path", "skip"],
            check: vec!["c", "check", "check-only", "diff", "d", "stdout"],
            ..ToolModel::formatter()
        },
        "autopep8" | "yapf" | "autoflake" | "docformatter" | "clang-format" => ToolModel {
            valued: vec!["style", "max-line-length"],
            edits: With(vec!["i", "in-place"]),
            check: vec!["dry-run"],
            ..ToolModel::reader()
        },
        "pyupgrade" => ToolModel::formatter(),
        "sort-package-json" => {
            ToolModel { edits: Always, check: vec!["c", "check"], runs_code: false, ..ToolModel::linter() }
        }
        "ast-grep" => {
            ToolModel { edits: With(vec!["U", "update-all"]), runs_code: false, ..ToolModel::whole_project() }
        }
        "jest" | "vitest" | "playwright" => ToolModel {
            valued: vec!["t", "g", "c"],
            edits: With(vec!["u", "update", "updateSnapshot", "update-snapshots"]),
            ..ToolModel::whole_project()
        },
        "pytest" => ToolModel {
            valued: vec!["junitxml", "junit-xml"],
            output: vec!["junitxml", "junit-xml"],
            edits: With(vec!["snapshot-update"]),
            ..ToolModel::whole_project()
        },
        "ncu" | "npm-check-updates" => {
            ToolModel { edits: With(vec!["u", "upgrade"]), ..ToolModel::whole_project() }
        }
        "mypy" | "pyright" | "flake8" | "pylint" | "pyflakes" | "pycodestyle" | "yamllint" | "hadolint"
        | "actionlint" | "staticcheck" => ToolModel {
            valued: vec!["junit-xml", "output-file", "output"],
            output: vec!["junit-xml", "output-file", "output"],
            ..ToolModel::checker("install-types createstub html-report txt-report xml-report cache-dir")
        },
        "pre-commit" => {
            ToolModel { edits: UnderOrWith(vec!["autoupdate"], vec![]), ..ToolModel::whole_project() }
        }
        "pip-compile" => ToolModel {
            edits: Always,
            check: vec!["n", "dry-run"],
            check_values: vec![("o", "-"), ("output-file", "-")],
            valued: vec!["o", "output-file"],
            ..ToolModel::whole_project()
        },
        "gofmt" | "goimports" | "gofumpt" | "shfmt" => {
            ToolModel { valued: vec!["r", "i"], edits: With(vec!["w", "write"]), ..ToolModel::reader() }
        }
        "prettier" => ToolModel {
            valued: vec![
                "config",
                "ignore-path",
                "parser",
                "plugin",
                "log-level",
                "tab-width",
                "print-width",
            ],
            edits: With(vec!["w", "write"]),
            ..ToolModel::reader()
        },
        "codespell" | "typos" => {
            ToolModel { edits: With(vec!["w", "write-changes"]), runs_code: false, ..ToolModel::linter() }
        }
        "eslint" | "stylelint" | "oxlint" | "standard" | "markdownlint" | "markdownlint-cli2" => ToolModel {
            valued: vec![
                "c",
                "config",
                "ext",
                "f",
                "format",
                "o",
                "output-file",
                "rule",
                "max-warnings",
                "ignore-pattern",
            ],
            output: vec!["o", "output-file"],
            edits: With(vec!["fix"]),
            ..ToolModel::checker("cache init suppress-all suppress-rule prune-suppressions fix-suggestions")
        },
        "rubocop" => ToolModel {
            valued: vec!["c", "config", "only", "except", "f"],
            edits: With(vec!["a", "A", "x", "autocorrect", "autocorrect-all"]),
            ..ToolModel::checker(
                "auto-gen-config regenerate-todo init o out r require auto-correct fix-layout",
            )
        },
        "biome" | "golangci-lint" => ToolModel {
            valued: vec!["config-path", "c", "config"],
            edits: UnderOrWith(vec!["fmt"], vec!["write", "fix", "apply", "apply-unsafe"]),
            check: vec!["d", "diff"],
            skipped: 1,
            ..ToolModel::checker("init migrate custom")
        },
        "ruff" => ToolModel {
            valued: vec![
                "config",
                "select",
                "ignore",
                "extend-select",
                "exclude",
                "line-length",
                "target-version",
                "output-format",
                "o",
                "output-file",
            ],
            output: vec!["o", "output-file"],
            edits: UnderOrWith(vec!["format"], vec!["fix", "fix-only", "add-noqa"]),
            check: vec!["check", "diff", "no-fix"],
            skipped: 1,
            runs_code: false,
            ..ToolModel::linter()
        },
        "deno" | "dprint" | "taplo" | "zig" | "hatch" => ToolModel {
            edits: UnderOrWith(vec!["fmt", "format"], vec!["fix"]),
            check: vec!["check", "c", "diff"],
            skipped: 1,
            ..ToolModel::linter()
        },
        "gcc" | "g++" | "cc" | "c++" | "clang" | "clang++" | "rustc" | "pandoc" => ToolModel {
            valued: vec!["o", "output"],
            attached: vec!["I", "L", "l", "D", "W", "f", "s", "m"],
            output: vec!["o", "output"],
            runs_code: true,
            ..ToolModel::reader()
        },
        _ => return None,
    })
}

impl ToolModel {
    /// A tool that edits nothing.
    fn reader() -> Self {
        Self::default()
    }

    /// A tool that rewrites the files it is given, unless it is asked to check them.
    fn formatter() -> Self {
        Self { edits: Edits::Always, check: vec!["check", "diff"], ..Self::reader() }
    }

    /// A tool that works on the current folder by default, and loads the project's plug-ins.
    fn linter() -> Self {
        Self { defaults_to_folder: true, runs_code: true, ..Self::reader() }
    }

    /// A linter that changes nothing when it only checks, unless it is given one of the names in `exceptions`.
    fn checker(exceptions: &'static str) -> Self {
        Self { known_without: Some(names(exceptions)), ..Self::linter() }
    }

    /// A linter whose operands do not tell which files it edits.
    fn whole_project() -> Self {
        Self { skipped: usize::MAX, ..Self::linter() }
    }

    /// Notes what the tool does with the arguments of `call`.
    pub fn apply(&self, call: &mut ProgramCall) {
        let options = call.adopt(Options::with_attached(call.args, &self.valued, &self.attached));
        call.print(ANYTHING);
        options.values(&self.output).iter().for_each(|name| call.output(name));
        call.only_reads = !self.is_asked_to_edit(&options) || self.only_checks(&options);
        if !call.only_reads {
            let files = if self.defaults_to_folder {
                options.paths_after(self.skipped)
            } else {
                options.after(self.skipped)
            };
            files.iter().filter(|&&name| name != "-").for_each(|name| call.change_matching(name));
        }
        if self.runs_code && !(call.only_reads && self.is_known_check(&options)) {
            call.may_do_anything();
        }
    }

    fn is_known_check(&self, options: &Options) -> bool {
        self.known_without.as_ref().is_some_and(|exceptions| {
            !options.has(exceptions) && !options.first().is_some_and(|first| exceptions.includes(first))
        })
    }

    fn is_asked_to_edit(&self, options: &Options) -> bool {
        match &self.edits {
            Edits::Never => false,
            Edits::Always => true,
            Edits::With(flags) => options.has(flags),
            Edits::UnderOrWith(subcommands, flags) => {
                options.has(flags) || options.first().is_some_and(|first| subcommands.includes(first))
            }
        }
    }

    fn only_checks(&self, options: &Options) -> bool {
        options.has(&self.check)
            || options.has(["help"])
            || self.check_values.iter().any(|&(name, value)| options.value([name]) == Some(value))
    }
}
