//! The checks on commands.
