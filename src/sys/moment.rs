//! The file system's own clock, for times that are compared with the change times of files.

use std::fs::{File, Metadata};
use std::io;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::file_info::FileInfo;

/// Linux moves the clock of files on at least every 10 ms. Slower clocks are not waited for.
const LONGEST_TICK: Duration = Duration::from_millis(12);

/// Nanoseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Moment(pub i64);

impl Moment {
    pub const NEVER: Self = Self(i64::MAX);

    pub fn seconds(self) -> i64 {
        self.0 / 1_000_000_000
    }

    /// When the file's content or place last changed. No program can set this time.
    pub fn of_change(file: &Metadata) -> Self {
        Self(FileInfo::of(file).changed_nanos())
    }

    pub fn of_birth(file: &Metadata) -> Option<Self> {
        let since_epoch = file.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
        since_epoch.as_nanos().try_into().ok().map(Self)
    }

    /// No later than any change that is to come. Where the clock is coarse, one just before has the same time.
    pub fn of_touching(file: &File) -> io::Result<Self> {
        // Linux gives a precise time only to a file that already has the time of the present tick.
        touch(file).and_then(|_| touch(file))
    }

    /// Later than every change so far. Where the clock is coarse, it is also later than one just after it.
    pub fn just_ahead(file: &File) -> io::Result<Self> {
        let first = touch(file)?;
        Ok(touch(file)?.max(Self(first.0.saturating_add(1))))
    }

    /// Later than every change so far, and no later than any that is to come. It may wait for the clock.
    pub fn next_tick(file: &File) -> io::Result<Self> {
        let (first, began) = (touch(file)?, Instant::now());
        loop {
            let now = touch(file)?;
            if now > first || began.elapsed() > LONGEST_TICK {
                return Ok(now);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

fn touch(file: &File) -> io::Result<Moment> {
    FileInfo::after_touching(file).map(|file| Moment(file.changed_nanos()))
}
