//! Reads `config.toml` and merges it over `config/default.toml`. Only keys that the default file has are accepted.

use std::io::ErrorKind;
use std::num::{NonZeroU8, NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tacit_engine::{EngineSettings, Model};
use toml::Table;

mod curation;
mod server;

pub use server::Server;

pub const DEFAULTS: &str = include_str!("../../config/default.toml");
const NEW_FILE: &str = "# Tacit's configuration. `tacitd --defaults` prints every key, with what it does.\n[model]\n";

#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", path.display())]
pub struct Error {
    path: PathBuf,
    why: String,
}

#[derive(Deserialize)]
pub struct Config {
    model: ModelChoice,
    recall: Recall,
    hooks: Hooks,
    receipts: Receipts,
    retention: Retention,
    backups: Backups,
    pub server: Server,
    curation: curation::Curation,
    #[serde(skip)]
    taxonomy: tacit_engine::Taxonomy,
    pub logs: Logs,
}

#[derive(Deserialize)]
struct ModelChoice {
    #[serde(deserialize_with = "model")]
    name: Option<Model>,
}

#[derive(Deserialize)]
struct Recall {
    budget: NonZeroU32,
}

/// Hooks read this table themselves. The daemon only validates it, because a hook cannot report a mistake.
#[derive(Deserialize)]
struct Hooks {
    deadline_milliseconds: u64,
}

#[derive(Deserialize)]
struct Receipts {
    keep_days: NonZeroU16,
}

#[derive(Deserialize)]
struct Retention {
    observation_days: NonZeroU16,
    source_change_days: NonZeroU16,
}

#[derive(Deserialize)]
struct Backups {
    keep: u8,
}

#[derive(Deserialize)]
pub struct Logs {
    pub level: Level,
    pub file_kilobytes: NonZeroU32,
    pub older_files: NonZeroU8,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let config = text_of(path).and_then(|text| Self::parse(text.as_deref().unwrap_or_default()));
        let config = config.map_err(|why| Error { path: path.into(), why })?;
        Ok(Self { taxonomy: curation::taxonomy(&path.with_file_name("banks"))?, ..config })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let describe = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        let mut table: Table = DEFAULTS.parse().map_err(describe)?;
        let known = keys_of(&table, "");
        merge(&mut table, text.parse().map_err(describe)?, "").map_err(|key| unknown(&key, &known))?;
        let config: Self = table.try_into().map_err(|error| describe(error).replace('\n', " "))?;
        if !(1..=4_000).contains(&config.hooks.deadline_milliseconds) {
            return Err("hooks.deadline_milliseconds is from 1 to 4000".into());
        }
        config.curation.check().and(config.server.check()).map(|()| config)
    }

    pub fn settings(&self, home: &tacit_api::Home) -> EngineSettings {
        let guard_words = home.guard_words_file();
        let days = |days: NonZeroU16| Duration::from_hours(24 * u64::from(days.get()));
        EngineSettings {
            curation: self.curation.settings(self.taxonomy.clone()),
            model: self.model.name.clone(),
            budget: self.recall.budget.get() as usize,
            receipts_kept: days(self.receipts.keep_days),
            observations_kept: days(self.retention.observation_days),
            source_changes_kept: days(self.retention.source_change_days),
            backups_kept: self.backups.keep.into(),
            publish_guard_words: Arc::new(move |lists| tacit_api::guard_words::write(&guard_words, lists)),
        }
    }

    pub fn nightly_at(&self) -> jiff::civil::Time {
        self.curation.nightly_at
    }

    pub fn deadline(&self) -> Duration {
        Duration::from_secs(self.server.deadline_seconds.get().into())
    }
}

/// Sets one key, and keeps the rest of the file as its owner wrote it.
pub fn save(path: &Path, [table, key]: [&str; 2], value: &str) -> Result<(), Error> {
    let save = || -> Result<(), Box<dyn std::error::Error>> {
        let text = text_of(path)?.unwrap_or_else(|| NEW_FILE.into());
        Config::parse(&text)?;
        let mut document: toml_edit::DocumentMut = text.parse()?;
        let mut value = toml_edit::Value::from(value);
        let item = &mut document.entry(table).or_insert_with(toml_edit::table)[key];
        if let Some(earlier) = item.as_value() {
            *value.decor_mut() = earlier.decor().clone();
        }
        *item = value.into();

        // Follow symbolic links, because the file may be a link into someone's dotfiles.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(tacit_platform::files::write_atomically(&path, document.to_string().as_bytes())?)
    };
    save().map_err(|why| Error { path: path.into(), why: why.to_string() })
}

fn text_of(path: &Path) -> Result<Option<String>, String> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').into())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == ErrorKind::InvalidData => Err("it is not UTF-8; save it as UTF-8".into()),
        Err(error) => Err(error.to_string()),
    }
}

/// Fails with the first key that `defaults` does not have.
fn merge(defaults: &mut Table, own: Table, prefix: &str) -> Result<(), String> {
    for (key, value) in own {
        match (defaults.get_mut(&key), value) {
            (Some(toml::Value::Table(defaults)), toml::Value::Table(own)) => {
                merge(defaults, own, &format!("{prefix}{key}."))?
            }
            (Some(default), value) if !default.is_table() => *default = value,
            (_, toml::Value::Table(own)) if !own.is_empty() => {
                return Err(keys_of(&own, &format!("{prefix}{key}.")).swap_remove(0));
            }
            _ => return Err(format!("{prefix}{key}")),
        }
    }
    Ok(())
}

fn keys_of(table: &Table, prefix: &str) -> Vec<String> {
    let keys = table.iter().flat_map(|(key, value)| match value.as_table().filter(|table| !table.is_empty()) {
        Some(table) => keys_of(table, &format!("{prefix}{key}.")),
        None => vec![format!("{prefix}{key}")],
    });
    keys.collect()
}

fn unknown(key: &str, known: &[String]) -> String {
    let likeness = |other: &&String| {
        other
            .split('.')
            .chain([other.as_str()])
            .map(|part| strsim::normalized_damerau_levenshtein(key, part))
            .fold(0.0, f64::max)
    };
    match known.iter().filter(|other| likeness(other) > 0.6).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("there is no key `{key}`; did you mean `{nearest}`?"),
        None => format!("there is no key `{key}`"),
    }
}

fn model<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Model>, D::Error> {
    Model::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_key() {
        for (text, expected) in [
            ("[recall]\nbugdet = 5", "no key `recall.bugdet`; did you mean `recall.budget`?"),
            ("[recal]\nbudget = 5", "no key `recal.budget`; did you mean `recall.budget`?"),
            ("budget = 5", "did you mean `recall.budget`?"),
            ("model = 'default'", "did you mean `model.name`?"),
            ("[consent]\nuse = true", "no key `consent.use`"),
            ("[recall]\nbudget = 0", "recall.budget"),
            ("[logs]\nlevel = 'loud'", "logs.level"),
            ("[model]\nname = 'huge'", "no model called `huge`"),
            ("[curation]\nnightly_at = '25:00'", "curation.nightly_at"),
            ("[curation]\nassessor = 'openai'", "needs curation.url"),
            ("\n[logs", "line 2"),
            ("[server]\nlisten = '7420'", "server.listen"),
            ("[server]\nlisten = '0.0.0.0:7420'", "server.urls has to say"),
            ("[server]\nlisten = '[::]:7420'\ntls = false", "will not listen beyond loopback"),
            ("[server]\nlisten = '[::1]:7420'\ntls = false\nmonitor = '0.0.0.0:9420'", "beyond loopback"),
            ("[server]\nlisten = '[::1]:7420'\nurls = ['host:7420']", "not like https://HOST:PORT"),
        ] {
            let error = Config::parse(text).err().unwrap();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn saving_the_model_keeps_the_rest_of_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        std::fs::write(&path, "# mine\n[model]\nname = 'none' # for now\n\n[recall]\nbudget = 500\n").unwrap();
        save(&path, ["model", "name"], "default").unwrap();
        let saved = std::fs::read_to_string(&path).unwrap();
        assert_eq!(saved, "# mine\n[model]\nname = \"default\" # for now\n\n[recall]\nbudget = 500\n");
    }
}
