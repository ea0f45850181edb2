//! Connects a team's members and runs their sessions.

use std::cell::RefCell;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::rc::Rc;

use tokio::task::{JoinSet, LocalSet};
use tracing::{info, warn};

use super::error::ClientError;
use super::handshake::Handshake;
use super::options::{Options, Role};
use super::progress::ProgressReporter;
use super::session::Session;
use crate::net::listen_for_shutdown;
use crate::protocol::Participant;
use crate::protocol::wire::is_team_name;

/// Connects `members` in the order of their roles, and plays until the server closes or a
/// termination signal arrives. Every member sends `(bye)` when it leaves.
///
/// Progress and the server's error messages are reported through `tracing`.
pub fn run_team<P: Participant + 'static>(
    options: &Options,
    members: Vec<(Role, P)>,
) -> Result<(), ClientError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, async {
        tokio::select! {
            () = listen_for_shutdown()? => Ok(()),
            result = play_match(options, members) => result,
        }
    })
}

async fn play_match<P: Participant + 'static>(
    options: &Options,
    mut members: Vec<(Role, P)>,
) -> Result<(), ClientError> {
    let name = &options.team_name;
    if !is_team_name(name) {
        return Err(ClientError::Name(name.clone()));
    }
    let mut server = resolve_host(&options.host)
        .map_err(|cause| ClientError::Host { host: options.host.clone(), cause })?;
    // A single player may have been restarted. A whole team would displace another of its name.
    let may_reconnect = members.len() == 1;
    members.sort_by_key(|(role, _)| *role);
    let reporter = Rc::new(RefCell::new(ProgressReporter::default()));
    let (mut sessions, mut roles, mut side) = (JoinSet::new(), Vec::new(), None);
    for (role, participant) in members {
        server.set_port(if role == Role::Coach { options.coach_port } else { options.port });
        match Handshake::new(server, name, role).join_server(may_reconnect).await {
            Ok(connection) => {
                if connection.role != role {
                    warn!("{role} joined out of order, and is {} on the server", connection.role);
                }
                side = Some(connection.wire.side);
                roles.push(connection.role);
                let session = Session::new(connection, participant, reporter.clone());
                sessions.spawn_local(session.play_match());
            }
            Err(error) if role == Role::Coach && !sessions.is_empty() => {
                warn!("playing without a coach: {error}");
            }
            Err(error) => return Err(error),
        }
    }
    let Some(side) = side else { return Ok(()) };
    let host = &options.host;
    let port = if roles == [Role::Coach] { options.coach_port } else { options.port };
    info!(
        "connected to {host}:{port} as {name}, {} side: {}",
        side.get_name(),
        describe_roles(&roles)
    );
    sessions.join_all().await.into_iter().collect::<Result<(), _>>()?;
    info!("disconnected from the server");
    Ok(())
}

/// `roles` is sorted, with the coach last.
fn describe_roles(roles: &[Role]) -> String {
    match roles {
        [role] => role.to_string(),
        [players @ .., Role::Coach] => format!("{} and the coach", describe_roles(players)),
        players => format!("{} players", players.len()),
    }
}

fn resolve_host(host: &str) -> io::Result<SocketAddr> {
    // rcssserver listens only on IPv4, and `localhost` often resolves to `::1` first.
    let address = (host, 0).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    address.ok_or_else(|| io::Error::other("it has no address"))
}
