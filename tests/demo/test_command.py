import re
import shlex
import sys

import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.uuid import generate_new_uuid

from dyeline import Client
from dyeline.cli.main import main
from dyeline.demo.company import TOUR
from tests.support.api import Api, Server, eventually
from tests.support.cookies import Browser
from tests.support.events import day


def demo(folder, *arguments):
    return Server(folder, None, *arguments, command=(sys.executable, "-m", "dyeline", "demo", "--folder", folder))


def status_of(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code or 0


def test_all_that_it_prints_works(tmp_path, monkeypatch, capsys):
    # An empty flag outranks the token that the test's server is given, so the demo makes its own.
    with demo(tmp_path / "my demo", "--admin-token", "") as server:
        printed = server.output.read_text()
        token = re.search(r"dyl_\S+", printed)[0]
        link = re.search(rf"{server.url}/sign-in#link=\S+", printed)[0]
        assert Browser(server.api).follow(link).viewer["scopes"] == ["admin"]
        monkeypatch.setenv(*shlex.split(re.search(r"export (DYELINE_DATA=.*)", printed)[1])[0].split("=", 1))
        commands = re.findall(r"^  dyeline (.*)", printed, re.MULTILINE)
        assert len(commands) == len(TOUR)
        for command in commands:
            assert status_of(*shlex.split(command, comments=True)) == command.startswith("impact"), command
            assert "nothing" not in capsys.readouterr().out

        stores = b"".join(it.read_bytes() for it in (tmp_path / "my demo" / "stores").iterdir())
        assert (b"alice.archer@" in stores, b"bruno.becker@" in stores) == (False, True)
        administrator = Api(server.api.http, token)
        (waiting,) = administrator.get("privacy/requests", stage="planned")["items"]
        path = f"privacy/requests/{waiting['id']}"
        administrator.call("POST", f"{path}/approval", {"digest": administrator.get(path)["digest"]})
        eventually(lambda: administrator.get(path)["stage"] == "complete")

        # As the README says to.
        monkeypatch.setenv("OPENLINEAGE_URL", server.url)
        monkeypatch.setenv("OPENLINEAGE_API_KEY", token)
        event = RunEvent(
            eventType=RunState.COMPLETE,
            eventTime=day(1),
            run=Run(str(generate_new_uuid())),
            job=Job("mine", "export"),
            inputs=[InputDataset("mlflow://shop", "churn")],
            outputs=[OutputDataset("s3://mine", "scores")],
        )
        OpenLineageClient().emit(event)
        with Client(server.url, token) as client:
            (node,) = eventually(lambda: client.lineage("churn", direction="downstream")["nodes"])
        assert node["name"] == "scores"


def test_it_builds_afresh_but_not_under_a_running_demo(tmp_path):
    folder, outside = tmp_path / "demo", tmp_path / "outside"
    outside.mkdir()
    (outside / "precious").touch()
    with demo(folder) as server:
        server.api.call("POST", "assets", {"namespace": "s3://mine", "name": "extra"})
        (folder / "link").symlink_to(outside)
        assert status_of("demo", "--folder", folder, "--port", 0) == 3
        assert (folder / "link").exists()
    with demo(folder) as server:
        assert server.api.get("assets", name="extra")["items"] == []
    assert not (folder / "link").exists()
    assert (outside / "precious").exists()


def test_a_folder_that_is_not_its_own_is_refused_untouched(tmp_path, capsys):
    (tmp_path / "records.db").write_text("mine")
    assert status_of("demo", "--folder", tmp_path, "--port", 0) == 2
    assert "--folder" in capsys.readouterr().err
    assert status_of("demo", "--folder", tmp_path / "records.db", "--port", 0) == 3
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"records.db": "mine"}
