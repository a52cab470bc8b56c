//! `go test -json`, whose events hold the text that `-v` would print.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    package: Option<String>,
    test: Option<String>,
    output: Option<String>,
}

/// The lines with their numbers, where events are replaced by their text, one package after the other.
pub fn decode<'a>(lines: &[&'a str]) -> Vec<(usize, Cow<'a, str>)> {
    let mut decoded = Vec::new();
    let mut unfinished: IndexMap<String, String> = IndexMap::new();
    let owned =
        |at: usize, text: &str| -> Vec<_> { text.lines().map(|line| (at, line.to_owned().into())).collect() };
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
        let is_event = line.starts_with('{') && line.contains("\"Action\":");
        let Some(event) = is_event.then(|| serde_json::from_str::<Event>(line).ok()).flatten() else {
            decoded.push((at, Cow::Borrowed(*line)));
            continue;
        };
        let output = event.output.unwrap_or_default();
        match event.package {
            None => decoded.extend(owned(at, &output)),
            Some(package) if event.test.is_none() && ["pass", "fail", "skip"].contains(&&*event.action) => {
                decoded.extend(owned(at, &unfinished.swap_remove(&package).unwrap_or_default()));
            }
            Some(package) => unfinished.entry(package).or_default().push_str(&output),
        }
    }
    decoded.extend(unfinished.values().flat_map(|text| owned(lines.len().saturating_sub(1), text)));
    decoded
}
