"""Bluesky's own servers on loopback, with a PostgreSQL and a Redis of their own."""

import itertools
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.fixtures.snac import TOOLS, is_listening
from tests.support.ports import reserved_port
from tests.support.workspace import eventually

HOME = TOOLS / "bluesky"
PASSWORD = "main-password"
_numbers = itertools.count(1)


@contextmanager
def running(command, log, **options):
    with log.open("w") as output:
        process = subprocess.Popen([*map(str, command)], stdout=output, stderr=output, cwd=log.parent, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


@dataclass
class Network:
    url: str
    pid: int

    def account(self, stem):
        """A logged-in client of a new account."""
        from atproto import Client, Request

        handle, client = f"{stem}-{next(_numbers)}.test", Client(self.url, request=Request(timeout=60))
        client.com.atproto.server.create_account(
            {"handle": handle, "email": f"{handle}@mail.test", "password": PASSWORD}
        )
        eventually(lambda: _is_indexed(client, handle))
        return client


def _is_indexed(client, handle):
    from atproto.exceptions import BadRequestError

    try:
        return client.login(handle, PASSWORD).handle == handle
    except BadRequestError:
        return False


@pytest.fixture(scope="session")
def network():
    assert (HOME / "installed").is_file(), "Run tests/real/tools/bluesky.sh first."
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    database, redis = reserved_port(), reserved_port()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root.
        if owner:
            shutil.chown(folder, "postgres")
        initdb = [
            programs / "initdb",
            "--auth=trust",
            "--username=tests",
            "--encoding=UTF8",
            "--no-sync",
            folder / "db",
        ]
        subprocess.run(initdb, cwd=folder, capture_output=True, check=True, **owner)
        postgres = [programs / "postgres", "-D", folder / "db", "-F", "-h", "127.0.0.1", "-p", database, "-k", folder]
        stack.enter_context(running(postgres, folder / "postgres.log", **owner))
        stack.enter_context(running(["redis-server", "--bind", "127.0.0.1", "--port", redis], folder / "redis.log"))
        eventually(lambda: "ready to accept" in (folder / "postgres.log").read_text() and is_listening(redis))
        environment = {
            "DB_POSTGRES_URL": f"postgresql://tests@127.0.0.1:{database}/postgres",
            "REDIS_HOST": f"127.0.0.1:{redis}",
            "TMPDIR": str(folder),
        }
        command, log = [HOME / "node/bin/node", Path(__file__).with_name("server.mjs"), HOME], folder / "node.log"
        node = stack.enter_context(running(command, log, env=environment))
        stack.callback(node.kill)
        eventually(lambda: "PDS " in log.read_text() or node.poll() is not None, timeout=300)
        assert node.poll() is None, log.read_text()
        yield Network(re.search(r"PDS (\S+)", log.read_text())[1], node.pid)
