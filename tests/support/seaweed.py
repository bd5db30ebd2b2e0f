"""SeaweedFS, a real object store that speaks S3."""

import json
import socket
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError

from tests.support.aws import Aws
from tests.support.listening import listening
from tests.support.programs import conda_package

_GRPC = 10_000  # each server also listens this far above its port
_IDENTITY = {
    "name": "tests",
    "credentials": [{"accessKey": "testing", "secretKey": "testing"}],
    "actions": ["Admin", "Read", "Write", "List", "Tagging"],
}


@contextmanager
def seaweed_server():
    weed = conda_package("seaweedfs", "4.18") / "bin" / "weed"
    master, volume, filer, s3 = _free_ports(4)
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "s3.json")
        config.write_text(json.dumps({"identities": [_IDENTITY]}))
        options = {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.port": master,
            "master.volumeSizeLimitMB": 64,
            "volume.port": volume,
            "volume.max": 1000,  # each bucket takes several
            "filer.port": filer,
            "s3.port": s3,
            "s3.port.iceberg": 0,
            "s3.config": config,
        }
        with listening(s3, weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())):
            yield _when_writable(Aws(s3))


def _when_writable(server):
    deadline = time.monotonic() + 60
    while True:
        try:
            server.client("s3").put_object(Bucket=server.new_bucket(), Key="ready", Body=b"x" * 4096)
        except (BotoCoreError, ClientError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
        else:
            return server


def _free_ports(count):
    ports = []
    with ExitStack() as held:
        for port in range(18_400, 20_000):
            try:
                for taken in (port, port + _GRPC):
                    held.enter_context(socket.socket()).bind(("127.0.0.1", taken))
            except OSError:
                continue
            ports.append(port)
            if len(ports) == count:
                break
    return ports
