//! A server's logs, one for each organisation: in a file of its own, or all in one database.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use tacit_knowledge::Id;

use crate::backend::{Backend, NewRow};
use crate::log::each_page;
use crate::postgres::{Database, Postgres};
use crate::sqlite::Sqlite;
use crate::{Error, Log, Result};

const FILE: &str = "log.db";
pub const MOVED_FILE: &str = "log.moved.db";
const AUTHORITY: &str = "authority.pem";
const RECONNECT: Duration = Duration::from_millis(250);

/// Called with each organisation whose log has grown. `None` means that any of them may have.
pub type AppendListener = Arc<dyn Fn(Option<Id>) + Send + Sync>;

pub struct OrganisationLogs {
    folder: PathBuf,
    /// Locked for writing only during a move.
    database: RwLock<Option<Database>>,
    open: Mutex<BTreeMap<Id, Arc<Log>>>,
    notice: AppendListener,
}

impl OrganisationLogs {
    pub fn open(folder: &Path, database: Option<&str>, notice: AppendListener) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let database = database.map(Database::connect).transpose()?;
        let logs = Self { folder: folder.into(), database: RwLock::new(database), open: Mutex::default(), notice };
        if let Some(database) = &*logs.database.read() {
            // Serving an empty database would look to every laptop like having been revoked.
            for org in logs.in_files()? {
                let (file, _) = in_file(&logs.folder_of(org).join(FILE))?;
                match logs.in_database(database, org)? {
                    Some((copy, _)) if is_within(&*file, &*copy)? => {}
                    _ => return Err(Error::NotMoved),
                }
            }
            logs.set_files_aside()?;
        }
        Ok(logs)
    }

    pub fn is_in_database(&self) -> bool {
        self.database.read().is_some()
    }

    /// The folder for this node's files of an organisation.
    pub fn folder_of(&self, org: Id) -> PathBuf {
        self.folder.join(org.to_string())
    }

    pub fn organisations(&self) -> Result<Vec<Id>> {
        self.database.read().as_ref().map_or_else(|| self.in_files(), Database::organisations)
    }

    /// The organisations that have a folder on this node.
    pub fn in_folders(&self) -> Result<Vec<Id>> {
        let names = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.file_name());
        Ok(names.filter_map(|name| Id::parse(name.to_str()?)).collect())
    }

    /// `None` if there is no such organisation.
    pub fn log(&self, org: Id) -> Result<Option<Arc<Log>>> {
        if let Some(log) = self.open.lock().get(&org) {
            return Ok(Some(log.clone()));
        }
        let (database, file) = (self.database.read(), self.folder_of(org).join(FILE));
        let backend = match &*database {
            Some(database) => self.in_database(database, org)?,
            None => file.exists().then(|| in_file(&file)).transpose()?,
        };
        Ok(backend.map(|backend| self.keep_open(org, backend)))
    }

    pub fn add(&self, org: Id, erasure_key: &[u8; 32]) -> Result<Arc<Log>> {
        let database = self.database.read();
        let backend = match &*database {
            Some(database) => self.add_to(database, org, erasure_key)?,
            None => {
                fs::create_dir_all(self.folder_of(org))?;
                let backend = in_file(&self.folder_of(org).join(FILE))?;
                fs::File::open(&self.folder)?.sync_all()?;
                backend
            }
        };
        Ok(self.keep_open(org, backend))
    }

    /// The certificate authority that signs each node's certificate. Stores `first` if there is none yet.
    pub fn authority(&self, first: &str) -> Result<String> {
        let path = self.folder.join(AUTHORITY);
        if let Some(database) = &*self.database.read() {
            return database.secret(AUTHORITY, first);
        }
        if !path.exists() {
            tacit_platform::files::write_atomically(&path, first.as_bytes())?;
        }
        Ok(fs::read_to_string(path)?)
    }

    /// Fails unless the logs can be written to.
    pub fn probe(&self) -> Result<()> {
        match self.database.try_read().as_deref() {
            Some(Some(database)) => database.probe(),
            Some(None) => Ok(fs::write(self.folder.join("probe"), "probe")?),
            None => Err(Error::Unavailable("the logs are being moved to it".into())),
        }
    }

    /// Reports other nodes' appends to the listener until `goes_on` returns false.
    pub fn listen(&self, goes_on: &dyn Fn() -> bool) {
        while goes_on() {
            let database = self.database.read().clone();
            // The error can be ignored here: every call and the probe also report a database that is down.
            let _ = database.map(|database| database.listen(&*self.notice, goes_on));
            std::thread::sleep(RECONNECT);
        }
    }

    /// Copies every log to the database, checks the copies, calls `save`, and switches over. Calls wait meanwhile.
    /// Returns the number of events. After a failure the files are still in use, and it can be run again.
    pub fn move_to<E: From<Error>>(
        &self,
        url: &str,
        save: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<u64, E> {
        let mut in_use = self.database.write();
        if in_use.is_some() {
            return Err(Error::AlreadyMoved.into());
        }
        let database = Database::connect(url)?;
        let mut logs = Vec::new();
        for org in self.in_files()? {
            logs.push((org, self.keep_open(org, in_file(&self.folder_of(org).join(FILE))?)));
        }
        let mut backends: Vec<_> = logs.iter().map(|(_, log)| log.backend.write()).collect();
        if let Ok(own) = fs::read_to_string(self.folder.join(AUTHORITY))
            && database.secret(AUTHORITY, &own)? != own
        {
            return Err(Error::DatabaseInUse.into());
        }
        let (mut copies, mut events) = (Vec::new(), 0);
        for ((org, log), backend) in logs.iter().zip(&backends) {
            // Only what an earlier attempt left may be replaced.
            if let Some((earlier, _)) = self.in_database(&database, *org)? {
                if !is_within(&*earlier, &***backend)? {
                    return Err(Error::DatabaseInUse.into());
                }
                database.remove_organisation(*org)?;
            }
            let (copy, _) = self.add_to(&database, *org, log.erasure_key())?;
            events += copy_all(&***backend, &*copy)?;
            copies.push(copy);
        }
        save()?;
        backends.iter_mut().zip(copies).for_each(|(backend, copy)| **backend = copy);
        *in_use = Some(database);
        self.set_files_aside()?;
        Ok(events)
    }

    fn in_files(&self) -> Result<Vec<Id>> {
        Ok(self.in_folders()?.into_iter().filter(|org| self.folder_of(*org).join(FILE).exists()).collect())
    }

    fn set_files_aside(&self) -> Result<()> {
        for folder in self.in_files()?.into_iter().map(|org| self.folder_of(org)) {
            crate::database::checkpoint(&crate::database::connect(&folder.join(FILE))?)?;
            fs::rename(folder.join(FILE), folder.join(MOVED_FILE))?;
        }
        Ok(())
    }

    fn in_database(&self, database: &Database, org: Id) -> Result<Option<Opened>> {
        let found = Postgres::open(database, org, self.folder_of(org).join("erasures"))?;
        Ok(found.map(|(backend, erasure_key)| (Box::new(backend) as _, erasure_key)))
    }

    fn add_to(&self, database: &Database, org: Id, erasure_key: &[u8; 32]) -> Result<Opened> {
        database.add_organisation(org, erasure_key)?;
        self.in_database(database, org)?.ok_or_else(|| Error::Unavailable("it did not keep the organisation".into()))
    }

    fn keep_open(&self, org: Id, (backend, erasure_key): Opened) -> Arc<Log> {
        let notice = self.notice.clone();
        let new = || Arc::new(Log::of_organisation(backend, erasure_key, Box::new(move || notice(Some(org)))));
        self.open.lock().entry(org).or_insert_with(new).clone()
    }
}

/// A backend, and its erasure key.
type Opened = (Box<dyn Backend>, [u8; 32]);

fn in_file(path: &Path) -> Result<Opened> {
    Sqlite::open(path).map(|(backend, erasure_key)| (Box::new(backend) as _, erasure_key))
}

fn copy_all(from: &dyn Backend, to: &dyn Backend) -> Result<u64> {
    let heads = from.heads(None)?;
    for head in &heads {
        each_page(from, head.stream, |rows| {
            to.append(&rows.into_iter().map(|row| Ok(NewRow::of(&row.event()?))).collect::<Result<Vec<_>>>()?)
        })?;
    }
    if is_within(from, to)? {
        Ok(heads.iter().map(|head| head.position).sum())
    } else {
        Err(Error::Unavailable("its copy of a log is incomplete".into()))
    }
}

/// Whether `other` has come at least as far in every stream.
fn is_within(one: &dyn Backend, other: &dyn Backend) -> Result<bool> {
    let heads = other.heads(None)?;
    Ok(one.heads(None)?.iter().all(|head| head.is_within(&heads)))
}
