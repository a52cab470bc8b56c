//! The two shapes with dependencies: a DAG of nodes, and a list of steps.

use std::collections::BTreeMap;

use super::fields::Fields;
use super::{AGENT_KEYS, SpecReader, file_stem};
use crate::base::words;
use crate::config::{Limit, ProblemKind};
use crate::pipeline::definition::{
    BuiltinStep, FailureStrategy, Graph, GraphNode, Phase, TASK_NUMBER, TaskWork,
};
use crate::pipeline::graph;
use crate::pipeline::tasks::TaskId;

const STEP_KEYS: &[&str] = &[
    "name",
    "description",
    "depends_on",
    "input",
    "foreach",
    "skill",
    "prompt",
    "action",
    "parallel",
    "agent",
    "model",
];

impl SpecReader {
    pub(super) fn dag(&mut self, root: Fields) {
        let config =
            root.section("config", &["max_parallel", "failure_strategy", "retry_count", "timeout_per_node"]);
        self.limit(config, "max_parallel", Limit::MaxParallelAgents);
        self.limit(config, "retry_count", Limit::MaxRetries);
        self.limit(config, "timeout_per_node", Limit::TimeoutPerNode);
        let strategies = [
            ("stop", FailureStrategy::Stop),
            ("skip", FailureStrategy::Skip),
            ("retry", FailureStrategy::Retry),
        ];
        let on_failure = config.choice("failure_strategy", &strategies).unwrap_or_default();

        let items = root.sections("nodes", &[&["id", "description", "depends_on"], AGENT_KEYS].concat());
        if !self.fits(&items) {
            return;
        }
        let Linked { names, needs, .. } = link(&items, "id");
        let nodes =
            items.iter().zip(names).zip(needs.values()).map(|((item, id), needs)| dag_node(item, id, needs));
        self.pipeline.timeouts = vec![Limit::TimeoutPerNode];
        self.pipeline.phases =
            vec![graph_phase("dag".to_owned(), "node", Graph { nodes: nodes.collect(), on_failure })];
    }

    /// Reads `steps:`. Each step is a phase of one node, or of several if it is a parallel block.
    pub(super) fn steps(&mut self, root: Fields) {
        let confirms = root.choice("mode", &[("auto", false), ("confirm", true)]).unwrap_or(false);
        root.choice("error", &[("halt-and-report", ())]);
        let steps = root.sections("steps", STEP_KEYS);
        let blocks: Vec<_> = steps.iter().map(block_of).collect();
        if !self.fits(&blocks.concat()) {
            return;
        }
        let Linked { names, order, .. } = link(&steps, "name");
        for (position, index) in order.into_iter().enumerate() {
            let name = &names[index];
            if confirms && position > 0 {
                self.pipeline.phases.push(Phase {
                    id: format!("confirm {name}"),
                    step: Some(BuiltinStep::Checkpoint),
                    ..Phase::default()
                });
            }
            let graph = Graph {
                nodes: blocks[index].iter().map(step_node).collect(),
                on_failure: FailureStrategy::Stop,
            };
            let phase =
                graph_phase(name.clone(), &format!("step-{}-{}", position + 1, file_stem(name)), graph);
            self.pipeline.phases.push(Phase { parallel_limit: Some(Limit::MaxParallelSteps), ..phase });
        }
    }

    fn fits(&self, nodes: &[Fields]) -> bool {
        let most = self.limits.get(Limit::MaxDagNodes);
        let Some(first_over) = nodes.get(most as usize) else { return true };
        let message = format!(
            "there are {} nodes, but max_dag_nodes is {most} (hard cap {})",
            nodes.len(),
            Limit::MaxDagNodes.cap()
        );
        first_over.problems.add(ProblemKind::Graph, first_over.at, message);
        false
    }
}

fn graph_phase(id: String, stem: &str, graph: Graph) -> Phase {
    let artifact = Some(format!("{stem}-{TASK_NUMBER}.md"));
    Phase { id, artifact, tasks: Some(TaskWork::Implement), graph: Some(graph), ..Phase::default() }
}

fn dag_node(item: &Fields, id: String, needs: &[usize]) -> GraphNode {
    let prompt = item.text("prompt").or_else(|| item.text("description"));
    GraphNode {
        prompt: prompt.unwrap_or_else(|| format!("Do the `{id}` part of the request.")),
        agent: item.text("agent"),
        model: item.text("model"),
        depends_on: needs.iter().map(|index| TaskId(*index as u32 + 1)).collect(),
        id,
    }
}

/// The steps that run together.
fn block_of<'a>(step: &Fields<'a>) -> Vec<Fields<'a>> {
    if step.get("parallel").is_some() { step.sections("parallel", STEP_KEYS) } else { vec![*step] }
}

fn step_node(step: &Fields) -> GraphNode {
    let work = [("skill", "Use the skill: "), ("action", "Carry out the action: "), ("prompt", "")];
    if work.iter().all(|(key, _)| step.get(key).is_none()) {
        step.fault("", "a step needs `skill`, `prompt` or `action`; `parallel` cannot be nested");
    }
    let parts = [("description", "")]
        .into_iter()
        .chain(work)
        .chain([("input", "Input: "), ("foreach", "Do this for each of: ")]);
    let lines: Vec<_> =
        parts.filter_map(|(key, lead)| Some(format!("{lead}{}", step.get(key)?.inline()))).collect();
    GraphNode {
        id: step.required("name"),
        agent: step.text("agent"),
        model: step.text("model"),
        prompt: lines.join("\n"),
        depends_on: Vec::new(),
    }
}

/// Items with their dependencies resolved. Each is known by its position.
struct Linked {
    names: Vec<String>,
    needs: BTreeMap<usize, Vec<usize>>,
    /// The order in which they can run. Empty if there is a cycle.
    order: Vec<usize>,
}

fn link(items: &[Fields], name_key: &str) -> Linked {
    let names: Vec<_> = items.iter().map(|item| item.required(name_key)).collect();
    let mut needs = BTreeMap::new();
    for (index, (item, name)) in items.iter().zip(&names).enumerate() {
        if !name.is_empty() && names[..index].contains(name) {
            item.problems.add(
                ProblemKind::Graph,
                item.place_of(name_key),
                format!("`{name}` is defined twice"),
            );
        }
        needs.insert(index, dependencies(item, &names));
    }
    let order = graph::order(&needs).unwrap_or_else(|cycle| {
        let path: Vec<_> = cycle.iter().map(|index| names[*index].as_str()).collect();
        let first = &items[cycle[0]];
        let message = format!("dependency cycle: {}", path.join(" → "));
        first.problems.add(ProblemKind::Graph, first.place_of("depends_on"), message);
        Vec::new()
    });
    Linked { names, needs, order }
}

/// What `item` depends on, as positions in `names`.
fn dependencies(item: &Fields, names: &[String]) -> Vec<usize> {
    let mut positions = Vec::new();
    for (name, at) in item.texts("depends_on") {
        match names.iter().position(|known| *known == name) {
            Some(position) => positions.push(position),
            None => {
                let message = words::unknown("dependency", &name, names.iter().map(String::as_str));
                item.problems.add(ProblemKind::Graph, at, message);
            }
        }
    }
    positions
}
