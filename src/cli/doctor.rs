//! `hookgate doctor`: are my guards really on?

use anyhow::Result;

use crate::base::exit::Exit;
use crate::doctor::{self, Diagnosis, Health};
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::{one_line, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    // The hooks of a session that starts here are given this folder.
    let env = Env { project_dir: env.project_dir.clone().or(env.cwd.clone()), ..env.clone() };
    let diagnoses = doctor::examine(&Project::current(&env)?, &env, super::lint::is_subcommand);
    let is_well = diagnoses.iter().all(|diagnosis| diagnosis.status != Health::Problem);
    if args.json {
        say_json(&diagnoses)?;
    } else {
        diagnoses.iter().for_each(print);
        say(if is_well { "The guards are on." } else { "Some guards are not on." });
    }
    Ok(if is_well { Exit::Done } else { Exit::Failed })
}

fn print(diagnosis: &Diagnosis) {
    let mark = match diagnosis.status {
        Health::Ok => '✓',
        Health::Note => '!',
        Health::Problem => '✗',
    };
    say(&one_line(&format!("{mark} {}: {}", diagnosis.check, diagnosis.message)));
    diagnosis.remedy.iter().for_each(|remedy| say(&one_line(&format!("    remedy: {remedy}"))));
}
