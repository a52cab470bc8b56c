//! Turning a YAML spec into a pipeline: oh-my-customcode's three shapes, and a user's own `phases:`.

mod fields;
mod graphs;
mod phases;

use self::fields::{Fields, Problems};
use super::definition::{self, Pipeline};
use crate::config::{Limit, Limits, Problem, ProblemKind, QualityGate, Source};
use crate::yaml;

/// The largest spec that is read.
const MOST_BYTES: usize = 1 << 20;
const COMMON_KEYS: &str = "name description version guards";
const AGENT_KEYS: &str = "agent model prompt";

pub struct Spec {
    /// Fit to run only if no problem is fatal.
    pub pipeline: Pipeline,
    pub description: Option<String>,
    pub problems: Vec<Problem>,
}

/// `limits` are the config's, which the spec may override.
pub fn read(text: &str, limits: Limits) -> Spec {
    let problems = Problems::default();
    let blank = Pipeline { version: definition::VERSION, ..Pipeline::default() };
    let root = if text.len() > MOST_BYTES {
        Err((0, "it is larger than the limit of 1 MB".to_owned()))
    } else {
        yaml::parse(text)
    };
    let mut reader = Reader { pipeline: blank, description: None, limits };
    match &root {
        Ok(root) => reader.root(Fields::of(root, &problems)),
        Err((at, message)) => problems.add(ProblemKind::Syntax, *at, format!("not valid YAML: {message}")),
    }
    let mut problems = problems.0.into_inner();
    problems.sort_by_key(|problem| problem.span.start);
    Spec { pipeline: reader.pipeline, description: reader.description, problems }
}

struct Reader {
    pipeline: Pipeline,
    description: Option<String>,
    limits: Limits,
}

impl Reader {
    fn root(&mut self, root: Fields) {
        let has = |key| root.get(key).is_some();
        let (shape, heading, keys): (fn(&mut Self, Fields), _, _) = match () {
            () if has("nodes") => (Self::dag, "workflow", "workflow nodes config"),
            () if has("steps") => (Self::steps, "pipeline", "pipeline steps mode error"),
            () if has("phases") => (Self::phases, "pipeline", "pipeline phases"),
            () if has("worker") || has("reviewer") => {
                (Self::worker_reviewer, "pipeline", "pipeline worker reviewer config")
            }
            () => {
                return root.fault(
                    "",
                    "a spec needs `nodes`, `steps`, `phases`, or `worker` and `reviewer`".to_owned(),
                );
            }
        };
        let heading = root.allowing(&format!("{COMMON_KEYS} {keys}")).section(heading, COMMON_KEYS);
        let either = |key| heading.text(key).or_else(|| root.text(key));
        (self.pipeline.name, self.description) =
            (either("name").unwrap_or("spec".to_owned()), either("description"));
        let guard_keys = Limit::ALL.map(Limit::key).join(" ") + " quality_gate";
        for guards in [root, heading].map(|holder| holder.section("guards", &guard_keys)) {
            Limit::ALL.into_iter().for_each(|limit| self.limit(guards, limit.key(), limit));
            self.quality_gate(guards);
        }
        shape(self, root);
    }

    /// The first value read stands, so `guards:` overrides `config:`.
    fn limit(&mut self, fields: Fields, key: &str, limit: Limit) {
        let Some(wanted) = fields.number(key).filter(|_| !self.pipeline.limits.contains_key(&limit)) else {
            return;
        };
        // In these specs a timeout of 0 means none, and the cap is the nearest to that.
        let is_unlimited = wanted == 0 && matches!(limit, Limit::TimeoutPerNode | Limit::TimeoutPipeline);
        let warning = self.limits.set(limit, if is_unlimited { limit.cap() } else { wanted }, Source::Spec);
        let warning = warning
            .or(is_unlimited.then(|| format!("{key} = 0 is clamped to the hard cap of {}", limit.cap())));
        warning
            .into_iter()
            .for_each(|warning| fields.problems.add(ProblemKind::Clamped, fields.place_of(key), warning));
        self.pipeline.limits.insert(limit, self.limits.get(limit));
    }

    fn quality_gate(&mut self, fields: Fields) {
        self.pipeline.quality_gate =
            self.pipeline.quality_gate.or(fields.choice("quality_gate", &QualityGate::NAMED));
    }

    fn worker_reviewer(&mut self, root: Fields) {
        let config = root.section("config", "max_iterations quality_gate auto_commit");
        self.limit(config, "max_iterations", Limit::MaxIterations);
        self.quality_gate(config);
        let Ok(builtin) = Pipeline::builtin("worker-reviewer") else { return };
        (self.pipeline.phases, self.pipeline.timeouts) = (builtin.phases, builtin.timeouts);
        for (phase, key) in self.pipeline.phases.iter_mut().zip(["worker", "reviewer"]) {
            let role = root.section(key, AGENT_KEYS);
            phase.prompt = role
                .text("prompt")
                .or_else(|| phase.agent.as_deref().and_then(super::engine::role).map(str::to_owned));
            (phase.agent, phase.model) = (role.text("agent").or(phase.agent.take()), role.text("model"));
            phase.commits = phase.reviews && config.flag("auto_commit");
        }
    }
}

/// A name that is safe as part of a file's name.
fn file_stem(name: &str) -> String {
    name.chars().take(60).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
}
