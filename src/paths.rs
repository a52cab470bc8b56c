//! Where a path really leads, whether or not its last parts exist yet.

use std::path::{Component, Path, PathBuf};

/// The kernel gives up at this many links too.
const MAX_LINKS: u32 = 40;

/// Makes `path` absolute against `base`, resolving `..` and symbolic links as the kernel would.
pub fn resolve(base: &Path, path: &Path) -> PathBuf {
    resolve_with(base, path, &|link| std::fs::read_link(link).ok())
}

/// [`resolve`] over any source of link targets.
pub fn resolve_with(base: &Path, path: &Path, read_link: &dyn Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    let mut resolved = PathBuf::from("/");
    walk(&mut resolved, &base.join(path), read_link, &mut { MAX_LINKS });
    resolved
}

fn walk(at: &mut PathBuf, path: &Path, read_link: &dyn Fn(&Path) -> Option<PathBuf>, links_left: &mut u32) {
    for component in path.components() {
        match component {
            Component::RootDir => *at = PathBuf::from("/"),
            Component::ParentDir => drop(at.pop()),
            Component::Normal(name) => {
                at.push(name);
                // /dev/stdout and its kin would lead to this process's streams, not the command's.
                if *links_left > 0
                    && !is_device(at)
                    && let Some(target) = read_link(at)
                {
                    *links_left -= 1;
                    at.pop();
                    walk(at, &target, read_link, links_left);
                }
            }
            Component::CurDir | Component::Prefix(_) => {}
        }
    }
}

/// Whether a resolved path names a device or a process's stream rather than a stored file.
pub fn is_device(path: &Path) -> bool {
    (path.starts_with("/dev") && !path.starts_with("/dev/shm")) || path.starts_with("/proc")
}

/// `path` as a person in `root` would write it.
pub fn shown(path: &Path, root: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        Ok(inside) => inside.display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_followed_before_dot_dot_applies() {
        let read_link = |path: &Path| match path.to_str()? {
            "/p/link" => Some(PathBuf::from("src/deep")),
            "/p/loop" => Some(PathBuf::from("loop")),
            "/dev/stdout" => Some(PathBuf::from("/p/log")),
            _ => None,
        };
        for (path, expected) in [
            ("link/../new.rs", "/p/src/new.rs"),
            ("missing/../link/a", "/p/src/deep/a"),
            ("../../..", "/"),
            ("loop/a", "/p/loop/a"),
            ("/dev/stdout", "/dev/stdout"),
        ] {
            assert_eq!(resolve_with(Path::new("/p"), Path::new(path), &read_link), Path::new(expected));
        }
    }
}
