"""A network link to a local port that a test can cut or freeze."""

import socket
import threading
from contextlib import contextmanager, suppress


class Relay:
    def __init__(self, to_port):
        self._to_port = to_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._ends = []
        self._is_cut = False
        self._flowing = threading.Event()

    def __enter__(self):
        self._flowing.set()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self._acceptor.join()
        for end in (self._listener, *self._ends):
            _hang_up(end)
            end.close()

    @contextmanager
    def cut(self):
        """Connections end, and so do new ones."""
        self._is_cut = True
        for end in self._ends:
            _hang_up(end)
        try:
            yield
        finally:
            self._is_cut = False

    @contextmanager
    def freeze(self):
        """Connections stay open, and nothing arrives."""
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if self._is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._to_port))
                self._ends += near, far
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=(source, sink), daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65_536):
                self._flowing.wait()
                sink.sendall(data)
        _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
