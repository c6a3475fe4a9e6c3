//! The database that replicas share. One pipelined connection carries every statement.

use std::error::Error;
use std::sync::Arc;

use anyhow::{Context, Result};
use gatehouse_egress::Network;
use gatehouse_gateway::sqlite::Row;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Address;
use super::schema::{MARKER, Param, TIMEOUT, is_ours, upgrade};
use super::tls;

/// Held while migrating, so that replicas can start together. It spells "gatehous".
const MIGRATION_LOCK: i64 = 0x6761_7465_686f_7573;

pub struct Postgres {
    config: Config,
    tls: MakeRustlsConnect,
    client: Mutex<Option<Arc<Client>>>,
}

impl Postgres {
    pub async fn open(url: &str, network: &Network) -> Result<Self> {
        let address = Address::parse(url, |name| std::env::var(name).ok())?;
        let (tls, config) = (tls::config(&address, network)?, address.config);
        let database = Self { config, tls: MakeRustlsConnect::new(tls), client: Mutex::default() };
        let mut client = timeout(TIMEOUT, database.connect()).await.context("it does not answer")??;
        migrate(&mut client).await?;
        *database.client.lock().await = Some(Arc::new(client));
        Ok(database)
    }

    pub async fn query(&self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        let params: Vec<_> = params.iter().map(typed).collect();
        let exchange = async { anyhow::Ok(self.client().await?.query_typed(sql, &params).await?) };
        let Ok(rows) = timeout(TIMEOUT, exchange).await else {
            // A connection to a machine that has gone may never report it.
            if let Ok(mut client) = self.client.try_lock() {
                *client = None;
            }
            anyhow::bail!("it does not answer");
        };
        rows?.iter().map(named).collect()
    }

    async fn client(&self) -> Result<Arc<Client>> {
        let mut slot = self.client.lock().await;
        if let Some(client) = slot.as_ref().filter(|client| !client.is_closed()) {
            return Ok(client.clone());
        }
        let client = Arc::new(self.connect().await?);
        Ok(slot.insert(client).clone())
    }

    async fn connect(&self) -> Result<Client> {
        let (client, connection) = self.config.connect(self.tls.clone()).await.map_err(explain)?;
        tokio::spawn(connection);
        Ok(client)
    }
}

fn explain(error: tokio_postgres::Error) -> anyhow::Error {
    let is_certificate = |cause: &(dyn Error + 'static)| {
        matches!(cause.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)))
    };
    if !gatehouse_egress::causes(&error).any(is_certificate) {
        return error.into();
    }
    anyhow::Error::from(error).context(
        "its certificate was refused; add sslrootcert=FILE with its CA or its own certificate, and under verify-full \
         use a host name that the certificate lists, or add sslmode=disable on a private network",
    )
}

async fn migrate(client: &mut Client) -> Result<()> {
    let transaction = client.transaction().await?;
    transaction.batch_execute(&format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")).await?;
    let tables = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()";
    let tables: Vec<String> = transaction.query(tables, &[]).await?.iter().map(|row| row.get(0)).collect();
    let version = match is_ours(&tables)? {
        true => transaction.query_one(&format!("SELECT version FROM {MARKER}"), &[]).await?.try_get(0)?,
        false => 0,
    };
    transaction.batch_execute(&upgrade(version)?).await?;
    Ok(transaction.commit().await?)
}

fn typed<'a>(param: &'a Param<'a>) -> (&'a (dyn ToSql + Sync), Type) {
    match param {
        Param::Text(text) => (text, Type::TEXT),
        Param::Number(number) => (number, Type::INT8),
    }
}

fn named(row: &tokio_postgres::Row) -> Result<Row> {
    let cell = |index: usize| match row.try_get::<_, i64>(index) {
        Ok(number) => Ok(Value::from(number)),
        Err(_) => row.try_get::<_, String>(index).map(Value::from),
    };
    let columns = row.columns().iter().enumerate();
    columns.map(|(index, column)| Ok((column.name().to_owned(), cell(index)?))).collect()
}
