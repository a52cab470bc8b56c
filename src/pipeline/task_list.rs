//! Reading `tasks.md` as models write it: fields may be bold, bulleted, headings or split over lines.

use std::collections::BTreeMap;

use super::tasks::{ExecutionMode, Task, TaskId, Tasks};
use crate::formats::markdown;

pub const MOST_TASKS: usize = 1000;
const RANGE_MARKS: [&str; 7] = ["-", "–", "..", "...", "…", "to", "through"];

#[derive(Debug, Default)]
pub struct TaskList {
    pub tasks: Tasks,
    /// The line of each task's heading.
    pub lines: BTreeMap<TaskId, usize>,
    /// What cannot be guessed, each with its line.
    pub faults: Vec<(usize, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Mode,
    DependsOn,
    Files,
}

/// Stops at the first task past [`MOST_TASKS`].
pub fn read(text: &str) -> TaskList {
    let mut list = TaskList::default();
    let mut current = None;
    let mut fields = FieldReader::default();
    for (number, line) in markdown::own_lines(text) {
        if let Some((id, title)) = task_heading(line) {
            if let Some(first) = list.lines.insert(id, number) {
                list.faults.push((number, format!("task {id} is already defined on line {first}")));
            }
            list.tasks.0.insert(id, Task { title: title.to_owned(), ..Task::default() });
            if list.tasks.0.len() > MOST_TASKS {
                break;
            }
            current = Some(id);
            fields = FieldReader::default();
        } else if let Some((field, value)) = fields.read(line) {
            if let Some(task) = current.and_then(|id| list.tasks.0.get_mut(&id))
                && let Err(fault) = set(task, field, value)
            {
                list.faults.push((number, fault));
            }
        } else if line.starts_with("## ") || line.starts_with("# ") {
            current = None;
        }
    }
    list
}

/// The paths under a `files:` label anywhere in a text, such as an implementer's notes.
pub fn files_in(text: &str) -> Vec<String> {
    let mut fields = FieldReader::default();
    let values = markdown::own_lines(text).filter_map(|(_, line)| fields.read(line));
    values.filter(|(field, _)| *field == Field::Files).flat_map(|(_, value)| paths(value)).collect()
}

fn task_heading(line: &str) -> Option<(TaskId, &str)> {
    let rest = line.trim_start().strip_prefix("##")?.trim_start_matches(['#', ' ', '\t', '*']);
    let (word, rest) = rest.split_at_checked(4)?;
    let rest = rest.trim_start_matches([' ', '\t', '#', '-']);
    let (digits, title) = leading_digits(rest);
    // "Task 1.2" is a part of task 1.
    let is_part = title.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let title = title
        .trim_start_matches(|c: char| c.is_whitespace() || ":.*-—–".contains(c))
        .trim_end_matches([' ', '*']);
    (word.eq_ignore_ascii_case("task") && !is_part).then_some((TaskId(digits.parse().ok()?), title))
}

/// Follows a label whose value is on the lines below it.
#[derive(Default)]
struct FieldReader {
    open: Option<OpenLabel>,
}

struct OpenLabel {
    field: Field,
    /// The label's indentation, if it is a bullet.
    bullet_indent: Option<usize>,
    has_value: bool,
}

impl FieldReader {
    fn read<'a>(&mut self, line: &'a str) -> Option<(Field, &'a str)> {
        if line.trim().is_empty() {
            return None;
        }
        let indent = line.len() - line.trim_start().len();
        let item = bullet(line);
        let open = self.open.take();
        if let Some((field, value)) = label(item.unwrap_or(line)) {
            if !value.is_empty() {
                return Some((field, value));
            }
            self.open = Some(OpenLabel { field, bullet_indent: item.map(|_| indent), has_value: false });
            return None;
        }
        let OpenLabel { field, bullet_indent, has_value } = open?;
        match item {
            // A bullet beside a bulleted label is the next field, unless it is plainly a value.
            Some(item) if bullet_indent.is_none_or(|outer| indent > outer) || !item.contains(':') => {
                self.open = Some(OpenLabel { field, bullet_indent, has_value: true });
                Some((field, item))
            }
            None if !has_value && !line.contains(':') && !line.starts_with('#') => Some((field, line.trim())),
            _ => None,
        }
    }
}

fn bullet(line: &str) -> Option<&str> {
    let line = line.trim();
    let numbered = || line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
    ["- ", "* ", "+ "].iter().find_map(|mark| line.strip_prefix(mark)).or_else(numbered).map(str::trim)
}

fn label(line: &str) -> Option<(Field, &str)> {
    let (name, value) = line.split_once(':').unwrap_or((line, ""));
    let name: String =
        name.chars().take(40).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let field = match name.as_str() {
        "mode" | "executionmode" => Field::Mode,
        "dependson" | "dependencies" => Field::DependsOn,
        "files" | "fileschanged" | "changedfiles" => Field::Files,
        _ => return None,
    };
    // Emphasis that closes after the colon is not part of the value, but a path may begin with `_`.
    let value = value.strip_prefix("__ ").unwrap_or(value).trim_start_matches('*').trim();
    Some((field, value))
}

fn set(task: &mut Task, field: Field, value: &str) -> Result<(), String> {
    match field {
        Field::Files => task.files.extend(paths(value)),
        Field::DependsOn => add_dependencies(&mut task.depends_on, value)?,
        Field::Mode => {
            task.execution_mode = mode(value).ok_or("the mode must be sequential, parallel or human_gate")?
        }
    }
    Ok(())
}

/// The tasks in `1, 3`, in `Tasks 1-3` and in `1 to 3 (why)`.
fn add_dependencies(all: &mut Vec<TaskId>, value: &str) -> Result<(), String> {
    let mut rest = before_any(value, &["("]);
    let mut previous: Option<u32> = None;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (gap, text) = rest.split_at(start);
        let digits;
        (digits, rest) = leading_digits(text);
        let Ok(last) = digits.parse() else { continue };
        let gap = gap.to_lowercase().replace("task", "").replace(['#', '`', '*'], "");
        let range_start = previous.filter(|first| *first < last && RANGE_MARKS.contains(&gap.trim()));
        let first = range_start.map_or(last, |first| first + 1);
        if (last - first) as usize >= MOST_TASKS - all.len() {
            return Err(format!("a task can depend on at most {MOST_TASKS} others"));
        }
        all.extend((first..=last).map(TaskId));
        previous = Some(last);
    }
    Ok(())
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

fn mode(value: &str) -> Option<ExecutionMode> {
    let word: String = value.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let modes = [
        ("parallel", ExecutionMode::Parallel),
        ("human", ExecutionMode::HumanGate),
        ("sequential", ExecutionMode::Sequential),
    ];
    modes.into_iter().find(|(name, _)| word.starts_with(name)).map(|(_, mode)| mode)
}

/// `text` up to the first of `marks`.
fn before_any<'a>(text: &'a str, marks: &[&str]) -> &'a str {
    &text[..marks.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len())]
}

/// The paths in `a.rs, b.rs`, in `` `a b.md` (new) `` and in `a.rs — why`.
fn paths(value: &str) -> Vec<String> {
    let has_code = |text: &&str| text.matches('`').count() >= 2;
    if let Some(list) = [before_any(value, &[" — ", " ("]), value].into_iter().find(has_code) {
        let of_part = |(index, part): (usize, &str)| match index % 2 {
            1 => vec![part.to_owned()],
            _ => paths_beside_code(part),
        };
        return list.split('`').enumerate().flat_map(of_part).collect();
    }
    let list = before_any(value, &[" (", " — ", " – ", " - ", ": "]);
    let list =
        list.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(list).replace("**", "");
    // Both ends of a rename belong to the task.
    let list = list.replace(" -> ", ",").replace('→', ",");
    let items = list.split(',').map(|item| item.trim().trim_matches(['"', '\'']));
    items
        .filter(|item| !["", "none", "n/a", "-"].contains(&item.to_lowercase().as_str()))
        .map(str::to_owned)
        .collect()
}

/// Beside paths in backticks, most bare text is a remark.
fn paths_beside_code(text: &str) -> Vec<String> {
    let looks_like_path = |item: &String| {
        let inside = item.trim_matches(|c: char| !c.is_alphanumeric());
        !item.contains(char::is_whitespace) && inside.contains(['/', '.'])
    };
    paths(text).into_iter().filter(looks_like_path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_read_however_they_are_decorated() {
        for body in [
            "mode: parallel\ndepends_on: [1, 3]\nfiles:\n- src/a.rs\n  - docs/b c.md\n\nAcceptance:\n- not a file",
            "**Mode:** Parallel\r\n**Depends on**: Task 1, Task 3 (for the 2 tables)\r\n**Files:** `src/a.rs`, `docs/b c.md`\r\n",
            "- mode: `parallel`\n- depends_on: 1, 3\n- files:\n  - src/a.rs (new)\n  - `docs/b c.md` — uses `x`\n- notes: none",
            "### Mode\n\nparallel\n\n### Dependencies\n- 1\n- 3\n\n### Files\nsrc/a.rs, docs/b c.md\n```\nmode: sequential\n```",
        ] {
            let list =
                read(&format!("# Tasks\n\n## **Task 2** — Build it\n{body}\n## Notes\nmode: human_gate\n"));
            let task = list.tasks.get(TaskId(2)).unwrap();
            assert_eq!(
                (task.title.as_str(), task.execution_mode),
                ("Build it", ExecutionMode::Parallel),
                "{body}"
            );
            assert_eq!(task.depends_on, [TaskId(1), TaskId(3)], "{body}");
            assert_eq!(task.files, ["src/a.rs", "docs/b c.md"], "{body}");
        }
    }

    #[test]
    fn a_range_names_every_task_in_it() {
        for (value, expected) in [
            ("1-3", &[1, 2, 3][..]),
            ("[1..3, 5]", &[1, 2, 3, 5]),
            ("Tasks 2–4 (not 1-9)", &[2, 3, 4]),
            ("Task 1 through Task 3 and #6", &[1, 2, 3, 6]),
            ("task-1, task-3", &[1, 3]),
            ("3-1", &[3, 1]),
        ] {
            let list = read(&format!("## Task 9: a\ndepends_on: {value}"));
            let found: Vec<_> = list.tasks.get(TaskId(9)).unwrap().depends_on.iter().map(|id| id.0).collect();
            assert_eq!(found, expected, "{value}");
        }
        assert_eq!(read("## Task 9: a\ndepends_on: 0-4294967295").faults.len(), 1);
    }

    #[test]
    fn bare_paths_count_beside_those_in_backticks() {
        for (value, expected) in [
            ("src/a, `src/b` (new)", &["src/a", "src/b"][..]),
            ("`a b.md`, c.rs — why", &["a b.md", "c.rs"]),
            ("`a.rs` and `b.rs`, maybe more.", &["a.rs", "b.rs"]),
            ("`a.rs` / `b.rs`.", &["a.rs", "b.rs"]),
        ] {
            assert_eq!(paths(value), expected, "{value}");
        }
    }

    #[test]
    fn what_cannot_be_guessed_is_a_fault() {
        let lines: Vec<_> = read("## Task 1: a\nmode: manual\n## Task 1: b")
            .faults
            .into_iter()
            .map(|(line, _)| line)
            .collect();
        assert_eq!(lines, [2, 3]);
    }
}
