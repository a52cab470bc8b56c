//! Runs a case and its yardstick in turns, so that noise falls on both alike.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::Case;
use crate::support::{Project, source_path};

const EMPTY_PROGRAM: &str =
    "#include <unistd.h>\nint main(void) { static char b[65536]; while (read(0, b, sizeof b) > 0); }";
/// The binary that `cargo bench` builds gets the features of the test dependencies, whose tables make it
/// start more slowly. So `make bench` builds this one, and the benchmark under another profile.
const SHIPPED: &str = "target/release/hookgate";
const WARM_UP_ROUNDS: usize = 3;
const LEAST_ROUNDS: usize = 12;
const MOST_ROUNDS: usize = 400;
const TIME_PER_CASE: Duration = Duration::from_secs(1);

pub struct Bench {
    floor: PathBuf,
    hookgate: PathBuf,
    _tools: Project,
}

pub struct Figures {
    pub milliseconds: f64,
    /// The median of the rounds' ratios.
    pub ratio: f64,
    /// `None` without GNU time.
    pub megabytes: Option<f64>,
}

impl Bench {
    pub fn new() -> Self {
        let tools = Project::without_git();
        tools.write("floor.c", EMPTY_PROGRAM);
        // A copy starts faster than a linker's output, so both are copied.
        tools.sh("cc -O2 -static -o linked floor.c 2>/dev/null || cc -O2 -o linked floor.c; cp linked floor");
        fs::copy(source_path(SHIPPED), tools.path("hookgate")).unwrap();
        Self { floor: tools.path("floor"), hookgate: tools.path("hookgate"), _tools: tools }
    }

    pub fn measure(&self, case: &Case) -> Figures {
        prepare(case);
        let yardstick = || match case.yardstick {
            Some(words) => time(command(case, words[0].as_ref()).args(&words[1..]), 0),
            None => time(&mut command(case, self.floor.as_ref()), 0),
        };
        let (mut times, mut ratios, began) = (Vec::new(), Vec::new(), Instant::now());
        while times.len() < LEAST_ROUNDS || (times.len() < MOST_ROUNDS && began.elapsed() < TIME_PER_CASE) {
            let first = (times.len() % 2 == 0).then(yardstick);
            let ours = self.time(case);
            times.push(ours);
            ratios.push(ours / first.unwrap_or_else(yardstick));
        }
        let [seconds, ratio] = [times, ratios].map(|mut values| median(&mut values[WARM_UP_ROUNDS..]));
        Figures { milliseconds: seconds * 1000.0, ratio, megabytes: self.peak_memory(case) }
    }

    fn peak_memory(&self, case: &Case) -> Option<f64> {
        let report = case.project.root.join("memory");
        self.run_under(case, &["/usr/bin/time", "-f", "%M", "-o", report.to_str()?]).ok()?;
        Some(fs::read_to_string(report).ok()?.lines().last()?.parse::<f64>().ok()? / 1024.0)
    }

    /// Makes the call once through `wrapper`, with the caches and records that earlier calls leave.
    pub fn run_under(&self, case: &Case, wrapper: &[&str]) -> io::Result<ExitStatus> {
        prepare(case);
        for _ in 0..WARM_UP_ROUNDS {
            self.time(case);
        }
        (case.reset)(&case.project);
        command(case, wrapper[0].as_ref()).args(&wrapper[1..]).arg(&self.hookgate).args(&case.args).status()
    }

    fn time(&self, case: &Case) -> f64 {
        (case.reset)(&case.project);
        time(command(case, self.hookgate.as_ref()).args(&case.args), case.status)
    }
}

fn prepare(case: &Case) {
    case.project.write("../stdin", &case.stdin);
    // Caches do not trust files that have only just been written.
    std::thread::sleep(Duration::from_millis(150));
}

fn command(case: &Case, program: &std::ffi::OsStr) -> Command {
    let mut command = case.project.program(program);
    let discard = || Stdio::from(File::create("/dev/null").unwrap());
    command.env_remove("HOOKGATE_NOW").stdin(File::open(case.project.root.join("stdin")).unwrap());
    command.stdout(discard()).stderr(discard());
    command
}

fn time(command: &mut Command, expected: i32) -> f64 {
    let began = Instant::now();
    let status = command.status().unwrap();
    let took = began.elapsed();
    assert_eq!(status.code(), Some(expected), "{command:?}");
    took.as_secs_f64()
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
