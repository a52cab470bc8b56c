//! Reading text formats, with positions and within limits.

pub mod json;
pub mod markdown;
pub mod strict_json;
pub mod text;
pub mod tree;
pub mod yaml;
