//! Checks anchors against the disk.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use tacit_knowledge::{Anchor, Digest, Fingerprint, Freshness};

use crate::content::{self, Unreadable};
use crate::fingerprint;

/// Two saves within one tick of a file system's clock leave the same times, and the coarsest tick is two seconds.
const TRUSTED_AFTER_SECONDS: i64 = 3;
/// Beyond this many files, what is known is dropped and found out again.
const MOST_FILES: usize = 100_000;

#[derive(Default)]
pub struct Inspector {
    files: Mutex<HashMap<PathBuf, Known>>,
}

struct Known {
    /// `None` if the file was read too soon after a change for its times to be trusted.
    stamp: Option<Stamp>,
    content: Digest,
    verdicts: HashMap<Fingerprint, Freshness>,
}

#[derive(PartialEq)]
struct Stamp {
    inode: (u64, u64),
    size: u64,
    modified: (i64, i64),
    /// Programs can set the modification time back, but not this one.
    changed: (i64, i64),
}

impl Inspector {
    /// How the anchor stands in the checkout at `root`, now.
    pub fn freshness(&self, root: &Path, anchor: &Anchor) -> Freshness {
        let file = root.join(&anchor.path);
        let verdict = |fingerprint| match self.verdict(root, &file, fingerprint) {
            Ok(freshness) => freshness,
            Err(Unreadable::Missing | Unreadable::Outside | Unreadable::NotAFile) => Freshness::Withdrawn,
            Err(Unreadable::TooLarge) => Freshness::Stale,
            Err(Unreadable::Other(_)) => Freshness::Unchecked,
        };
        anchor.accepted.iter().map(verdict).min().unwrap_or(Freshness::Stale)
    }

    /// A digest of the file, if it can be read.
    pub fn content(root: &Path, path: &str) -> Option<Digest> {
        content::read(root, &root.join(path)).ok().map(Digest::of)
    }

    fn verdict(&self, root: &Path, file: &Path, fingerprint: &Fingerprint) -> Result<Freshness, Unreadable> {
        let known_if = |holds: &dyn Fn(&Known) -> bool| {
            self.files
                .lock()
                .get(file)
                .filter(|known| holds(known))
                .and_then(|known| known.verdicts.get(fingerprint).copied())
        };
        // The stamp is taken first: a save during the read then makes it differ next time.
        let stamp = Stamp::of(&file.metadata()?);
        if let Some(verdict) = known_if(&|known| known.stamp.as_ref() == Some(&stamp)) {
            return Ok(verdict);
        }
        let stamp = stamp.is_settled().then_some(stamp);
        let bytes = content::read(root, file)?;
        let content = Digest::of(&bytes);
        let verdict = known_if(&|known| known.content == content).unwrap_or_else(|| {
            match fingerprint::is_found(fingerprint, &bytes) {
                Some(true) => Freshness::Fresh,
                Some(false) => Freshness::Stale,
                None => Freshness::Unchecked,
            }
        });

        let mut files = self.files.lock();
        if files.len() >= MOST_FILES {
            files.clear();
        }
        let mut verdicts =
            files.remove(file).filter(|known| known.content == content).map(|known| known.verdicts).unwrap_or_default();
        verdicts.insert(fingerprint.clone(), verdict);
        files.insert(file.into(), Known { stamp, content, verdicts });
        Ok(verdict)
    }
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: (metadata.dev(), metadata.ino()),
            size: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    fn is_settled(&self) -> bool {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
        self.modified.0.max(self.changed.0) < now - TRUSTED_AFTER_SECONDS
    }
}
