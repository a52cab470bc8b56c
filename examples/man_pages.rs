//! Writes a man page for each command into the folder given. As an example it stays out of the binary.

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).context("usage: man_pages FOLDER")?;
    clap_mangen::generate_to(hookgate::cli::command(), &folder)
        .with_context(|| format!("cannot write to {}", folder.display()))
}
