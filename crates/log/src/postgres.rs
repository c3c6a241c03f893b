//! A PostgreSQL database that any number of nodes share: its connections, its schema and its notices.

mod shelf;

use std::sync::Arc;
use std::time::Duration;

use postgres::config::SslMode;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Config};
use r2d2_postgres::PostgresConnectionManager;
use rustls_platform_verifier::BuilderVerifierExt;
use tacit_knowledge::Id;
use tokio_postgres_rustls::MakeRustlsConnect;

pub use self::shelf::Postgres;
use crate::{Error, Result};

const CONNECTIONS: u32 = 16;
/// How long a call waits for a connection, which is how long it takes to fail while the database is down.
const PATIENCE: Duration = Duration::from_secs(2);
/// An acknowledged write is on the disk whatever the database's default, and a node that hangs holds no lock for long.
const OPTIONS: &str = "-c synchronous_commit=on -c statement_timeout=60s -c idle_in_transaction_session_timeout=30s";
/// The first half of the keys of Tacit's advisory locks.
const LOCKS: i32 = i32::from_be_bytes(*b"tcit");

const MIGRATIONS: &[&str] = &["
    CREATE TABLE tacit_secrets (
        name  text PRIMARY KEY,
        value text NOT NULL
    );
    CREATE TABLE tacit_organisations (
        id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        name        text NOT NULL UNIQUE,
        erasure_key bytea NOT NULL,
        erasures    bigint NOT NULL DEFAULT 0,
        bytes       bigint NOT NULL DEFAULT 0
    );
    CREATE TABLE tacit_streams (
        id           integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        organisation integer NOT NULL REFERENCES tacit_organisations ON DELETE CASCADE,
        name         text NOT NULL,
        epoch        bigint NOT NULL,
        head         bigint NOT NULL,
        UNIQUE (organisation, name)
    );
    CREATE TABLE tacit_events (
        stream       integer NOT NULL REFERENCES tacit_streams ON DELETE CASCADE,
        position     bigint NOT NULL,
        request      bytea NOT NULL,
        envelope     bytea NOT NULL,
        envelope_sum bigint NOT NULL,
        body         bytea,
        body_sum     bigint,
        PRIMARY KEY (stream, position)
    );
    CREATE INDEX tacit_events_by_request ON tacit_events (request);
    CREATE TABLE tacit_subjects (
        subject  bytea NOT NULL,
        stream   integer NOT NULL REFERENCES tacit_streams ON DELETE CASCADE,
        position bigint NOT NULL,
        PRIMARY KEY (subject, stream, position)
    );
"];

type Manager = PostgresConnectionManager<MakeRustlsConnect>;

/// Its connections block, also when they are dropped, so it is not for the async runtime.
#[derive(Clone)]
pub struct Database {
    config: Config,
    tls: MakeRustlsConnect,
    pool: r2d2::Pool<Manager>,
}

impl Database {
    /// Also brings the schema up to date.
    pub fn connect(url: &str) -> Result<Self> {
        // The parser's message could quote the password.
        let mut config: Config = url.parse().map_err(|_| Error::BadDatabase)?;
        let options = format!("{OPTIONS} {}", config.get_options().unwrap_or_default());
        config.options(&options).application_name("tacitd").connect_timeout(PATIENCE);
        config.tcp_user_timeout(Duration::from_secs(10)).keepalives_idle(Duration::from_secs(10));
        // A certificate is always checked, so TLS is used when it is asked for, and not merely because it is offered.
        if config.get_ssl_mode() == SslMode::Prefer {
            config.ssl_mode(SslMode::Disable);
        }
        let tls =
            MakeRustlsConnect::new(tls(config.get_ssl_mode()).map_err(|error| Error::Unavailable(error.to_string()))?);
        migrate(&mut config.connect(tls.clone())?)?;
        let pool = r2d2::Pool::builder().max_size(CONNECTIONS).min_idle(Some(1)).connection_timeout(PATIENCE);
        let pool = pool.error_handler(Box::new(r2d2::NopErrorHandler));
        Ok(Self { pool: pool.build_unchecked(Manager::new(config.clone(), tls.clone())), config, tls })
    }

    pub fn organisations(&self) -> Result<Vec<Id>> {
        let rows = self.connection()?.query("SELECT name FROM tacit_organisations ORDER BY id", &[])?;
        Ok(rows.iter().filter_map(|row| Id::parse(row.try_get(0).ok()?)).collect())
    }

    pub fn add_organisation(&self, org: Id, erasure_key: &[u8; 32]) -> Result<()> {
        let add = "INSERT INTO tacit_organisations (name, erasure_key) VALUES ($1, $2)";
        Ok(self.connection()?.execute(add, &[&org.to_string(), &&erasure_key[..]]).map(drop)?)
    }

    pub fn remove_organisation(&self, org: Id) -> Result<()> {
        let mut connection = self.connection()?;
        Ok(connection.execute("DELETE FROM tacit_organisations WHERE name = $1", &[&org.to_string()]).map(drop)?)
    }

    /// The secret of this name, which is `first` unless another node came before.
    pub fn secret(&self, name: &str, first: &str) -> Result<String> {
        let keep =
            "INSERT INTO tacit_secrets VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING value";
        Ok(self.connection()?.query_one(keep, &[&name, &first])?.try_get(0)?)
    }

    /// Fails unless the database takes writes.
    pub fn probe(&self) -> Result<()> {
        let asked = "SELECT current_setting('transaction_read_only') = 'on', version FROM tacit_schema";
        let row = self.connection()?.query_typed_one(asked, &[])?;
        refuse_newer(row.try_get(1)?)?;
        if row.try_get(0)? { Err(Error::Unavailable("it is read-only".into())) } else { Ok(()) }
    }

    /// Reports each organisation whose log grows, until the connection breaks or `goes_on` is false. `None` comes
    /// first, since anything may have happened while nobody listened.
    pub fn listen(&self, notice: &dyn Fn(Option<Id>), goes_on: &dyn Fn() -> bool) -> Result<()> {
        let mut client = self.own_connection()?;
        client.batch_execute("LISTEN tacit")?;
        notice(None);
        while goes_on() && !client.is_closed() {
            if let Some(heard) = client.notifications().timeout_iter(Duration::from_secs(1)).next()? {
                notice(Id::parse(heard.payload()));
            }
        }
        Ok(())
    }

    fn connection(&self) -> Result<r2d2::PooledConnection<Manager>> {
        self.pool.get().map_err(|error| Error::Unavailable(error.to_string()))
    }

    fn own_connection(&self) -> Result<Client> {
        Ok(self.config.connect(self.tls.clone())?)
    }
}

fn tls(mode: SslMode) -> std::result::Result<rustls::ClientConfig, rustls::Error> {
    #[allow(deprecated, reason = "ring is the one provider that Tacit builds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // A machine without root certificates can still use a database without TLS.
    let builder = match mode {
        SslMode::Disable => builder.with_root_certificates(rustls::RootCertStore::empty()),
        _ => builder.with_platform_verifier()?,
    };
    Ok(builder.with_no_client_auth())
}

/// Nodes that start together take turns.
fn migrate(client: &mut Client) -> Result<()> {
    let mut transaction = client.transaction()?;
    transaction.execute("SELECT pg_advisory_xact_lock($1, 0)", &[&LOCKS])?;
    transaction.batch_execute("CREATE TABLE IF NOT EXISTS tacit_schema AS SELECT 0 AS version")?;
    let found: i32 = transaction.query_one("SELECT version FROM tacit_schema", &[])?.try_get(0)?;
    refuse_newer(found)?;
    for migration in MIGRATIONS.iter().skip(found as usize) {
        transaction.batch_execute(migration)?;
        transaction.batch_execute("UPDATE tacit_schema SET version = version + 1")?;
    }
    Ok(transaction.commit()?)
}

fn refuse_newer(found: i32) -> Result<()> {
    let (found, known) = (found as u32, MIGRATIONS.len() as u32);
    if found > known { Err(Error::Newer { path: "the database".into(), found, known }) } else { Ok(()) }
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        // Only the message, since an error's detail quotes rows.
        let cause = match (error.as_db_error(), std::error::Error::source(&error)) {
            (Some(refusal), _) => refusal.message().into(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        };
        Self::Unavailable(cause)
    }
}
