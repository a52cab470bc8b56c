//! What holds for any text in the readers of hookgate's formats. The fuzzer checks the same.

use std::path::Path;
use std::rc::Rc;

use hookgate::claude::Hook;
use hookgate::claude::payload::Payload;
use hookgate::config::{self, Config, Problem};
use hookgate::lint::render::{self, Format};
use hookgate::lint::{self, SourceFile, Target};
use hookgate::pipeline::definition::Pipeline;
use hookgate::pipeline::findings::Severity;
use hookgate::pipeline::request::Request;
use hookgate::pipeline::state::State;
use hookgate::pipeline::verdict::{self, Reading, Scale};
use hookgate::pipeline::{findings, spec, task_list};

pub fn check(text: &str) {
    for reader in [payload, config, state, review, tasks, request, pipeline, settings] {
        reader(text);
    }
}

fn payload(text: &str) {
    for hook in [Hook::PreTool, Hook::PostAgent, Hook::Any] {
        let Ok(payload) = Payload::parse(text) else { return };
        drop(payload.into_event(hook));
    }
}

fn config(text: &str) {
    assert_located(&Config::default().apply(text, config::Source::Project), text);
}

fn state(text: &str) {
    let Ok(state) = State::parse(text) else { return };
    let saved = serde_json::to_string(&state).unwrap();
    assert_eq!(State::parse(&saved).unwrap().progress(), state.progress());
    state.all_retries().for_each(|retries| _ = state.spent(&retries));
    drop(state.tasks.cycle());
}

fn review(text: &str) {
    for scale in [Scale::Approval, Scale::PassFail] {
        for reading in [verdict::read(text, scale), verdict::read_labelled(text, scale)] {
            match reading {
                Reading::Unknown(line) => assert_line(line, text),
                Reading::Conflict(lines) => lines.into_iter().for_each(|line| assert_line(line, text)),
                Reading::Found(_) | Reading::Missing => {}
            }
        }
    }
    review_findings(text);
}

/// Each finding comes from a tag of its severity, and no later text hides or changes an earlier finding.
fn review_findings(text: &str) {
    let found = findings::read(text);
    for severity in Severity::ALL {
        let tags = text.to_ascii_uppercase().matches(&format!("[{}]", severity.word())).count();
        let reported = found.iter().filter(|finding| finding.severity == severity).count();
        assert!(reported <= tags, "{reported} findings from {tags} tags of {severity:?}");
    }
    let expected = findings::Finding {
        severity: Severity::Major,
        file: Some("src/net.rs".to_owned()),
        line: Some(40),
        description: "The socket leaks".to_owned(),
    };
    let review = format!("[MAJOR] The socket leaks — src/net.rs:40\n\nThe rest follows.\n\n{text}");
    assert_eq!(findings::read(&review).first(), Some(&expected));
}

fn tasks(text: &str) {
    let list = task_list::read(text);
    list.lines.values().for_each(|&line| assert_line(line, text));
    drop(list.tasks.cycle());
}

fn request(text: &str) {
    for request in Request::validate(text).into_iter().chain([Request::from_file(text)]) {
        let slug = request.slug();
        assert!(!slug.is_empty() && !slug.contains(['/', '\0', ' ']), "{slug:?} cannot name a folder");
        assert!(!request.title().contains('\n'));
        Request::from_file(&request.to_file());
    }
}

fn pipeline(text: &str) {
    drop(Pipeline::parse(text));
    let spec = spec::read(text, Config::default().limits);
    assert_located(&spec.problems, text);
    if !spec.problems.iter().any(Problem::is_fatal) {
        Pipeline::parse(&serde_json::to_string(&spec.pipeline).unwrap()).unwrap();
    }
}

fn settings(text: &str) {
    let (target, config) = (Target::of_text(text), Config::default());
    let lint = |source: &Rc<SourceFile>| lint::check(&target, source, &config, |_| false);
    let source = SourceFile::new(target.path().to_owned(), text.to_owned());
    let found = lint(&source);
    for format in [Format::Text, Format::Json, Format::Github] {
        assert!(!render::render(&found, format, false).contains('\u{1b}'));
    }
    if found.iter().any(|finding| finding.fix.is_some()) {
        let is_broken = |found: &[lint::Finding]| found.iter().any(|one| one.lint.id == "invalid-json");
        let (fixed, _) = lint::fix::settle(source, lint);
        assert!(is_broken(&found) || !is_broken(&lint(&fixed)), "a fix broke it: {}", fixed.text);
        assert_eq!(lint::fix::settle(fixed, lint).1, 0, "the fixes do not settle");
    }
}

/// Each problem points into the text, and its message names the line on which it begins.
fn assert_located(problems: &[Problem], text: &str) {
    for problem in problems {
        let Problem { span, message, .. } = problem;
        assert!(text.get(span.clone()).is_some(), "{span:?} is no part of the text: {message}");
        let line = 1 + text[..span.start].matches('\n').count();
        assert_eq!(problem.located(Path::new("file"), text), format!("file:{line}: {message}"));
    }
}

fn assert_line(line: usize, text: &str) {
    assert!((1..=text.split(['\n', '\r']).count()).contains(&line), "there is no line {line}");
}
