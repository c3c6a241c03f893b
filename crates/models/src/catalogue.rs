//! The models that can be chosen, and where their files are.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";

#[derive(Debug, PartialEq, Eq)]
pub struct PinnedFile {
    pub name: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

/// A model on Hugging Face, pinned to a commit.
#[derive(Debug, PartialEq, Eq)]
pub struct Published {
    pub repository: &'static str,
    pub(crate) commit: &'static str,
    pub(crate) files: [PinnedFile; 3],
}

static DEFAULT: Published = Published {
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: [
        PinnedFile {
            name: CONFIG,
            size: 612,
            sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        },
        PinnedFile {
            name: TOKENIZER,
            size: 466_247,
            sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        },
        PinnedFile {
            name: WEIGHTS,
            size: 90_868_376,
            sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ],
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Model {
    Published(&'static Published),
    Folder(PathBuf),
}

impl Model {
    /// Reads `default`, `none` or a folder's absolute path.
    pub fn parse(name: &str) -> Result<Option<Self>> {
        match name {
            "none" => Ok(None),
            "default" => Ok(Some(Self::Published(&DEFAULT))),
            _ if Path::new(name).is_absolute() => Ok(Some(Self::Folder(name.into()))),
            _ => Err(Error::UnknownName(name.into())),
        }
    }

    pub fn folder(&self) -> PathBuf {
        match self {
            Self::Published(published) => published.folder(),
            Self::Folder(folder) => folder.clone(),
        }
    }

    /// What a person would call it.
    pub fn title(&self) -> String {
        match self {
            Self::Published(published) => published.repository.into(),
            Self::Folder(folder) => folder.display().to_string(),
        }
    }

    /// The bytes that [`Self::download`] would have to fetch, going by the sizes of the files that are here.
    pub fn missing_bytes(&self) -> u64 {
        let Self::Published(published) = self else { return 0 };
        let is_here =
            |file: &PinnedFile| published.folder().join(file.name).metadata().is_ok_and(|m| m.len() == file.size);
        published.files.iter().filter(|file| !is_here(file)).map(|file| file.size).sum()
    }

    /// A file's content and its SHA-256, which for a published model must be the pinned one.
    pub(crate) fn read(&self, name: &str) -> Result<(Vec<u8>, String)> {
        let path = self.folder().join(name);
        let content = std::fs::read(&path).map_err(|source| match self {
            Self::Published(published) if !path.exists() => Error::NotDownloaded(published.repository),
            _ => Error::file(&path)(source),
        })?;
        let digest = sha256(&content);
        match self {
            Self::Published(published) if !published.files.iter().any(|f| f.name == name && f.sha256 == digest) => {
                Err(Error::Checksum(path))
            }
            _ => Ok((content, digest)),
        }
    }
}

impl Published {
    /// Its place in the Hugging Face cache, where other programs find it too.
    pub(crate) fn cache(&self) -> PathBuf {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_cache =
            || etcetera::base_strategy::Xdg::new().map_or_else(|_| std::env::temp_dir(), |xdg| xdg.cache_dir());
        let home = || variable("HF_HOME").unwrap_or_else(|| user_cache().join("huggingface"));
        let hub = variable("HF_HUB_CACHE").unwrap_or_else(|| home().join("hub"));
        hub.join(format!("models--{}", self.repository.replace('/', "--")))
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.cache().join("snapshots").join(self.commit)
    }
}

pub fn sha256(content: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(content))
}
