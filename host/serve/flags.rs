//! The flags of `host serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};

use super::origins::Pattern;
use crate::config::{Var, Variables};

const DEFAULT_PORT: u16 = 8000;

#[derive(Default, clap::Args)]
#[group(skip)]
pub struct Command {
    /// Where to listen [default: 127.0.0.1:8000]
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = socket_address, help_heading = "HTTP")]
    listen: Option<SocketAddr>,
    /// Also serve the legacy SSE transport, at /sse
    #[arg(long, help_heading = "HTTP")]
    pub sse: bool,
    /// Let web pages of this origin call the server; the port may be *
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', help_heading = "HTTP")]
    pub cors_origin: Vec<Pattern>,
    /// Believe X-Forwarded-For from the proxy at this address
    #[arg(long, value_name = "IP", value_delimiter = ',', help_heading = "HTTP", hide_short_help = true)]
    pub trusted_proxy: Vec<IpAddr>,
    /// Serve Prometheus metrics, without authentication, on this address
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = socket_address)]
    #[arg(help_heading = "HTTP", hide_short_help = true)]
    pub metrics_listen: Option<SocketAddr>,

    #[command(flatten)]
    pub team: crate::team::Flags,
}

/// How other servers choose between stdio and HTTP.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Transport {
    Stdio,
    Sse,
    StreamableHttp,
}

impl Transport {
    /// The `host serve` that this stands for.
    pub fn command(self) -> Option<Command> {
        (self != Self::Stdio).then(|| Command { sse: self == Self::Sse, ..Command::default() })
    }
}

impl Command {
    pub(super) fn address(&self, variables: &Variables) -> Result<SocketAddr> {
        if let Some(address) = self.listen {
            return Ok(address);
        }
        let host = variables.get(Var::ListenHost).map(|given| {
            ip_address(given.value.trim()).with_context(|| format!("{given} cannot be {:?}", given.value))
        });
        let port = variables.parse(Var::ListenPort)?.unwrap_or(DEFAULT_PORT);
        Ok((host.transpose()?.unwrap_or(Ipv4Addr::LOCALHOST.into()), port).into())
    }
}

/// No name is looked up, so that it is plain who can connect.
fn ip_address(text: &str) -> Result<IpAddr> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    bare.parse().ok().context("use localhost or an IP address, such as 127.0.0.1 or 0.0.0.0")
}

pub fn is_loopback(host: &str) -> bool {
    ip_address(host).is_ok_and(|address| address.is_loopback())
}

fn socket_address(text: &str) -> Result<SocketAddr> {
    let (host, port) = text.rsplit_once(':').context("write an address and a port, as in 127.0.0.1:8000")?;
    Ok((ip_address(host)?, port.parse().context("the port must be a number up to 65535")?).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_is_loopback_unless_a_flag_or_variable_says_otherwise() {
        let address = |listen: Option<&str>, pairs: &[(&str, &str)]| {
            let command =
                Command { listen: listen.map(|text| socket_address(text).unwrap()), ..Default::default() };
            command
                .address(&Variables::sample(pairs))
                .map_or_else(|error| format!("{error:#}"), |at| at.to_string())
        };
        assert_eq!(address(None, &[]), "127.0.0.1:8000");
        assert_eq!(
            address(None, &[("HOST", "0.0.0.0"), ("FASTMCP_HOST", "::1"), ("FASTMCP_PORT", "9")]),
            "0.0.0.0:9"
        );
        assert_eq!(address(None, &[("MCP_HOST", "::1"), ("MCP_PORT", "8433")]), "[::1]:8433");
        assert_eq!(address(Some("localhost:1"), &[("HOST", "laptop")]), "127.0.0.1:1");
        assert!(address(None, &[("HOST", "laptop")]).starts_with("HOST cannot be \"laptop\": use localhost"));
        assert!(address(None, &[("PORT", "70000")]).starts_with("PORT cannot be"));
    }
}
