//! The `[[rule]]` tables. One with any fault is dropped whole, since the rest of it would say something else.

use std::ops::Range;

use toml::Spanned;
use toml::de::DeValue;

use super::setting::Setting;
use super::{Problem, ProblemKind, Source};
use crate::base::words;

const MOST_NAME_BYTES: usize = 64;
const OTHER_KEYS: [&str; 10] =
    ["name", "except", "text", "agent", "branch", "during", "action", "message", "blocks", "allows"];
/// Stands for the protected branches.
pub const PROTECTED: &str = ":protected";

#[derive(Clone, Debug, Default)]
pub struct UserRule {
    pub name: String,
    /// Each with its patterns.
    pub triggers: Vec<(Trigger, Vec<String>)>,
    /// The tools that it is narrowed to. Without another trigger, they are its trigger instead.
    pub tools: Vec<String>,
    pub except: Vec<String>,
    pub text: Vec<String>,
    pub agent: Vec<String>,
    pub branch: Vec<String>,
    pub during: Vec<String>,
    pub action: RuleAction,
    pub message: String,
    pub examples: Vec<Example>,
    /// Whether it is from the user's own config, which no project can soften.
    pub is_users: bool,
    /// Where its table begins, and that file and line for a message.
    pub span: Range<usize>,
    pub place: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Write,
    Delete,
    Read,
    Run,
    Commit,
    Push,
    ForcePush,
    Switch,
    Tool,
}

/// From the mildest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleAction {
    Warn,
    Ask,
    #[default]
    Block,
}

/// A kind of path that no pattern can spell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathClass {
    Outside,
    Temp,
    Ignored,
    Untracked,
}

/// A command on which a rule is meant to fire, or not to.
#[derive(Clone, Debug)]
pub struct Example {
    pub command: String,
    pub fires: bool,
    pub span: Range<usize>,
}

impl Trigger {
    const ALL: [Self; 9] = [
        Self::Write,
        Self::Delete,
        Self::Read,
        Self::Run,
        Self::Commit,
        Self::Push,
        Self::ForcePush,
        Self::Switch,
        Self::Tool,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Delete => "delete",
            Self::Read => "read",
            Self::Run => "run",
            Self::Commit => "commit",
            Self::Push => "push",
            Self::ForcePush => "force_push",
            Self::Switch => "switch",
            Self::Tool => "tool",
        }
    }

    pub fn takes_paths(self) -> bool {
        matches!(self, Self::Write | Self::Delete | Self::Read)
    }

    pub fn takes_branches(self) -> bool {
        matches!(self, Self::Commit | Self::Push | Self::ForcePush | Self::Switch)
    }

    fn knows_class(self, class: &str) -> bool {
        (self.takes_paths() && PathClass::named(class).is_some())
            || (self.takes_branches() && class == PROTECTED)
    }
}

impl RuleAction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Block => "block",
        }
    }
}

impl PathClass {
    pub fn named(pattern: &str) -> Option<Self> {
        Some(match pattern {
            ":outside" => Self::Outside,
            ":temp" => Self::Temp,
            ":ignored" => Self::Ignored,
            ":untracked" => Self::Untracked,
            _ => return None,
        })
    }
}

impl UserRule {
    /// The error is the rule's first fault.
    pub(super) fn read(value: &Spanned<DeValue>, source: Source) -> Result<Self, Problem> {
        let mut rule = Self { is_users: source == Source::User, span: value.span(), ..Self::default() };
        let table = value.get_ref().as_table().ok_or_else(|| rule.fault("it is no table; write [[rule]]"))?;
        let faults = Setting::all_in(table).filter_map(|setting| rule.set(&setting).err());
        if let Some(fault) = faults.min_by_key(|fault| fault.span.start) {
            let cause = fault.message.trim_end_matches(Setting::CONSEQUENCE);
            return Err(Problem { message: rule.fault(cause).message, ..fault });
        }
        if rule.triggers.is_empty() && !rule.tools.is_empty() {
            rule.triggers.push((Trigger::Tool, std::mem::take(&mut rule.tools)));
        }
        rule.flaw().map_or(Ok(()), |flaw| Err(rule.fault(&flaw))).map(|()| rule)
    }

    /// That the rule is dropped, for this `cause`.
    pub fn fault(&self, cause: &str) -> Problem {
        let which =
            if self.name.is_empty() { "this rule".to_owned() } else { format!("the rule {}", self.name) };
        Problem {
            kind: ProblemKind::BadValue,
            span: self.span.clone(),
            message: format!("{which} is ignored: {cause}"),
        }
    }

    pub fn has(&self, trigger: Trigger) -> bool {
        self.triggers.iter().any(|(own, _)| *own == trigger)
    }

    pub fn is_named(&self, name: &str) -> bool {
        words::is_same_name(&self.name, name)
    }

    fn set(&mut self, setting: &Setting) -> Result<(), Problem> {
        match setting.name.as_str() {
            "name" => self.name = name_in(setting)?,
            "tool" => {
                self.tools = setting.some_texts()?.iter().flat_map(|text| tool_patterns(text)).collect()
            }
            "except" => self.except = setting.texts()?.into_iter().map(with_plain_class).collect(),
            "text" => self.text = setting.exact_texts()?,
            "agent" => self.agent = setting.some_texts()?,
            "branch" => self.branch = patterns_in(setting, Trigger::Switch)?,
            "during" => self.during = setting.some_texts()?,
            "action" => {
                let actions = [RuleAction::Block, RuleAction::Ask, RuleAction::Warn];
                self.action = setting.choice(&actions.map(|action| (action.name(), action)))?;
            }
            "message" => self.message = setting.text()?.to_owned(),
            key @ ("blocks" | "allows") => {
                let spans = setting.values().iter().map(Spanned::span);
                let example = |(command, span)| Example { command, fires: key == "blocks", span };
                self.examples.extend(setting.texts()?.into_iter().zip(spans).map(example));
                self.examples.sort_by_key(|example| example.span.start);
            }
            key => {
                let unknown =
                    || setting.unknown(Trigger::ALL.map(Trigger::key).into_iter().chain(OTHER_KEYS));
                let trigger =
                    Trigger::ALL.into_iter().find(|trigger| trigger.key() == key).ok_or_else(unknown)?;
                self.triggers.push((trigger, patterns_in(setting, trigger)?));
            }
        }
        Ok(())
    }

    /// What is wrong between its keys.
    fn flaw(&self) -> Option<String> {
        let is_unknown_class = |pattern: &&String| {
            pattern.starts_with(':') && !self.triggers.iter().any(|(trigger, _)| trigger.knows_class(pattern))
        };
        if self.name.is_empty() {
            Some("it has no `name`".to_owned())
        } else if self.triggers.is_empty() {
            Some(format!("it has no trigger; give it one of {}", Trigger::ALL.map(Trigger::key).join(", ")))
        } else {
            let class = self.except.iter().find(is_unknown_class)?;
            Some(format!("`{}` in `except` is no class of its triggers", words::clipped(class, 40)))
        }
    }
}

/// It must be fit for a command line, and for a key under `[rules]`.
fn name_in(setting: &Setting) -> Result<String, Problem> {
    let name = setting.text()?;
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && !name.starts_with('-');
    if !is_plain || name.len() > MOST_NAME_BYTES {
        return Err(setting.expected("a short word of letters, digits and dashes"));
    }
    Ok(name.to_owned())
}

fn patterns_in(setting: &Setting, trigger: Trigger) -> Result<Vec<String>, Problem> {
    let patterns = Vec::from_iter(setting.some_texts()?.into_iter().map(with_plain_class));
    let is_bad = |pattern: &String| {
        let may_be_negated = if trigger.takes_branches() { pattern.trim_start_matches('!') } else { pattern };
        pattern.trim_start_matches('!').starts_with(':') && !trigger.knows_class(may_be_negated)
    };
    if let Some(wanted) = patterns.iter().find_map(|pattern| wanted_instead(pattern, trigger)) {
        return Err(setting.expected(wanted));
    }
    match patterns.iter().any(is_bad) {
        true if trigger.takes_paths() => {
            Err(setting.expected("patterns, or :outside, :temp, :ignored or :untracked"))
        }
        true if trigger.takes_branches() => Err(setting.expected("patterns of branches, or :protected")),
        true => Err(setting.expected("commands")),
        false => Ok(patterns),
    }
}

/// What to write in place of a pattern that looks right and would match nothing.
fn wanted_instead(pattern: &str, trigger: Trigger) -> Option<&'static str> {
    if trigger == Trigger::Run {
        pattern.starts_with("Bash(").then_some("commands, without Bash( ) around them")
    } else if pattern.contains(", ") {
        Some(r#"one pattern, or a list such as ["a", "b"]"#)
    } else if trigger.takes_paths() {
        let has_variable =
            pattern.starts_with("${") || pattern.starts_with("$HOME") || pattern.starts_with("$CLAUDE");
        has_variable.then_some("paths from the project's root or from ~/, without variables")
    } else {
        pattern.starts_with("origin/").then_some("branches, without the remote's name")
    }
}

/// The spellings of hook matchers count too: `a|b`, `.*`, and a server's prefix for all its tools.
fn tool_patterns(text: &str) -> impl Iterator<Item = String> {
    let (negation, names) = text.split_at(usize::from(text.starts_with('!')));
    names.split('|').map(move |name| {
        let name = name.trim().replace(".*", "*");
        let is_server = name.matches("__").count() == 1 && !name.contains('*');
        format!("{negation}{name}{}", if is_server { "__*" } else { "" })
    })
}

fn with_plain_class(pattern: String) -> String {
    if pattern.trim_start_matches('!').starts_with(':') { pattern.to_lowercase() } else { pattern }
}
