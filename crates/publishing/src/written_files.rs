//! The files that one publishing wrote, with what they held before.

use std::fs;
use std::path::PathBuf;

use tacit_access::{Error, Result};

use crate::record::RECORD;
use crate::text_file::TextFile;

pub struct WrittenFiles {
    pub(crate) root: PathBuf,
    pub(crate) files: Vec<TextFile>,
}

impl WrittenFiles {
    pub fn paths(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.path.as_str()).collect()
    }

    /// Fails if a file no longer holds what was written.
    pub fn check_unchanged(&self) -> Result<()> {
        for written in &self.files {
            let now = TextFile::open(&self.root, &written.path)?;
            if (&now.path, &now.text) != (&written.path, &written.text) {
                return Err(Error::PublishedFileChanged(written.path.clone()));
            }
        }
        Ok(())
    }

    /// Gives each file its earlier content, and removes those that were new.
    pub fn put_back(&self) -> Result<()> {
        let with_earlier_text = |file: &TextFile| {
            let mut earlier = file.clone();
            earlier.text = file.before.clone()?;
            Some(earlier)
        };
        let earlier = Vec::from_iter(self.files.iter().filter_map(with_earlier_text));
        let staged = earlier.iter().map(TextFile::stage).collect::<Result<Vec<_>>>()?;
        staged.into_iter().try_for_each(|file| file.commit())?;
        for new in self.files.iter().filter(|file| file.before.is_none()) {
            let path = self.root.join(&new.path);
            fs::remove_file(&path).map_err(|error| new.refuse(error))?;
            // The record's folder stays if it holds anything else.
            let _ = path.parent().filter(|_| new.path == RECORD).map(fs::remove_dir);
        }
        Ok(())
    }
}
