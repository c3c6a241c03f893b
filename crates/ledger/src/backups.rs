//! Daily backups. Each is a compressed export, made only if the log has grown, and the last few are kept.
//!
//! Invariant: a backup is removed only once the one that replaces it is on the disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use parking_lot::{Mutex, MutexGuard};
use tacit_knowledge::Time;
use tacit_log::fail_point;

use crate::{DiskReserve, Error, Follower, Ledger, LedgerReader, Owner, Result, now};

const FOLDER: &str = "backups";
const SUFFIX: &str = ".jsonl.gz";
const UNFINISHED: &str = "unfinished";
/// A file that is there while the backups may hold something that has been erased.
const OUTDATED: &str = "outdated";

/// The right to write and remove backups. It can take the gate, but has no way to reach the maintenance lock.
pub struct LockedBackups<'a> {
    _locked: MutexGuard<'a, ()>,
    gate: &'a Mutex<()>,
    reader: LedgerReader,
    data: &'a Path,
    disk: &'a DiskReserve,
    kept: usize,
}

pub fn newest_backup(data: &Path) -> Option<PathBuf> {
    backups(data).pop()
}

/// Oldest first. Each is named `DAY-EVENTS.jsonl.gz`.
pub fn backups(data: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(data.join(FOLDER)).into_iter().flatten().flatten();
    let mut files: Vec<_> = files.map(|file| file.path()).filter(|file| name_of(file).ends_with(SUFFIX)).collect();
    files.sort();
    files
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Writes a backup to a temporary file, and renames it to `path` when it is complete. If `write` returns false, the
/// file is discarded.
pub fn write_durably(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<bool>) -> Result<bool> {
    let unfinished = path.with_file_name(UNFINISHED);
    let written = File::create(&unfinished).map_err(Error::from).and_then(|file| {
        let mut out = BufWriter::with_capacity(1 << 16, GzEncoder::new(file, Compression::new(3)));
        let is_wanted = write(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?.sync_all()?;
        Ok(is_wanted)
    });
    if !matches!(written, Ok(true)) {
        let _ = fs::remove_file(unfinished);
        return written;
    }
    fail_point("backing-up");
    fs::rename(unfinished, path)?;
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())?;
    Ok(true)
}

/// Notes that the backups hold erased text. Call it before the erasure is in the log, so that a crash cannot leave them
/// unmarked.
pub fn mark_outdated(data: &Path) -> io::Result<()> {
    let folder = data.join(FOLDER);
    if folder.exists() {
        File::create(folder.join(OUTDATED))?.set_modified(std::time::SystemTime::now())?;
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}

impl Ledger {
    pub fn lock_backups(&self) -> LockedBackups<'_> {
        let kept = if let Owner::Home { backups_kept } = self.owner { backups_kept } else { 0 };
        let Self { gate, data, disk, .. } = self;
        LockedBackups { _locked: self.backups.lock(), gate, reader: self.reader(), data, disk, kept }
    }

    /// The backups that still hold something erased, because no new one could be made.
    pub fn outdated_backups(&self) -> Vec<PathBuf> {
        if self.data.join(FOLDER).join(OUTDATED).exists() { backups(&self.data) } else { Vec::new() }
    }
}

impl LockedBackups<'_> {
    /// Makes the day's backup, if it is due.
    pub fn back_up(&self, now: Time, follower: &dyn Follower) -> Result<()> {
        self.replace_outdated(follower)?;
        if self.kept == 0 {
            return Ok(());
        }
        let (day, ending) = self.name_for(now)?;
        let is_made = |name: String| name.starts_with(&day) || name.ends_with(&ending);
        if newest_backup(self.data).as_deref().map(name_of).is_some_and(is_made) {
            return Ok(());
        }
        // An empty home gets no backup. After a lost log, that would push out the backups that are needed.
        let Some(new) = self.write_backup(now, follower)? else { return Ok(()) };
        let others = backups(self.data).into_iter().rev().filter(|file| *file != new);
        Ok(others.skip(self.kept - 1).try_for_each(fs::remove_file)?)
    }

    /// Replaces all outdated backups with one new one. Only erased and expired data is lost by that.
    pub(crate) fn replace_outdated(&self, follower: &dyn Follower) -> Result<()> {
        let folder = self.data.join(FOLDER);
        let marked = || folder.join(OUTDATED).metadata()?.modified();
        let gate = self.gate.lock();
        let Ok(mark) = marked() else { return Ok(()) };
        drop(gate);
        let is_wanted = self.kept > 0 && newest_backup(self.data).is_some();
        let new = if is_wanted { self.write_backup(now(), follower)? } else { None };
        let unfinished = Some(folder.join(UNFINISHED)).filter(|file| file.exists());
        backups(self.data)
            .into_iter()
            .filter(|file| Some(file) != new.as_ref())
            .chain(unfinished)
            .try_for_each(fs::remove_file)?;
        File::open(&folder)?.sync_all()?;
        // Another erasure may have come while the new one was written.
        let _gate = self.gate.lock();
        if marked()? == mark { Ok(fs::remove_file(folder.join(OUTDATED))?) } else { Ok(()) }
    }

    /// Writes a backup and returns its path, or `None` if there is nothing to back up.
    fn write_backup(&self, now: Time, follower: &dyn Follower) -> Result<Option<PathBuf>> {
        // A backup must not fill the disk.
        if self.disk.has_less_than(self.reader.log().bytes()? / 2) || self.disk.is_short() {
            return Err(Error::DiskFull);
        }
        let (folder, (day, ending)) = (self.data.join(FOLDER), self.name_for(now)?);
        fs::create_dir_all(&folder)?;
        let path = folder.join(day + &ending);
        let write =
            |out: &mut dyn Write| self.reader.export(out, follower).map(|held| held.learnings + held.observations > 0);
        Ok(write_durably(&path, write)?.then_some(path))
    }

    fn name_for(&self, now: Time) -> Result<(String, String)> {
        let day = jiff::Timestamp::from_microsecond(now.0).unwrap_or_default().strftime("%F").to_string();
        Ok((day, format!("-{}{SUFFIX}", self.reader.log().event_count()?)))
    }
}
