//! `gatehouse serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use gatehouse_server::{Gate, HttpOptions, Pattern, Users, ip_address};
use ipnet::IpNet;

use super::launch::Launch;
use super::team::TeamFlags;
use super::{signals, warm};
use crate::config::{Transport, Var, Variables};

const DEFAULT_PORT: u16 = 8000;

#[derive(Default, clap::Args)]
#[group(skip)]
pub struct Command {
    /// Where to listen [default: 127.0.0.1:8000]
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = socket_address, help_heading = "HTTP")]
    listen: Option<SocketAddr>,
    /// Also serve the legacy SSE transport, at /sse
    #[arg(long, help_heading = "HTTP")]
    sse: bool,
    /// Let web pages of this origin call the server; the port may be *
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', help_heading = "HTTP")]
    cors_origin: Vec<Pattern>,
    /// Trust the X-Forwarded-For header from a proxy at this address or in this range
    #[arg(long, value_name = "IP", value_delimiter = ',', value_parser = range)]
    #[arg(help_heading = "HTTP", hide_short_help = true)]
    trusted_proxy: Vec<IpNet>,
    /// Serve Prometheus metrics, without authentication, on this address
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = socket_address)]
    #[arg(help_heading = "HTTP", hide_short_help = true)]
    metrics_listen: Option<SocketAddr>,

    #[command(flatten)]
    pub team: TeamFlags,
}

impl Command {
    /// The `gatehouse serve` that other servers' `--transport` stands for.
    pub fn of_transport(transport: Transport) -> Option<Self> {
        (transport != Transport::Stdio).then(|| Self { sse: transport == Transport::Sse, ..Self::default() })
    }

    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let variables = &launch.settings.variables;
        let address = self.address(variables)?;
        let users = if self.team.oauth {
            let gateway = launch.gateway()?;
            warm::in_background(&gateway, gateway.catalog.tools().iter());
            Users::Team(Box::new(self.team.options(launch)?), gateway)
        } else {
            Users::Owner(gate(variables, address)?, launch.server().await?)
        };
        let mut cors_origins = self.cors_origin.clone();
        if variables.switch(Var::CorsAllowLocalhost)? == Some(true) {
            cors_origins.push("http://localhost:*".parse()?);
        }
        let (metrics_address, trusted_proxies) = (self.metrics_listen, self.trusted_proxy.clone());
        let options = HttpOptions { address, metrics_address, sse: self.sse, cors_origins, trusted_proxies };
        gatehouse_server::serve_http(options, users, signals::stop()?).await?;
        Ok(ExitCode::SUCCESS)
    }

    fn address(&self, variables: &Variables) -> Result<SocketAddr> {
        if let Some(address) = self.listen {
            return Ok(address);
        }
        let host = variables.convert(Var::ListenHost, ip_address)?.unwrap_or(Ipv4Addr::LOCALHOST.into());
        Ok((host, variables.parse(Var::ListenPort)?.unwrap_or(DEFAULT_PORT)).into())
    }
}

fn socket_address(text: &str) -> Result<SocketAddr> {
    let (host, port) = text.rsplit_once(':').context("write an address and a port, as in 127.0.0.1:8000")?;
    Ok((ip_address(host)?, port.parse().context("the port must be a number up to 65535")?).into())
}

fn range(text: &str) -> Result<IpNet> {
    let one = || text.parse::<IpAddr>().ok().map(IpNet::from);
    text.parse().ok().or_else(one).context("write an IP address, or a range such as 10.0.0.0/8")
}

fn gate(variables: &Variables, address: SocketAddr) -> Result<Gate> {
    let lifted = variables.get(Var::AllowUnauthenticatedHttp);
    if let Some(given) = lifted.filter(|given| !["1", "true"].contains(&&*given.value.trim().to_lowercase()))
    {
        bail!("{given} cannot be {:?}: use 1 or true, or leave it unset", given.value);
    }
    Ok(match (variables.text(Var::ServerToken), lifted) {
        (Some(token), _) if !token.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
            bail!("MCP_SERVER_TOKEN must be printable ASCII, or no client could send it")
        }
        (Some(token), lifted) => {
            if let Some(given) = lifted {
                tracing::warn!("{given} is ignored, because a server token is set");
            }
            Gate::token(&token)
        }
        (None, Some(given)) => {
            tracing::warn!("{given} is set: whoever can reach {address} can use this Google account");
            Gate::Open
        }
        (None, None) if address.ip().to_canonical().is_loopback() => Gate::Loopback,
        (None, None) => bail!(
            "refusing to listen on {address} without a token: set MCP_SERVER_TOKEN, or \
                 ALLOW_UNAUTHENTICATED_HTTP=1 behind a proxy that authenticates"
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_is_loopback_unless_a_flag_or_variable_says_otherwise() {
        let address = |listen: Option<&str>, pairs: &[(&str, &str)]| {
            let command =
                Command { listen: listen.map(|text| socket_address(text).unwrap()), ..Default::default() };
            let found = command.address(&Variables::sample(pairs));
            found.map_or_else(|error| format!("{error:#}"), |at| at.to_string())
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

    #[test]
    fn a_public_address_needs_a_token_or_the_operators_word() {
        let gate = |pairs: &[_]| gate(&Variables::sample(pairs), ([0, 0, 0, 0], 8000).into()).ok();
        assert_eq!(gate(&[]), None);
        assert_eq!(gate(&[("MCP_SERVER_TOKEN", " ")]), None);
        assert_eq!(gate(&[("ALLOW_UNAUTHENTICATED_HTTP", "TRUE")]), Some(Gate::Open));
        assert!(matches!(gate(&[("MCP_SERVER_TOKEN", "t")]), Some(Gate::Token(_))));
    }
}
