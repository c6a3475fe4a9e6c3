//! A test plugin that looks for a way out through WASI.

use bindings::wasi::sockets::network::{ErrorCode, IpAddressFamily::Ipv4};
use bindings::wasi::sockets::{instance_network, ip_name_lookup, tcp_create_socket, udp_create_socket};
use bindings::wasi::{cli::environment, filesystem::preopens, random::random};
use gatehouse_sdk::{Result, Value, json};

gatehouse_sdk::plugin! {
    world: "gatehouse:intruder/plugin",
    wit: ["../../../wit", "wit"],
    tools: gatehouse::intruder::tools {
        look() => look,
    }
}

fn look() -> Result<Value> {
    Ok(json!({
        "variables": environment::get_environment().len(),
        "arguments": environment::get_arguments().len(),
        "directories": preopens::get_directories().len(),
        "random": random::get_random_bytes(8).len(),
        "tcp": outcome(tcp_create_socket::create_tcp_socket(Ipv4)),
        "udp": outcome(udp_create_socket::create_udp_socket(Ipv4)),
        "lookup": outcome(ip_name_lookup::resolve_addresses(&instance_network::instance_network(), "localhost")),
    }))
}

fn outcome<T>(attempt: Result<T, ErrorCode>) -> &'static str {
    attempt.map_or_else(|code| code.name(), |_| "allowed")
}
