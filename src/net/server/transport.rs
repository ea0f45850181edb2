//! The server's three UDP sockets and its queue of outgoing datagrams.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::ops::Range;

use tokio::net::UdpSocket;

use super::{Operation, ServeError};

/// One of the server's sockets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Port {
    /// `server::port`, for players and monitors.
    Players,
    /// `server::coach_port`.
    Trainer,
    /// `server::olcoach_port`.
    Coaches,
}

impl Port {
    pub const ALL: [Self; 3] = [Self::Players, Self::Trainer, Self::Coaches];
}

/// A client's address, and the server socket that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Peer {
    pub port: Port,
    pub address: SocketAddr,
}

pub(super) struct UdpTransport {
    /// Indexed by [`Port`].
    sockets: Vec<UdpSocket>,
    /// The concatenated payloads of the queued datagrams.
    payloads: String,
    /// Each queued datagram's destination, and its range in `payloads`.
    queue: Vec<(Peer, Range<usize>)>,
}

impl UdpTransport {
    pub async fn bind_sockets(host: IpAddr, operation: &Operation) -> Result<Self, ServeError> {
        let mut sockets = Vec::new();
        for port in [operation.port, operation.coach_port, operation.olcoach_port] {
            let address = SocketAddr::new(host, port);
            let socket = UdpSocket::bind(address).await;
            sockets.push(socket.map_err(|cause| ServeError::Bind { address, cause })?);
        }
        Ok(Self { sockets, payloads: String::new(), queue: Vec::new() })
    }

    pub fn get_port_number(&self, port: Port) -> io::Result<u16> {
        Ok(self.sockets[port as usize].local_addr()?.port())
    }

    /// Queues a datagram whose text is what `write` appends to its argument.
    pub fn queue_with(&mut self, peer: Peer, write: impl FnOnce(&mut String)) {
        let start = self.payloads.len();
        write(&mut self.payloads);
        self.payloads.push('\0');
        self.queue.push((peer, start..self.payloads.len()));
    }

    pub fn queue_text(&mut self, peer: Peer, text: &str) {
        self.queue_with(peer, |out| out.push_str(text));
    }

    pub async fn flush_queue(&mut self) {
        for (peer, range) in self.queue.drain(..) {
            let socket = &self.sockets[peer.port as usize];
            // An unreachable client must not stop the match.
            let _ = socket.send_to(self.payloads[range].as_bytes(), peer.address).await;
        }
        self.payloads.clear();
    }

    /// Waits until some socket may have a datagram.
    pub async fn wait_until_readable(&self) {
        tokio::select! {
            _ = self.sockets[Port::Players as usize].readable() => {}
            _ = self.sockets[Port::Trainer as usize].readable() => {}
            _ = self.sockets[Port::Coaches as usize].readable() => {}
        }
    }

    /// Reads a pending datagram into `buffer`, and returns its sender and its length.
    pub fn try_receive(&self, port: Port, buffer: &mut [u8]) -> Option<(Peer, usize)> {
        let (length, address) = self.sockets[port as usize].try_recv_from(buffer).ok()?;
        Some((Peer { port, address }, length))
    }
}
