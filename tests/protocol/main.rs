//! MCP over stdio, as clients really speak it.

mod framing;
mod listing;
mod logs;
mod session;
