//! Where a path really leads, whether or not its last parts exist yet.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

/// The kernel gives up at this many links too.
const MAX_LINKS: u32 = 40;

/// Makes `path` absolute against `base`, resolving `..` and symbolic links as the kernel would.
pub fn resolve(base: &Path, path: &Path) -> PathBuf {
    resolve_with(base, path, &|link| std::fs::read_link(link).ok())
}

/// [`resolve`] for a `base` that is resolved already.
pub fn resolve_in(base: &Path, path: &Path) -> PathBuf {
    resolve_from(base, path, &|link| link.read_link().ok())
}

/// [`resolve`] over any source of link targets.
pub fn resolve_with(base: &Path, path: &Path, read_link: &dyn Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    resolve_from(Path::new("/"), &base.join(path), read_link)
}

/// [`resolve_with`] for a `base` that is resolved already.
pub fn resolve_from(base: &Path, path: &Path, read_link: &dyn Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    let mut resolved = base.to_owned();
    walk(&mut resolved, path, read_link, &mut { MAX_LINKS });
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
    let is_in = |folder: &str| holds(Path::new(folder), path);
    (is_in("/dev") && !is_in("/dev/shm")) || is_in("/proc")
}

/// `Path::starts_with` for two resolved paths, which need not be parsed.
pub fn holds(folder: &Path, path: &Path) -> bool {
    let (folder, path) = (folder.as_os_str().as_bytes(), path.as_os_str().as_bytes());
    path.strip_prefix(folder).is_some_and(|rest| folder == b"/" || matches!(rest, [] | [b'/', ..]))
}

/// `Path::ancestors` for a resolved path, which need not be parsed.
pub fn upwards(path: &Path) -> impl Iterator<Item = &Path> {
    let bytes = path.as_os_str().as_bytes();
    let folders = memchr::memrchr_iter(b'/', bytes).map(|slash| &bytes[..slash.max(1)]);
    let folders = folders.filter(|folder| folder.len() < bytes.len());
    [path].into_iter().chain(folders.map(|folder| Path::new(OsStr::from_bytes(folder))))
}

/// The path with these bytes, as git or the file system gives them.
pub fn from_bytes(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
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
    fn the_short_cuts_agree_with_the_standard_library() {
        let resolved = ["/", "/a", "/ab", "/a/b", "/a/b c/é"].map(Path::new);
        for path in resolved {
            assert!(upwards(path).eq(path.ancestors()), "{path:?}");
            assert!(
                resolved.iter().all(|folder| holds(folder, path) == path.starts_with(folder)),
                "{path:?}"
            );
        }
    }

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
