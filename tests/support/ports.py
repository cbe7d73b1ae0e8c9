"""Ports for servers that have to be told theirs before they start."""

import socket

_reservations = []


def reserved_port():
    """Return a port that the system has assigned, and gives to no other socket while the tests run.

    It stays bound without listening. That refuses connections, and still lets a server with SO_REUSEADDR have it.
    """
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    _reservations.append(reservation)
    return reservation.getsockname()[1]
