//! A real PostgreSQL in a scratch folder, and a real PgBouncer in front of it.

use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command};

use crate::support::eventually;
use crate::support::teams::free_port;
use crate::tool;

pub struct Database {
    folder: tempfile::TempDir,
    pub port: u16,
}

impl Database {
    pub fn start() -> Self {
        let database = Self { folder: tempfile::tempdir().unwrap(), port: free_port() };
        database.run("initdb", &["--username", "tacit", "--auth", "trust", "--no-sync", "--encoding", "UTF8"]);
        database.start_again();
        database
    }

    pub fn url(&self) -> String {
        format!("postgres://tacit@127.0.0.1:{}/postgres", self.port)
    }

    /// Without a checkpoint, so that starting again has to recover.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "--mode", "immediate"]);
    }

    pub fn start_again(&self) {
        let options = format!("-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''", self.port);
        self.run("pg_ctl", &["start", "--log", "postgres.log", "--options", &options]);
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    /// Makes `NAME.crt` and `NAME.key`, for `localhost` alone. Without an authority it is one, and signs itself.
    pub fn certify(&self, name: &str, authority: Option<&str>) {
        let signer = authority.map(|ca| format!("-CA {ca}.crt -CAkey {ca}.key -addext basicConstraints=CA:FALSE"));
        let arguments = format!(
            "req -x509 -newkey rsa:2048 -noenc -days 2 -subj /CN={name} -addext subjectAltName=DNS:localhost \
             -keyout {name}.key -out {name}.crt {}",
            signer.unwrap_or_default()
        );
        self.run("openssl", &Vec::from_iter(arguments.split_whitespace()));
    }

    /// Restarts with this certificate. The role `hosted` then has the password `hunter2`, the role `certified` needs a
    /// certificate from `ca`, and neither gets in without TLS.
    pub fn require_tls(&self, certificate: &str) {
        let files =
            [("cert", format!("{certificate}.crt")), ("key", format!("{certificate}.key")), ("ca", "ca.crt".into())];
        for (setting, file) in files {
            self.ask(&format!("ALTER SYSTEM SET ssl_{setting}_file = '{}'", self.path(&file)));
        }
        self.ask("ALTER SYSTEM SET ssl = on");
        self.ask("DROP ROLE IF EXISTS hosted, certified; CREATE USER hosted PASSWORD 'hunter2' IN ROLE tacit; CREATE USER certified IN ROLE tacit");
        let rules = "host all tacit all trust\nhostssl all hosted all scram-sha-256\nhostssl all certified all cert\n";
        std::fs::write(self.path("data/pg_hba.conf"), rules).unwrap();
        self.run("pg_ctl", &["stop"]);
        self.start_again();
    }

    /// `more` goes on from its main section. The rest are its defaults.
    pub fn pooler(&self, mode: &str, more: &str) -> Pooler {
        let port = free_port();
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\nlogfile = pgbouncer.log\npool_mode = {mode}\n{more}\n",
            self.port
        );
        std::fs::write(self.path("pgbouncer.ini"), settings).unwrap();
        std::fs::write(self.path("users"), "\"tacit\" \"hunter2\"\n").unwrap();
        let child = self.unprivileged(tool("bin/pgbouncer").into()).args(["--quiet", "pgbouncer.ini"]).spawn().unwrap();
        let pooler = Pooler { child, url: format!("postgres://tacit:hunter2@localhost:{port}/postgres") };
        eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        pooler
    }

    pub fn ask(&self, sql: &str) -> String {
        self.run("psql", &[&self.url(), "--no-psqlrc", "--tuples-only", "--no-align", "--command", sql]).trim().into()
    }

    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    fn command(&self, program: &str) -> Command {
        let program = PathBuf::from(tool("bin/postgres")).canonicalize().unwrap().with_file_name(program);
        self.unprivileged(program)
    }

    /// Both servers refuse to run as root, so root's tests run them under another number.
    fn unprivileged(&self, program: PathBuf) -> Command {
        let is_root = rustix::process::geteuid().is_root();
        let mut command = Command::new(if is_root { tool("bin/unshare").into() } else { program.clone() });
        if is_root {
            command.args(["--user", "--map-user=65534", "--map-group=65534"]).arg(program);
        }
        command.current_dir(&self.folder).env_clear().env("PGDATA", self.folder.path().join("data"));
        command
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.command("pg_ctl").args(["stop", "--mode", "immediate"]).output();
    }
}

pub struct Pooler {
    child: Child,
    pub url: String,
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
