//! The names in a tar file that is not compressed.

use std::path::Path;

use crate::sys::files;

const BLOCK: usize = 512;
const MAX_BYTES: u64 = 1 << 20;
const MAX_MEMBERS: usize = 200;

/// The names of the files in `archive`. `None` if it is large, or holds anything but files and folders.
pub fn files_in(archive: &Path) -> Option<Vec<String>> {
    let bytes = files::read_up_to(archive, MAX_BYTES).ok()?;
    let mut names = Vec::new();
    let mut at = 0;
    while names.len() <= MAX_MEMBERS {
        let header = bytes.get(at..)?.get(..BLOCK)?;
        if header[0] == 0 {
            return Some(names);
        }
        let is_known_format = header[257..].starts_with(b"ustar");
        let has_long_name = header[345] != 0;
        if !is_known_format || has_long_name {
            return None;
        }
        match header[156] {
            b'0' => names.push(field(&header[..100])?.to_owned()),
            // A folder, and the comment that `git archive` begins with.
            b'5' | b'g' => {}
            _ => return None,
        }
        let size = usize::from_str_radix(field(&header[124..136])?.trim(), 8).ok()?;
        at = at.checked_add(BLOCK + size.checked_next_multiple_of(BLOCK)?)?;
    }
    None
}

/// The text before the first NUL.
fn field(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes.split(|&byte| byte == 0).next()?).ok()
}
