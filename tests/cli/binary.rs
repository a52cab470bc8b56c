//! The executable itself.

use crate::support::Project;

#[test]
fn it_tells_its_version() {
    Project::new().hookgate(&["--version"]).assert_status(0).assert_stdout(env!("CARGO_PKG_VERSION"));
}

/// A dynamic executable names its loader in a program header.
#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64", target_endian = "little"))]
fn it_is_linked_statically() {
    const PT_LOAD: usize = 1;
    const PT_INTERP: usize = 3;
    let elf = std::fs::read(crate::support::BINARY).unwrap();
    let number =
        |at: usize, bytes: usize| elf[at..at + bytes].iter().rfold(0, |n, &b| n << 8 | usize::from(b));
    let (table, entry_size, entries) = (number(0x20, 8), number(0x36, 2), number(0x38, 2));
    let kinds: Vec<_> = (0..entries).map(|index| number(table + index * entry_size, 4)).collect();

    assert!(kinds.contains(&PT_LOAD), "no program headers were found");
    assert!(
        !kinds.contains(&PT_INTERP),
        "hookgate is linked dynamically; is the C library's libc.a installed?"
    );
}

#[test]
fn completions_name_the_commands() {
    let project = Project::without_git();
    for shell in ["bash", "zsh", "fish"] {
        project.hookgate(&["completions", shell]).assert_status(0).assert_stdout("uninstall");
    }
    project.hookgate(&["completions", "csh"]).assert_status(64);
}
