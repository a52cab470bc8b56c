//! Any text as each of the formats that hookgate reads.
#![no_main]

#[path = "../../tests/properties/formats.rs"]
mod formats;

libfuzzer_sys::fuzz_target!(|text: &str| formats::check(text));
