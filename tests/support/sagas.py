"""Erasures that are driven through the API, in the shop of `privacy.py`."""

from dyeline.governance.privacy.cases import case_with_id, outcomes_of, secrets_of
from tests.support.privacy import ADA, runtime_of


class Request:
    def __init__(self, api, request_id):
        self.api, self.id = api, request_id

    def run(self):
        return self.api.get(f"privacy/requests/{self.id}/run")

    def steps(self):
        return {it["name"].rpartition(".")[2]: it for it in self.run()["steps"]}

    def states(self):
        return {name: it["state"] for name, it in self.steps().items()}

    def resume(self, **options):
        return self.api.call("POST", f"privacy/requests/{self.id}/run", options)

    def step_path(self, table):
        return f"privacy/requests/{self.id}/steps/{self.steps()[table]['asset']}"

    def _stored(self, read):
        with runtime_of(self.api).store.records.read() as tx:
            return read(tx, self.id)

    case = property(lambda self: self._stored(case_with_id))
    outcomes = property(lambda self: self._stored(outcomes_of))
    secrets = property(lambda self: self._stored(secrets_of))


def erase(api, address=ADA, **options):
    body = {"identifiers": [{"kind": "email", "value": address}], **options}
    return Request(api, api.call("POST", "privacy/erasures", body)["id"])
