use crate::lint::{Findings, HookConfig, Lint, Severity};

pub static LINT: Lint = Lint {
    id: "timeout-in-ms",
    severity: Severity::Warning,
    doc: "\
The timeout looks like milliseconds, but the unit is seconds.

Reported for round values of 1000 and up. `\"timeout\": 15000` lets a stuck hook hold the session for over
four hours.",
    check,
};

fn check(config: &HookConfig, out: &mut Findings) {
    for node in config.handlers.iter().filter_map(|handler| handler.node.get("timeout")) {
        // Half an hour, an hour or two is a deliberate number of seconds.
        if let Some(value) = node.as_number()
            && value >= 1000.0
            && value % 500.0 == 0.0
        {
            let hours = value / 3600.0;
            let seconds = value / 1000.0;
            let finding = out.add(
                node.span(),
                format!("the unit is seconds, so a stuck hook may run for {hours:.1} hours"),
                format!("write {seconds}"),
            );
            // 1000 or 3000 seconds could be meant, and a result that is itself suspect would never settle.
            if (5000.0..1_000_000.0).contains(&value) {
                finding.replace_with(seconds.to_string());
            }
        }
    }
}
