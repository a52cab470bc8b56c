//! Formatters, linters and other programs whose writes follow from their options alone.

use super::call::Call;
use crate::shell::text::{self, ANYTHING};

/// Each string lists options.
#[derive(Clone, Copy, Default)]
pub struct Tool {
    valued: &'static str,
    /// Its value is a file that is written.
    output: &'static str,
    edits: Edits,
    /// With one of these the operands are only read. `name=value` asks for that value.
    check: &'static str,
    /// How many operands come before the files.
    skipped: usize,
    /// With no file it edits the current folder, and not standard input.
    defaults_to_folder: bool,
    /// It loads the project's own code, which may do anything.
    runs_code: bool,
}

/// When the operands are rewritten.
#[derive(Clone, Copy, Default)]
enum Edits {
    #[default]
    Never,
    Always,
    With(&'static str),
    /// When the first operand is this subcommand, or with one of these options.
    UnderOrWith(&'static str, &'static str),
}

pub fn lookup(name: &str) -> Option<Tool> {
    use Edits::{Always, UnderOrWith, With};
    let reader = Tool::default();
    let formatter = Tool { edits: Always, check: "check diff", ..reader };
    let linter = Tool { defaults_to_folder: true, runs_code: true, ..reader };
    let whole_project = Tool { skipped: usize::MAX, ..linter };
    Some(match name {
        "tree" => Tool { valued: "o L I P", output: "o", ..reader },
        "shuf" | "iconv" | "base64" => Tool { valued: "o output f t n", output: "o output", ..reader },
        "xxd" => Tool { valued: "l s c g o n", edits: Always, skipped: 1, ..reader },
        "sponge" | "mkfifo" | "shred" | "fallocate" => Tool { valued: "m n s l", edits: Always, ..reader },
        "dos2unix" | "unix2dos" => Tool { check: "i info", ..formatter },
        "rename" => Tool { check: "n no-act", skipped: 1, ..formatter },
        "sd" => Tool { valued: "f n", check: "p preview", skipped: 2, ..formatter },
        "yq" => Tool { valued: "o p I", edits: With("i inplace in-place"), skipped: 1, ..reader },
        "rustfmt" => Tool {
            valued: "edition config config-path emit",
            check: "check emit=stdout emit=json print-config",
            ..formatter
        },
        "black" => Tool { valued: "l line-length t target-version config exclude c code", ..formatter },
        "isort" => Tool {
            valued: "profile l settings-path skip",
            check: "c check check-only diff d stdout",
            ..formatter
        },
        "autopep8" | "yapf" | "autoflake" | "docformatter" | "clang-format" => {
            Tool { valued: "style max-line-length", edits: With("i in-place"), check: "dry-run", ..reader }
        }
        "pyupgrade" => formatter,
        "sort-package-json" => Tool { edits: Always, check: "c check", runs_code: false, ..linter },
        "ast-grep" => Tool { edits: With("U update-all"), runs_code: false, ..whole_project },
        "jest" | "vitest" | "playwright" => {
            Tool { valued: "t g c", edits: With("u update updateSnapshot update-snapshots"), ..whole_project }
        }
        "pytest" => Tool {
            valued: "junitxml junit-xml",
            output: "junitxml junit-xml",
            edits: With("snapshot-update"),
            ..whole_project
        },
        "ncu" | "npm-check-updates" => Tool { edits: With("u upgrade"), ..whole_project },
        "tsc" => Tool { edits: With("init"), ..whole_project },
        "pre-commit" => Tool { edits: UnderOrWith("autoupdate", ""), ..whole_project },
        "pip-compile" => Tool {
            edits: Always,
            check: "n dry-run o=- output-file=-",
            valued: "o output-file",
            ..whole_project
        },
        "gofmt" | "goimports" | "gofumpt" | "shfmt" => {
            Tool { valued: "r i", edits: With("w write"), ..reader }
        }
        "prettier" => Tool {
            valued: "config ignore-path parser plugin log-level tab-width print-width",
            edits: With("w write"),
            ..reader
        },
        "codespell" | "typos" => Tool { edits: With("w write-changes"), runs_code: false, ..linter },
        "eslint" | "stylelint" | "oxlint" | "standard" | "markdownlint" | "markdownlint-cli2" => Tool {
            valued: "c config ext f format o output-file rule max-warnings ignore-pattern",
            output: "o output-file",
            edits: With("fix"),
            ..linter
        },
        "rubocop" => Tool {
            valued: "c config only except f",
            edits: With("a A x autocorrect autocorrect-all"),
            ..linter
        },
        "biome" | "golangci-lint" => Tool {
            valued: "config-path c config",
            edits: UnderOrWith("fmt", "write fix apply apply-unsafe"),
            check: "d diff",
            skipped: 1,
            ..linter
        },
        "ruff" => Tool {
            valued: "config select ignore extend-select exclude line-length target-version output-format o output-file",
            output: "o output-file",
            edits: UnderOrWith("format", "fix fix-only add-noqa"),
            check: "check diff no-fix",
            skipped: 1,
            runs_code: false,
            ..linter
        },
        "deno" | "dprint" | "terraform" | "tofu" | "taplo" | "zig" | "hatch" => {
            Tool { edits: UnderOrWith("fmt format", "fix"), check: "check c diff", skipped: 1, ..linter }
        }
        "gcc" | "g++" | "cc" | "c++" | "clang" | "clang++" | "rustc" | "pandoc" => {
            Tool { valued: "o output I? L? l? D? W? f? s? m?", output: "o output", runs_code: true, ..reader }
        }
        _ => return None,
    })
}

impl Tool {
    pub fn apply(self, call: &mut Call) {
        let options = call.options(self.valued);
        call.print(ANYTHING);
        options.values(self.output).iter().for_each(|name| call.output(name));
        let edits = match self.edits {
            Edits::Never => false,
            Edits::Always => true,
            Edits::With(flags) => options.has(flags),
            Edits::UnderOrWith(subcommands, flags) => {
                options.has(flags) || options.first().is_some_and(|first| text::listed(subcommands, first))
            }
        };
        let is_given = |check: &str| {
            check
                .split_once('=')
                .map_or(options.has(check), |(name, value)| options.value(name) == Some(value))
        };
        call.only_reads = !edits || self.check.split(' ').any(is_given) || options.has("help");
        if !call.only_reads {
            let files = if self.defaults_to_folder {
                options.paths_after(self.skipped)
            } else {
                options.after(self.skipped)
            };
            files.iter().filter(|&&name| name != "-").for_each(|name| call.change_matching(name));
        }
        if self.runs_code {
            call.opaque();
        }
    }
}
