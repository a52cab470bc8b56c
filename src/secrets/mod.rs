//! Recognising what must not be published: credentials in a text, and files that hold secrets.

mod credentials;
mod files;

pub use self::credentials::Credentials;
pub use self::files::{has_secret_content, has_secret_name, is_env_file_with_secrets};

use regex::bytes::{Regex, RegexBuilder};

/// Compiles one of this module's patterns. They match bytes, since a file may be in any encoding.
fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).unicode(false).build().expect("the pattern is a constant that the tests compile")
}
