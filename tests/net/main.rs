//! The wire format, the client and the server.

mod client;
#[path = "../common/mod.rs"]
mod common;
mod control_commands;
mod old_protocols;
mod serve;
mod support;
mod wire;
