use crate::lint::command::reader::PATH_VARIABLES;
use crate::lint::command::{commands, listed};
use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "unquoted-path-variable",
    severity: Severity::Warning,
    doc: "\
A path variable stands outside double quotes.

`bash $CLAUDE_PROJECT_DIR/a.sh` fails for everyone whose path has a space in it. `--fix` adds the quotes.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for code in commands(config).flat_map(|(_, command)| command.inline()) {
        for used in
            code.outline.variables.iter().filter(|used| used.splits && listed(PATH_VARIABLES, &used.name))
        {
            let quoted = format!("\"{}\"", code.raw(&used.span));
            let message = format!(
                "`{}` is not quoted, so the hook can fail where that path has a space in it",
                used.name
            );
            let finding = code.report(out, &used.span, message, format!("write {quoted}"));
            // Quotes inside a default would change their meaning.
            if !code.raw(&used.span).contains(['"', '\'', '~', '\\', '`']) {
                code.fix(finding, &used.span, &quoted);
            }
        }
    }
}
