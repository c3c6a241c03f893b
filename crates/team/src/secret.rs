//! A token's secret: `tacit_ORGANISATION_RANDOM`. It names its organisation, so checking it opens no other's roster.

use tacit_knowledge::{Digest, Id};

use crate::Result;

pub fn new(org: Id) -> Result<String> {
    Ok(format!("tacit_{org}_{}", data_encoding::HEXLOWER.encode(&random()?)))
}

/// Its organisation, and the hash that is stored. 256 random bits need no slow hash.
pub fn read(secret: &str) -> Option<(Id, Digest)> {
    let (org, _) = secret.strip_prefix("tacit_")?.split_once('_')?;
    Some((Id::parse(org)?, Digest::of(secret)))
}

pub fn random() -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}
