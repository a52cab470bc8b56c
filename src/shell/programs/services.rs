//! The clients of containers, clusters and clouds. What they report can change at any time, so asking again is
//! no repetition, and none of them is said to only read.

use super::call::ProgramCall;
use crate::shell::options::{Options, names};
use crate::shell::text::ANYTHING;

/// Notes whether the client leaves the files here alone.
fn finish(call: &mut ProgramCall, keeps_files: bool) {
    if keeps_files { call.print(ANYTHING) } else { call.may_do_anything() }
}

/// docker, podman and docker-compose.
pub fn docker(call: &mut ProgramCall) {
    // Each level of subcommands has options of its own: `-f` is a file to `compose`, and a flag to its `logs`.
    let mut options = Options::leading(call.args, docker_options(call.name));
    let mut depth = 0;
    while let Some(&verb) = options.operands.get(depth) {
        depth += 1;
        let rest = options.after(depth).to_vec();
        let is_group = depth == 1 && is_docker_group(verb);
        let passes_on = matches!(verb, "run" | "exec" | "create");
        let read = if is_group || passes_on { Options::leading } else { Options::parse };
        options.continue_with(depth, read(&rest, docker_options(verb)));
        if !is_group {
            break;
        }
    }
    let options = call.adopt(options);
    let verb = depth.checked_sub(1).and_then(|last| options.operands.get(last));
    let keeps_files = match verb.copied().unwrap_or("help") {
        "ps" | "ls" | "list" | "images" | "logs" | "inspect" | "info" | "version" | "stats" | "top"
        | "port" | "history" | "diff" | "events" | "search" | "df" | "show" | "help" | "pull" => true,
        "config" => !options.has(["o", "output"]),
        _ => options.has(["help"]),
    };
    finish(call, keeps_files);
}

fn is_docker_group(verb: &str) -> bool {
    matches!(verb, "compose" | "container" | "image" | "volume" | "network" | "system" | "context" | "buildx")
}

/// The options that take a value at one level of subcommands.
fn docker_options(level: &str) -> Vec<&'static str> {
    names(match level {
        "docker" | "podman" => "c context H host l log-level config tlscacert tlscert tlskey connection url",
        "compose" | "docker-compose" => {
            "f file p project-name project-directory profile env-file ansi progress parallel"
        }
        "run" | "exec" | "create" => {
            "e env env-file v volume mount p publish u user w workdir name net network entrypoint platform
             h hostname l label m memory cpus restart add-host cap-add cap-drop device gpus pid pull"
        }
        "build" => "f file t tag target build-arg platform o output secret cache-from cache-to progress",
        "ps" | "ls" | "images" | "inspect" => "f filter format n last type",
        _ => "filter format n tail since until t time timeout signal o output",
    })
}

/// kubectl and oc.
pub fn kubectl(call: &mut ProgramCall) {
    let mut valued = names(
        "n namespace context cluster user kubeconfig s server token as as-group request-timeout v cache-dir
         certificate-authority client-certificate client-key tls-server-name o output l selector c container
         field-selector sort-by since tail timeout grace-period k kustomize replicas image type for template",
    );
    // To `logs` these are the flags for following, and for the previous container.
    if !call.args.contains(&"logs") {
        valued.extend(["f", "filename", "p", "patch"]);
    }
    let options = call.options(valued);
    let keeps_files = match options.operands[..] {
        ["get" | "describe" | "logs" | "top" | "explain" | "events" | "version" | "diff" | "wait", ..] => {
            true
        }
        ["api-resources" | "api-versions" | "auth" | "rollout", ..] | ["cluster-info"] => true,
        ["apply" | "create" | "delete" | "patch" | "scale" | "label" | "annotate", ..] => true,
        ["config", "view" | "current-context" | "get-contexts" | "get-clusters", ..] => true,
        _ => options.has(["h", "help"]),
    };
    finish(call, keeps_files);
}

pub fn helm(call: &mut ProgramCall) {
    let options = call.options(names(
        "n namespace kube-context kubeconfig kube-apiserver kube-token registry-config repository-config
         repository-cache f values set set-string set-file version o output timeout repo output-dir revision",
    ));
    let keeps_files = match options.operands[..] {
        _ if options.has(["output-dir", "dependency-update", "post-renderer"]) => false,
        ["list" | "ls" | "status" | "get" | "history" | "show" | "search" | "version" | "env", ..] => true,
        ["lint" | "template", ..] | ["repo" | "dependency", "list" | "ls", ..] => true,
        _ => options.has(["h", "help"]),
    };
    finish(call, keeps_files);
}

pub fn aws(call: &mut ProgramCall) {
    let options = call.options(names(
        "profile region output endpoint-url query color ca-bundle cli-read-timeout cli-connect-timeout
         cli-binary-format exclude include",
    ));
    // A `get-` operation may save what it gets to a file.
    let keeps_files = match options.operands[..] {
        ["s3", "ls", ..] | ["sts", "get-caller-identity"] | ["logs", "tail" | "filter-log-events", ..] => {
            true
        }
        [_, operation, ..] => operation.starts_with("describe-") || operation.starts_with("list-"),
        _ => false,
    };
    finish(call, keeps_files);
}

pub fn gcloud(call: &mut ProgramCall) {
    let options = call.options(names(
        "project account configuration billing-project impersonate-service-account format verbosity
         flags-file flatten filter limit sort-by zone region location",
    ));
    let is_query = |verb: &&str| matches!(*verb, "list" | "describe");
    let keeps_files = options.operands.iter().skip(1).take(3).any(is_query) && options.dashes.is_none();
    finish(call, keeps_files);
}

/// terraform and tofu.
pub fn terraform(call: &mut ProgramCall) {
    let valued = ["var", "var-file", "target", "replace", "out", "state", "backend-config", "parallelism"];
    let options = call.adopt(Options::unbundled(call.args, valued));
    if let Some(folder) = options.value(["chdir"]) {
        call.enter(folder);
    }
    match options.operands[..] {
        _ if options.has(["h", "help", "version"]) => call.only_reports(),
        ["fmt", ..] if options.has(["check"]) || options.value(["write"]) == Some("false") => {
            call.only_reports()
        }
        ["fmt", ..] => {
            options.paths_after(1).iter().filter(|&&name| name != "-").for_each(|name| call.change(name));
            call.print(ANYTHING);
        }
        ["version" | "validate" | "show" | "output" | "graph", ..] => call.print(ANYTHING),
        ["state" | "workspace", "list" | "show", ..] => call.print(ANYTHING),
        _ => call.may_do_anything(),
    }
}
