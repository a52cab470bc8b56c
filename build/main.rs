//! Has the linker put the functions that usual calls run next to each other. Scattered over the binary,
//! they cost a page fault each, and page faults are most of what a hook call costs.
#![allow(
    clippy::disallowed_methods,
    clippy::print_stdout,
    reason = "this is how a build script talks to Cargo"
)]

use std::env;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const SCRIPT: &str = "build/function-order.ld";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let flag = format!("-T{}/{SCRIPT}", env::var("CARGO_MANIFEST_DIR")?);
    if env::var("PROFILE")? == "release" && links_with(&flag)? {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
    Ok(())
}

/// lld and GNU ld take the script. With mold, gold or Apple's linker, the binary keeps its plain order.
fn links_with(flag: &str) -> Result<bool, Box<dyn Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.current_dir(folder).args([
        "probe.rs",
        "--target",
        &env::var("TARGET")?,
        &format!("-Clink-arg={flag}"),
    ]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    Ok(rustc.output()?.status.success())
}
