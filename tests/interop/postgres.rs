//! A real PostgreSQL, and the URLs that lead to it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gatehouse_harness::http::Served;
use gatehouse_harness::team::{App, KEYS, Tokens};
use gatehouse_harness::{Finished, Rig, json};
use tempfile::TempDir;

use crate::fixture::Fixture;

const TLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/http/tls");

/// Over TCP, the user `app` needs TLS and a password, and `localhost` its certificate.
const ACCESS: &str = "local all all trust
host all postgres 127.0.0.1/32 trust
hostssl all app 127.0.0.1/32 scram-sha-256
hostssl all localhost 127.0.0.1/32 cert
";

/// A cluster of its own on a loopback port. It is stopped when dropped.
pub struct Postgres {
    directory: TempDir,
    port: u16,
}

impl Postgres {
    pub fn start() -> Self {
        let cluster = Self { directory: TempDir::new().unwrap(), port: crate::free_port() };
        let directory = cluster.directory.path();
        for name in ["ca.pem", "localhost.pem", "localhost.key"] {
            fs::copy(Path::new(TLS).join(name), directory.join(name)).unwrap();
        }
        fs::write(directory.join("access"), ACCESS).unwrap();
        Finished::of(Command::new("chmod").args(["-R", "go="]).arg(directory)).ok();
        if is_root() {
            Finished::of(Command::new("chown").args(["-R", "postgres"]).arg(directory)).ok();
        }
        Finished::of(cluster.program("initdb").args(["--no-sync", "--auth=trust", "--username=postgres"]))
            .ok();
        cluster.control("start").ok();
        cluster.sql("CREATE ROLE app SUPERUSER LOGIN PASSWORD 'p@ss?'''");
        cluster
    }

    /// PostgreSQL refuses to run as root.
    fn program(&self, name: &str) -> Command {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let path = versions
            .map(|version| version.path().join("bin").join(name))
            .max()
            .unwrap_or(PathBuf::from(name));
        let mut command = Command::new(if is_root() { Path::new("runuser") } else { &path });
        if is_root() {
            command.args(["-u", "postgres", "--"]).arg(path);
        }
        command.current_dir(self.directory.path()).env("PGDATA", self.directory.path().join("data"));
        command
    }

    pub fn control(&self, verb: &str) -> Finished {
        let options = format!(
            "-p {} -c listen_addresses=127.0.0.1 -k {at} -c fsync=off -c hba_file={at}/access -c ssl=on \
             -c ssl_ca_file={at}/ca.pem -c ssl_cert_file={at}/localhost.pem -c ssl_key_file={at}/localhost.key",
            self.port,
            at = self.directory.path().display(),
        );
        Finished::of(self.program("pg_ctl").args([verb, "--wait", "--log=log", "--options", &options]))
    }

    pub fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres?sslmode=disable", self.port)
    }

    pub fn sql(&self, statement: &str) -> String {
        Finished::of(self.program("psql").args([&self.url(), "-Atc", statement])).ok()
    }

    /// As a hosted database gives it.
    pub fn secure_url(&self) -> String {
        let demands = format!("sslmode=verify-full&sslrootcert={TLS}/ca.pem&channel_binding=require");
        format!("postgresql://app:p%40ss%3F'@localhost:{}/postgres?{demands}", self.port)
    }

    pub fn replica(&self, rig: &Rig) -> Command {
        let mut command = rig.team(&[]);
        command.envs(KEYS).env("DATABASE_URL", self.url());
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.control("stop");
    }
}

fn is_root() -> bool {
    Finished::of(Command::new("id").arg("-u")).ok().trim() == "0"
}

#[test]
#[ignore = "needs PostgreSQL"]
fn interop_a_url_that_psql_takes_is_taken_and_one_that_it_refuses_is_refused() {
    let (rig, postgres) = (Rig::new(), Postgres::start());
    postgres.sql("CREATE ROLE localhost SUPERUSER LOGIN");
    let (port, socket) = (postgres.port, postgres.directory.path().display().to_string());
    let key = rig.write("client.key", fs::read(format!("{TLS}/localhost.key")).unwrap());
    Finished::of(Command::new("chmod").arg("600").arg(&key)).ok();
    let ours = |url: &str| {
        Finished::of(rig.command(&["users", "list"]).env("DATABASE_URL", url).env("PGPASSWORD", "p@ss?'"))
    };
    let psql = |url: &str| {
        Finished::of(Command::new("psql").args([url, "-wc", "SELECT 1"]).env("PGPASSWORD", "p@ss?'"))
    };
    let (named, numbered) = (
        format!("postgres://app@localhost:{port}/postgres"),
        format!("postgres://app@127.0.0.1:{port}/postgres"),
    );
    let ca = format!("sslrootcert={TLS}/ca.pem");
    for (url, works) in [
        (postgres.secure_url(), true),
        (format!("{numbered}?sslmode=verify-ca&{ca}"), true),
        (
            format!(
                "{numbered}?{ca}&sslmode=require&gssencmode=disable&application_name=a%20b&connect_timeout=9"
            ),
            true,
        ),
        (format!("postgresql://app:p%40ss?'@localhost/postgres?port={port}&sslmode=allow&{ca}"), true),
        (
            format!(
                "postgres://app@127.0.0.1:{},localhost:{port}/postgres?{ca}&target_session_attrs=primary",
                crate::free_port()
            ),
            true,
        ),
        (format!("postgres:///postgres?hostaddr=127.0.0.1&port={port}&user=app&{ca}"), true),
        (format!("postgres://app@/postgres?host={socket}&port={port}&sslmode=require"), true),
        (format!("postgres://app@{}:{port}/postgres", socket.replace('/', "%2F")), true),
        (format!("{named}?user=localhost&{ca}&sslcert={TLS}/localhost.pem&sslkey={}", key.display()), true),
        (format!("{named}?user=localhost&{ca}"), false),
        (format!("{numbered}?sslmode=verify-full&{ca}"), false),
        (format!("{named}?sslmode=verify-ca&sslrootcert={TLS}/other-ca.pem"), false),
        (format!("{named}?sslmode=disable"), false),
        (format!("{named}?{ca}&password=wrong"), false),
    ] {
        let (ours, theirs) = (ours(&url), psql(&url));
        assert_eq!((ours.code == 0, theirs.code == 0), (works, works), "{url} {ours:?} {theirs:?}");
    }

    // Here psql checks no certificate.
    let unchecked = format!("{named}?sslmode=require");
    ours(&unchecked).fails(2, "add sslrootcert=FILE");
    ours(&format!("{unchecked}&sslrootcert={TLS}/localhost.pem")).ok();
    rig.write("gatehouse/config/.env", format!("GATEHOUSE_CA_FILE={TLS}/ca.pem"));
    ours(&unchecked).ok();
}

/// Release 0.1.0 sent both databases the same statements, so its SQLite file gives the tables and rows.
#[test]
#[ignore = "needs PostgreSQL"]
fn interop_the_tables_of_0_1_0_are_upgraded_and_its_users_stay_signed_in() {
    let (rig, postgres, fixture) = (Rig::new(), Postgres::start(), Fixture("0.1.0/team"));
    let released = rusqlite::Connection::open(fixture.place(&rig, "team.db", "released")).unwrap();
    let column = |query: &str| -> Vec<String> {
        released
            .prepare(query)
            .unwrap()
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    };
    postgres.sql(&column("SELECT sql FROM sqlite_schema WHERE sql NOT NULL").join(";"));
    for table in ["gatehouse_schema", "clients", "users", "grants"] {
        let cells = column(&format!("SELECT 'quote(' || name || ')' FROM pragma_table_info('{table}')"));
        let rows = column(&format!("SELECT {} FROM {table}", cells.join(" || ',' || ")));
        postgres.sql(&format!("INSERT INTO {table} VALUES ({})", rows.join("), (")));
    }
    fixture.restore_google(&rig);
    let mut command = fixture.team(&rig, "serve --oauth --services gmail --allow-write");
    let server = Served::start(command.env("DATABASE_URL", postgres.url()));
    let ann = fixture.json("apps.json")["ann"].take();
    let [id, token] = ["client_id", "refresh_token"].map(|key| ann[key].as_str().unwrap());
    let mcp = server.mcp(&Tokens::of(&App(id.to_owned()).refresh(&server, token)).access);
    mcp.call("gmail_create_label", json!({"name": "New"})).ok();
    assert_eq!(postgres.sql("SELECT count(*) FROM journal").trim(), "1");
}
