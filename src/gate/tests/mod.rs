//! The verdicts, on results that are made up.
