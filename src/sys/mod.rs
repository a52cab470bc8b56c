//! The operating system: the environment, files, processes and the terminal. Every Unix call is made here.

pub(crate) mod client;
pub mod env;
pub(crate) mod file_info;
pub(crate) mod files;
pub(crate) mod moment;
pub mod paths;
pub(crate) mod process;
pub(crate) mod terminal;
