//! A real PostgreSQL in a scratch folder.

use std::path::PathBuf;
use std::process::Command;

use crate::support::teams::free_port;
use crate::tool;

pub struct Database {
    folder: tempfile::TempDir,
    port: u16,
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
        // It refuses to run as root, so root's tests run it under another number.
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
