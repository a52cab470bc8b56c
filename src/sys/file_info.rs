//! What the file system says about a file, and the one stamp by which a change to it is noticed.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{AtFlags, Dir, DirEntry, FileType, Mode, OFlags, Timespec, Timestamps, UTIME_NOW};

use crate::base::digest::Digest;
use crate::base::time::Time;

const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// A file's metadata, as seconds and nanoseconds where it is a time.
#[derive(Clone, Copy, Debug)]
pub struct FileInfo {
    pub inode: u64,
    pub size: u64,
    pub modified: (i64, i64),
    /// When its content or its place last changed. No program can set this time.
    changed: (i64, i64),
    mode: u32,
}

/// An open folder. Looking up names in it is quicker than by their whole paths.
pub struct OpenFolder(File);

/// One name in an [`OpenFolder`].
pub struct FolderEntry(DirEntry);

impl FileInfo {
    /// For a link, that of the link itself.
    pub fn at(path: &Path) -> io::Result<Self> {
        path.symlink_metadata().map(|metadata| Self::of(&metadata))
    }

    pub fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            size: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
            mode: metadata.mode(),
        }
    }

    /// Sets the file's times to now, and so reads the file system's own clock.
    pub fn after_touching(file: &File) -> io::Result<Self> {
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        rustix::fs::futimens(file, &Timestamps { last_access: now, last_modification: now })?;
        file.metadata().map(|metadata| Self::of(&metadata))
    }

    /// Changes whenever the file does, as long as it [is settled](Self::is_settled).
    pub fn stamp(&self) -> Digest {
        Digest::of(&(self.inode, self.size, self.modified, self.changed))
    }

    /// File times tick coarsely, so a young file could change again without its times showing it.
    pub fn is_settled(&self, now: Time) -> bool {
        let has_whole_seconds = self.changed.1 == 0;
        let age = now.millis_since(Time(self.changed_nanos() / 1_000_000));
        age >= if has_whole_seconds { 2000 } else { 100 }
    }

    /// The change time, since the Unix epoch.
    pub fn changed_nanos(&self) -> i64 {
        self.changed.0.saturating_mul(NANOS_PER_SECOND).saturating_add(self.changed.1)
    }

    pub fn is_folder(&self) -> bool {
        FileType::from_raw_mode(self.mode as _).is_dir()
    }

    pub fn is_file(&self) -> bool {
        FileType::from_raw_mode(self.mode as _).is_file()
    }

    /// The one permission that git keeps.
    pub fn owner_may_execute(&self) -> bool {
        self.mode & 0o100 != 0
    }

    pub fn someone_may_execute(&self) -> bool {
        self.mode & 0o111 != 0
    }

    pub fn everyone_may_execute(&self) -> bool {
        self.mode & 0o111 == 0o111
    }
}

impl OpenFolder {
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?.into()))
    }

    /// The folder at `name`, a path inside this one. An empty name is this folder itself.
    pub fn inner(&self, name: &[u8]) -> io::Result<Self> {
        let name = if name.is_empty() { b"." } else { name };
        Ok(Self(
            rustix::fs::openat(&self.0, name, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?.into(),
        ))
    }

    /// The file at `name`, a path inside the folder. For a link, that of the link itself.
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub fn info(&self, name: &[u8]) -> io::Result<FileInfo> {
        let stat = rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?;
        Ok(FileInfo {
            inode: stat.st_ino,
            size: stat.st_size as u64,
            modified: (stat.st_mtime, stat.st_mtime_nsec as i64),
            changed: (stat.st_ctime, stat.st_ctime_nsec as i64),
            mode: stat.st_mode as u32,
        })
    }

    pub fn entries(&self) -> io::Result<Vec<FolderEntry>> {
        let entries = Dir::read_from(&self.0)?.filter_map(Result::ok).map(FolderEntry);
        Ok(entries.filter(|entry| !matches!(entry.name(), b"." | b"..")).collect())
    }
}

impl FolderEntry {
    pub fn name(&self) -> &[u8] {
        self.0.file_name().to_bytes()
    }
}
