//! Any text as a shell command. The analysis only reads the disk, here from hookgate's own test data.
#![no_main]

#[path = "../../tests/properties/shell.rs"]
mod shell;

use std::path::Path;
use std::sync::LazyLock;

use hookgate::sys::env::Env;

static ENV: LazyLock<Env> = LazyLock::new(|| Env { home: None, ..Env::read(&hookgate::claude::ClaudeCode) });

libfuzzer_sys::fuzz_target!(
    init: assert!(!ENV.is_on_path("git"), "the analysis would ask git: use `make fuzz`, which hides it"),
    |text: &str| shell::check(text, Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata")), &ENV)
);
