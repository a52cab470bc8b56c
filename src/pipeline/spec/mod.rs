//! Turning a YAML spec into a pipeline: oh-my-customcode's three shapes, and a user's own `phases:`.

mod fields;
mod graphs;
mod phases;

use self::fields::{Fields, Problems};
use super::definition::{self, Pipeline};
use super::engine;
use crate::config::{Limit, Limits, Problem, ProblemKind, QualityGate, Source};
use crate::formats::yaml;

/// The largest spec that is read.
const MOST_BYTES: usize = 1 << 20;
const COMMON_KEYS: &[&str] = &["name", "description", "version", "guards"];
const AGENT_KEYS: &[&str] = &["agent", "model", "prompt"];

pub struct Spec {
    /// The pipeline, which is fit to run only if no problem is fatal.
    pub pipeline: Pipeline,
    pub description: Option<String>,
    pub problems: Vec<Problem>,
}

/// Reads a spec. `limits` are the config's, which the spec may override.
pub fn read(text: &str, limits: Limits) -> Spec {
    let problems = Problems::default();
    let blank = Pipeline { version: definition::VERSION, ..Pipeline::default() };
    let root = if text.len() > MOST_BYTES {
        Err((0, "it is larger than the limit of 1 MB".to_owned()))
    } else {
        yaml::parse(text)
    };
    let mut reader = SpecReader { pipeline: blank, description: None, limits };
    match &root {
        Ok(root) => reader.root(Fields::of(root, &problems)),
        Err((at, message)) => problems.add(ProblemKind::Syntax, *at, format!("not valid YAML: {message}")),
    }
    Spec { pipeline: reader.pipeline, description: reader.description, problems: problems.in_order() }
}

/// A spec as far as it has been read.
struct SpecReader {
    pipeline: Pipeline,
    description: Option<String>,
    limits: Limits,
}

impl SpecReader {
    fn root(&mut self, root: Fields) {
        let has = |key| root.get(key).is_some();
        if has("nodes") {
            self.heading(root, "workflow", &["nodes", "config"]);
            self.dag(root);
        } else if has("steps") {
            self.heading(root, "pipeline", &["steps", "mode", "error"]);
            self.steps(root);
        } else if has("phases") {
            self.heading(root, "pipeline", &["phases"]);
            self.phases(root);
        } else if has("worker") || has("reviewer") {
            self.heading(root, "pipeline", &["worker", "reviewer", "config"]);
            self.worker_reviewer(root);
        } else {
            root.fault("", "a spec needs `nodes`, `steps`, `phases`, or `worker` and `reviewer`");
        }
    }

    /// What every shape has, at the top or under `section`. `own_keys` are the rest of this shape's.
    fn heading(&mut self, root: Fields, section: &str, own_keys: &[&str]) {
        let heading =
            root.allowing(&[COMMON_KEYS, &[section], own_keys].concat()).section(section, COMMON_KEYS);
        let either = |key| heading.text(key).or_else(|| root.text(key));
        self.pipeline.name = either("name").unwrap_or("spec".to_owned());
        self.description = either("description");
        let guard_keys = [Limit::ALL.map(Limit::key).as_slice(), &["quality_gate"]].concat();
        for guards in [root, heading].map(|holder| holder.section("guards", &guard_keys)) {
            Limit::ALL.into_iter().for_each(|limit| self.limit(guards, limit.key(), limit));
            self.quality_gate(guards);
        }
    }

    /// Reads one limit. The first value read stands, so `guards:` overrides `config:`.
    fn limit(&mut self, fields: Fields, key: &str, limit: Limit) {
        let Some(wanted) = fields.number(key) else { return };
        if self.pipeline.limits.contains_key(&limit) {
            return;
        }
        // In these specs a timeout of 0 means none, and the cap is the nearest to that.
        let warning = if wanted == 0 && matches!(limit, Limit::TimeoutPerNode | Limit::TimeoutPipeline) {
            self.limits.set(limit, limit.cap(), Source::Spec);
            Some(format!("{key} = 0 is clamped to the hard cap of {}", limit.cap()))
        } else {
            self.limits.set(limit, wanted, Source::Spec)
        };
        if let Some(warning) = warning {
            fields.problems.add(ProblemKind::Clamped, fields.place_of(key), warning);
        }
        self.pipeline.limits.insert(limit, self.limits.get(limit));
    }

    fn quality_gate(&mut self, fields: Fields) {
        self.pipeline.quality_gate =
            self.pipeline.quality_gate.or(fields.choice("quality_gate", &QualityGate::NAMED));
    }

    fn worker_reviewer(&mut self, root: Fields) {
        let config = root.section("config", &["max_iterations", "quality_gate", "auto_commit"]);
        self.limit(config, "max_iterations", Limit::MaxIterations);
        self.quality_gate(config);
        let Ok(builtin) = Pipeline::builtin("worker-reviewer") else { return };
        self.pipeline.phases = builtin.phases;
        self.pipeline.timeouts = builtin.timeouts;
        for phase in &mut self.pipeline.phases {
            let given = root.section(if phase.reviews { "reviewer" } else { "worker" }, AGENT_KEYS);
            let usual_prompt = phase.agent.as_deref().and_then(engine::role).map(str::to_owned);
            phase.prompt = given.text("prompt").or(usual_prompt);
            phase.agent = given.text("agent").or(phase.agent.take());
            phase.model = given.text("model");
            phase.commits = phase.reviews && config.flag("auto_commit");
        }
    }
}

/// A name that is safe as part of a file's name.
fn file_stem(name: &str) -> String {
    name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
}
