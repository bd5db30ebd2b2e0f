"""Short ways through a privacy request."""

import json

from dyeline.store.notices import posted_after
from tests.support.privacy import ADA, runtime_of


def person(value=ADA, kind="email"):
    return {"identifiers": [{"kind": kind, "value": value}]}


def opened(api, value=ADA, **fields):
    return api.call("POST", "privacy/requests", person(value) | fields)


def planned(api, value=ADA, **fields):
    return opened(api, value, identity_check="replied from the address", **fields)


def path(request, part=""):
    return f"privacy/requests/{request['id']}/{part}".rstrip("/")


def act(api, request, part, **body):
    return api.call("POST", path(request, part), body)


def approved(api, request, **more):
    return act(api, request, "approval", digest=request["digest"], **more)


def problem(api, request, part, **body):
    response = api.raw("POST", path(request, part), body)
    return response.status_code, response.json().get("detail")


def by_name(request):
    return {it["asset"]["name"].rpartition(".")[2] if it["asset"] else it["id"]: it for it in request["datasets"]}


def stored(api, sql):
    with runtime_of(api).store.records.read() as tx:
        return tx.values(sql)


def audited(api):
    return stored(api, "SELECT action FROM audit WHERE action LIKE 'privacy.%' ORDER BY number")


def notices(api, kind):
    with runtime_of(api).store.records.read() as tx:
        return [it for it in posted_after(tx, 0, 1000) if it.kind == kind]


def in_json(archive, ending):
    (name,) = (it for it in archive.namelist() if it.endswith(f"{ending}.json"))
    return json.loads(archive.read(name))
