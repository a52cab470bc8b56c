use crate::lint::command::{commands, variables};
use crate::lint::{Findings, HookConfig, Lint, Severity};
use crate::shell::outline::Variable;

pub static LINT: Lint = Lint {
    id: "unquoted-path-variable",
    severity: Severity::Warning,
    doc: "\
A path variable stands outside double quotes.

`bash $CLAUDE_PROJECT_DIR/a.sh` fails for everyone whose path has a space in it. `--fix` adds the quotes.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    let is_split_path = |used: &&Variable| used.splits && variables::PATHS.contains(&used.name.as_str());
    for code in commands(config).flat_map(|(_, command)| command.inline()) {
        for Variable { name, span, .. } in code.outline.variables.iter().filter(is_split_path) {
            let quoted = format!("\"{}\"", code.raw(span));
            let message =
                format!("`{name}` is not quoted, so the hook can fail where that path has a space in it");
            let finding = code.report(out, span, message, format!("write {quoted}"));
            // Quotes inside a default would change their meaning.
            if !code.raw(span).contains(['"', '\'', '~', '\\', '`']) {
                finding.fix = code.edit(span, &quoted);
            }
        }
    }
}
