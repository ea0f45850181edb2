#!/usr/bin/env python3
"""Proxy UDP between a team and a soccer server on loopback, and drop some of the datagrams.

    tools/lossy_proxy.py --loss 0.05 & kickchain team --port 7000

Players connect to --port, and the coach two above it. It runs until it is terminated.
"""

import argparse
import random
import selectors
import socket
from dataclasses import dataclass

Address = tuple[str, int]

LOOPBACK = "127.0.0.1"
DATAGRAM_LIMIT = 8192
# Offsets of the player port and the coach port.
PORT_OFFSETS = (0, 2)
SENSOR_PREFIXES = (b"(see", b"(sense_body", b"(hear")
INIT_PREFIXES = (b"(init", b"(reconnect")


@dataclass
class Link:
    """The sockets and addresses that relay one client."""

    listener: socket.socket
    client: Address
    upstream: socket.socket
    # The server replies from a dedicated port, which receives all but init and reconnect.
    server: Address


def bind_socket(port: int) -> socket.socket:
    udp_socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp_socket.bind((LOOPBACK, port))
    return udp_socket


def run_proxy(port: int, server_port: int, loss: float, drop_any: bool, seed: int) -> None:
    rng, selector = random.Random(seed), selectors.DefaultSelector()
    links: dict[Address, Link] = {}

    def forward_datagram(sender: socket.socket, datagram: bytes, target: Address) -> None:
        if not (drop_any or datagram.startswith(SENSOR_PREFIXES)) or rng.random() >= loss:
            sender.sendto(datagram, target)

    for offset in PORT_OFFSETS:
        listener = bind_socket(port + offset)
        server = (LOOPBACK, server_port + offset)
        selector.register(listener, selectors.EVENT_READ, (listener, server))
    while True:
        for key, _ in selector.select():
            if isinstance(link := key.data, Link):
                datagram, link.server = link.upstream.recvfrom(DATAGRAM_LIMIT)
                forward_datagram(link.listener, datagram, link.client)
                continue
            listener, server = key.data
            datagram, client = listener.recvfrom(DATAGRAM_LIMIT)
            if client not in links:
                links[client] = Link(listener, client, bind_socket(0), server)
                selector.register(links[client].upstream, selectors.EVENT_READ, links[client])
            link = links[client]
            target = server if datagram.startswith(INIT_PREFIXES) else link.server
            forward_datagram(link.upstream, datagram, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=7000)
    parser.add_argument("--server-port", type=int, default=6000)
    parser.add_argument("--loss", type=float, default=0.05, help="the drop probability")
    parser.add_argument("--everything", action="store_true", help="also drop non-sensor datagrams")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    run_proxy(options.port, options.server_port, options.loss, options.everything, options.seed)


if __name__ == "__main__":
    main()
