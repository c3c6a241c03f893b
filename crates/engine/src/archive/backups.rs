//! A compressed export for each day on which the log grew, of which the last few are kept.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tacit_knowledge::Time;
use tacit_log::fail_point;

use crate::engine::now;
use crate::{Engine, Error, Result};

const FOLDER: &str = "backups";
const SUFFIX: &str = ".jsonl.gz";
const UNFINISHED: &str = "unfinished";

pub fn newest_backup(data: &Path) -> Option<PathBuf> {
    backups(data).pop()
}

/// Oldest first. Each is named `DAY-EVENTS.jsonl.gz`.
fn backups(data: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(data.join(FOLDER)).into_iter().flatten().flatten();
    let mut files: Vec<_> = files.map(|file| file.path()).filter(|file| name_of(file).ends_with(SUFFIX)).collect();
    files.sort();
    files
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Engine {
    pub(crate) fn back_up(&self, now: Time) -> Result<()> {
        if self.is_server || self.settings.backups_kept == 0 {
            return Ok(());
        }
        let _backups = self.backups.lock();
        let day = jiff::Timestamp::from_microsecond(now.0).unwrap_or_default().strftime("%F").to_string();
        let (ending, newest) = (format!("-{}{SUFFIX}", self.event_count()?), newest_backup(&self.data));
        if newest.as_deref().map(name_of).is_some_and(|name| name.starts_with(&day) || name.ends_with(&ending)) {
            return Ok(());
        }
        // It must not be what fills the disk.
        if self.room.has_less_than(self.log.bytes()? / 2) || self.room.is_short() {
            return Err(Error::DiskFull);
        }
        let (folder, name) = (self.data.join(FOLDER), format!("{day}{ending}"));
        fs::create_dir_all(&folder)?;
        if !self
            .write_backup(&folder.join(UNFINISHED))
            .inspect_err(|_| drop(fs::remove_file(folder.join(UNFINISHED))))?
        {
            // An empty home, as after its log was lost, does not push out the backups that have something.
            return Ok(fs::remove_file(folder.join(UNFINISHED))?);
        }
        fail_point("backing-up");
        fs::rename(folder.join(UNFINISHED), folder.join(&name))?;
        File::open(folder)?.sync_all()?;
        let others = backups(&self.data).into_iter().rev().filter(|file| name_of(file) != name);
        Ok(others.skip(self.settings.backups_kept - 1).try_for_each(fs::remove_file)?)
    }

    /// Returns whether it holds anything.
    fn write_backup(&self, path: &Path) -> Result<bool> {
        let mut out = BufWriter::with_capacity(1 << 16, GzEncoder::new(File::create(path)?, Compression::new(3)));
        let summary = self.write_export(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?.sync_all()?;
        Ok(summary.learnings + summary.observations > 0)
    }

    /// After an erasure. The log has all else that they had, but for what has expired, so one new backup does for them.
    pub(crate) fn replace_backups(&self) -> Result<()> {
        let (held, unfinished) = (self.backups.lock(), self.data.join(FOLDER).join(UNFINISHED));
        let earlier = Vec::from_iter(backups(&self.data).into_iter().chain(unfinished.exists().then_some(unfinished)));
        earlier.iter().try_for_each(fs::remove_file)?;
        drop(held);
        if !earlier.is_empty() {
            File::open(self.data.join(FOLDER))?.sync_all()?;
            if let Err(error) = self.back_up(now()) {
                tracing::error!(%error, "cannot make a backup in place of those that an erasure removed");
            }
        }
        Ok(())
    }
}
