//! Reading and replacing files without hanging on a FIFO, filling memory or losing content.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use signal_hook::consts::SIGXFSZ;

/// The largest state, config, script or artifact that is read.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

const LOCK_PATIENCE: Duration = Duration::from_secs(3);

/// Opens a regular file for reading, and refuses anything else at once.
pub fn open(path: &Path) -> io::Result<(File, fs::Metadata)> {
    open_with(path, OFlags::RDONLY)
}

/// Like [`open`], but a link is refused too.
pub fn open_unless_link(path: &Path) -> io::Result<(File, fs::Metadata)> {
    open_with(path, OFlags::RDONLY | OFlags::NOFOLLOW)
}

/// Makes an empty file, and fails if there is one.
pub fn create_new(path: &Path) -> io::Result<()> {
    open_with(path, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL).map(drop)
}

/// A new file is private to the user.
fn open_with(path: &Path, flags: OFlags) -> io::Result<(File, fs::Metadata)> {
    let flags = flags | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::RUSR | Mode::WUSR)?);
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("not a regular file")) }
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_up_to(path, MAX_FILE_BYTES)
}

pub fn read_up_to(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = open(path)?;
    check_size(metadata.len(), most_bytes)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn check_size(bytes: u64, most_bytes: u64) -> io::Result<()> {
    if bytes > most_bytes {
        return Err(io::Error::other(format!("larger than the limit of {} MB", most_bytes >> 20)));
    }
    Ok(())
}

/// A UTF-8 file's text, less its byte order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut text = String::from_utf8(read(path)?).map_err(|_| io::Error::other("not UTF-8 text"))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// Like [`read_text`], with `None` for a file that is not there. A dangling link is an error.
pub fn read_text_if_present(path: &Path) -> io::Result<Option<String>> {
    match read_text(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(error),
        Err(_) if path.is_symlink() => Err(io::Error::other("a link to a file that does not exist")),
        Err(_) => Ok(None),
    }
}

/// Replaces a file so that a reader, or a crash, finds the old content or the new.
/// The file keeps its permissions, and a link to it stays a link.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    survive_size_limit();
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // No error may name the draft: its name is random, and a cause is reported once by its text.
    let draft = tempfile::Builder::new()
        .prefix(".hookgate-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
        .map_err(|error| error.kind())?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().write_all(content)?;
    draft.persist(&path)?;
    Ok(())
}

/// Under `ulimit -f`, a write past the limit would kill the process. With a handler it is an error.
fn survive_size_limit() {
    static HANDLED: Once = Once::new();
    HANDLED.call_once(|| drop(signal_hook::flag::register(SIGXFSZ, Arc::default())));
}

/// Renames what cannot be used to a free name beside it, so that nothing is lost.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..=1000).map(|number| path.with_added_extension(format!("broken-{number}")));
    let free = names.find(|name| name.symlink_metadata().is_err()).ok_or(ErrorKind::AlreadyExists)?;
    fs::rename(path, &free).map(|()| free)
}

/// Takes the exclusive lock on `file`, until it is closed. A stuck holder costs a bounded wait.
pub fn lock(file: &File) -> io::Result<()> {
    lock_within(file, LOCK_PATIENCE)
}

/// For changing a file in `folder`. That file is replaced, so it cannot carry the lock, and a lock file
/// would be litter. The holder may be making a commit, hence the long wait.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let folder = File::open(folder)?;
    lock_within(&folder, 20 * LOCK_PATIENCE).map(|()| folder)
}

pub fn lock_within(file: &File, patience: Duration) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match fs2::FileExt::try_lock_exclusive(file) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            result => return result,
        }
        let waited = began.elapsed();
        if waited >= patience {
            return Err(io::Error::new(ErrorKind::TimedOut, "another process holds its lock"));
        }
        std::thread::sleep((waited / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)));
    }
}

/// Creates the folders above `path`, for the user's eyes only.
pub fn create_private_parent(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::DirBuilderExt;
    path.parent().map_or(Ok(()), |folder| fs::DirBuilder::new().recursive(true).mode(0o700).create(folder))
}

/// Opens one of hookgate's own records for reading and appending, and creates it if need be.
pub fn open_record(path: &Path) -> io::Result<(File, fs::Metadata)> {
    survive_size_limit();
    let flags = OFlags::RDWR | OFlags::APPEND | OFlags::CREATE;
    match open_with(path, flags) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create_private_parent(path).and_then(|()| open_with(path, flags))
        }
        opened => opened,
    }
}

/// The files below `top`, relative to it, less the folders to `skip`. `None` if there are over `most`.
pub fn walk(top: &Path, most: usize, skip: impl Fn(&OsStr) -> bool) -> Option<Vec<PathBuf>> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(top.join(&folder)).into_iter().flatten().flatten() {
            let name = entry.file_name();
            match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                true => folders.extend((!skip(&name)).then(|| folder.join(&name))),
                false => found.push(folder.join(name)),
            }
            if found.len() + folders.len() > most {
                return None;
            }
        }
    }
    Some(found)
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Makes a symbolic link, and fails if there is something in its place.
pub fn link(target: &str, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}
