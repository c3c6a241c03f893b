//! What a person can ask of the ledger: a rebuild, a verification, an export and a salvage.

use std::io::Write;
use std::path::Path;

use tacit_ledger::{ExportSummary, Verification};
use tacit_log::Salvaged;

use crate::engine::LOG;
use crate::{Call, Engine, Result};

/// Replaces a home's damaged log with what can be read of it. Its daemon must not be running.
pub fn salvage(data: &Path) -> Result<Salvaged> {
    Ok(tacit_log::salvage(&data.join(LOG))?)
}

impl Engine {
    /// Makes the views again from the log, and returns how many events it has. Vectors that are sound are kept unless
    /// `embed_again` is set.
    pub fn rebuild(&self, call: &Call, embed_again: bool) -> Result<u64> {
        call.caller.must_be_person("rebuild the views")?;
        self.ledger.rebuild(self)?;
        if embed_again {
            self.discard_vectors()?;
        }
        Ok(self.ledger.event_count()?)
    }

    /// Rebuilds the views, after a read of them has failed.
    pub fn heal(&self) {
        self.ledger.heal(self);
    }

    pub(crate) fn compact_views(&self) -> Result<()> {
        self.ledger.paused(|| self.tidy_vectors())?;
        Ok(self.ledger.compact()?)
    }

    /// Removes the last copies of any text that was erased from the log.
    pub fn finish_erasure(&self) -> Result<()> {
        Ok(self.ledger.finish_erasure(self)?)
    }

    /// Checks the log's checksums, and compares the views with a replay of it.
    pub fn verify(&self, call: &Call) -> Result<Verification> {
        call.caller.must_be_person("verify the data")?;
        let mut verification = self.ledger.verify(self)?;
        if verification.log_faults.is_empty() {
            verification.view_faults.extend(self.ledger.paused(|| self.verify_vectors())?);
        }
        Ok(verification)
    }

    pub fn export(&self, call: &Call, out: &mut dyn Write) -> Result<ExportSummary> {
        call.caller.must_be_person("export")?;
        Ok(self.ledger.export(out, self)?)
    }
}
