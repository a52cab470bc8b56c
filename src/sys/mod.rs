//! The operating system: the environment, files, processes and the terminal. Every Unix call is made here.

pub mod client;
pub mod env;
pub mod file_info;
pub mod files;
pub mod paths;
pub mod process;
pub mod terminal;
