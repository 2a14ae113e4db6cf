"""A bad line between a client and a server on loopback."""

import select
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def relay(port: int, most: int, at_limit: Callable[[socket.socket], object]) -> Iterator[int]:
    """Gives a port that leads to `port`. Each connection carries `most` bytes from the server. Then
    `at_limit` is called with the client's socket, and the connection is closed."""
    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            left = most
            with socket.create_connection(("127.0.0.1", port)) as server, suppress(ConnectionError):
                while left > 0:
                    source = select.select([server, self.request], [], [])[0][0]
                    if not (data := source.recv(left)):
                        return
                    (self.request if source is server else server).sendall(data)
                    left -= len(data) * (source is server)
                at_limit(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.02,)).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()
