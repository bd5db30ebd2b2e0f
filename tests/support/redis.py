"""A real Redis server in a temporary folder."""

import shutil
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import redis

from tests.support.listening import free_port, listening
from tests.support.needs import need

PERSISTENT = ("--appendonly", "yes", "--appendfsync", "always", "--save", "3600 1")


class RedisServer:
    def __init__(self, port, folder):
        self.port, self.folder = port, folder
        self.url = self.namespace = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis("127.0.0.1", port, protocol=2)

    def files(self):
        """The bytes of its dump and its append-only files. Compression is off, so text in them is plain."""
        return b"".join(filter(None, map(_bytes_of, self.folder.rglob("*.[ra][do][bf]"))))


def _bytes_of(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:  # a rewrite has replaced it
        return None


@contextmanager
def redis_server(*options):
    """Without options it writes no file."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    need(program, "redis-server was not found")
    with tempfile.TemporaryDirectory(prefix="dyeline-redis-") as folder:
        port = free_port()
        place = ("--bind", "127.0.0.1", "--port", str(port), "--dir", folder)
        # A busy machine would put ordinary commands into the slow log.
        plain = ("--save", "", "--rdbcompression", "no", "--hz", "100", "--slowlog-log-slower-than", "-1")
        with listening(port, program, *place, *plain, *options):
            server = RedisServer(port, Path(folder))
            with closing(server.client):
                yield server
