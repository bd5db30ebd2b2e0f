"""The Airflow DAG that runs one step of an erasure. Save this file in the DAG folder: it needs nothing of Dyeline.

A run's `conf` holds the ids of a request and an asset, and the task asks Dyeline to run that step. So no identifier
or key of the person reaches Airflow. The HTTP connection `dyeline` gives the server's address, and as its password a
token with the scope `privacy`.
"""

import importlib
import importlib.util
import json
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

DAG_ID = "dyeline_erasure"
CONNECTION_ID = "dyeline"


class StepFailedError(Exception):
    """The step did not end with the person's rows gone or held."""


def run_step(server: str, token: str, conf: Mapping[str, str], poll_seconds: float = 5) -> str:
    """Returns the dataset's state once Dyeline has verified it. It may be repeated."""
    base = f"{server.rstrip('/')}/api/v1/privacy/requests/{quote(conf['request'], safe='')}"
    try:
        _call("POST", f"{base}/steps/{quote(conf['asset'], safe='')}/run", token)
    except HTTPError as error:
        # It is no longer handed off: an earlier try got through, or a hold has come.
        if error.code != 409:
            raise
    while (step := _step_in(_call("GET", f"{base}/run", token), conf["asset"]))["pending"]:
        time.sleep(poll_seconds)
    if step["state"] not in ("purged", "hidden", "held"):
        # The reason stays in Dyeline, since a hold's or a rule's text may name the person.
        raise StepFailedError(f"the dataset is {step['state']}: see `dyeline privacy show {conf['request']}`")
    return str(step["state"])


def address_of(connection: Any) -> str:
    host = connection.host if "://" in connection.host else f"{connection.schema or 'http'}://{connection.host}"
    return f"{host.rstrip('/')}:{connection.port}" if connection.port else str(host)


def _call(method: str, url: str, token: str) -> Any:
    request = Request(url, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urlopen(request, timeout=60) as response:
        return json.load(response)


def _step_in(run: Any, asset: str) -> Any:
    for step in run["steps"]:
        if step["asset"] == asset:
            return step
    raise StepFailedError("the request has no step for that asset, or the token may not see it")


def _define() -> Any:
    is_third = importlib.util.find_spec("airflow.sdk") is not None
    decorators = importlib.import_module("airflow.sdk" if is_third else "airflow.decorators")

    def erase(**context: Any) -> str:
        if is_third:
            connection = decorators.Connection.get(CONNECTION_ID)
        else:
            connection = importlib.import_module("airflow.hooks.base").BaseHook.get_connection(CONNECTION_ID)
        return run_step(address_of(connection), connection.password, context["dag_run"].conf)

    def tasks() -> None:
        limits = {"retries": 5, "retry_delay": timedelta(minutes=2), "execution_timeout": timedelta(hours=6)}
        decorators.task(erase, **limits)()

    return decorators.dag(DAG_ID, schedule=None, catchup=False, is_paused_upon_creation=False)(tasks)()


if importlib.util.find_spec("airflow"):
    dag = _define()
