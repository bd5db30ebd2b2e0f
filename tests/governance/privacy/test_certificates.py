import json
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec.structs import replace

from dyeline.cli.main import main
from dyeline.governance.privacy import cases
from dyeline.governance.privacy.certificates import issue_certificate
from dyeline.governance.privacy.plans import Identifier
from dyeline.model.names import AssetName
from dyeline.model.times import DAY, now
from dyeline.store.folder import DataFolder
from dyeline.store.store import open_store
from tests.support.events import DB, run

ADDRESS = "zoë@example.org"
PATH = "privacy/requests/r1/certificate"


class Desk:
    """A request whose outcomes the test sets, as the saga would."""

    def __init__(self, api, store):
        self.api, self.records = api, store.records
        api.send(run("copy", 1, ["people"], ["<script>copy"]))
        self.ids = [api.asset(name)["id"] for name in ("people", "<script>copy")]
        self.case = cases.Case("r1", "erasure", "running", now(), now() + DAY, "opener", ("email",))
        with self.records.write() as tx:
            cases.save_case(tx, replace(self.case, approval=cases.Approval("approver", now(), "digest")))
            cases.save_secrets(tx, "r1", cases.Secrets((Identifier("email", ADDRESS),)))

    def issue(self, state="purged", gaps=(), **fields):
        first = cases.Outcome(self.ids[0], AssetName(DB, "people"), "delete", rows=1, state="purged")
        second = cases.Outcome(self.ids[1], AssetName(DB, "<script>copy"), "delete", state=state, **fields)
        with self.records.write() as tx:
            cases.save_case(tx, replace(cases.case_with_id(tx, "r1"), gaps=gaps))
            cases.save_outcomes(tx, "r1", [first, second])
            issue_certificate(tx, "r1")
        return self.api.get(PATH)


@pytest.fixture
def desk(api, tmp_path, db):
    with closing(open_store(DataFolder(tmp_path / "data"), db)) as store:
        yield Desk(api, store)


def verify(tmp_path, content, *flags):
    (file := tmp_path / "certificate").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(SystemExit) as ended:
        main(["--data", str(tmp_path / "none"), "certificate", "verify", str(file), *flags])
    assert not (tmp_path / "none").exists()
    return ended.value.code or 0


def test_it_is_complete_only_when_all_is_purged_or_held(desk):
    assert desk.api.raw("GET", PATH).status_code == 404
    states = [None, "hidden", "manual", "not_covered", "held", "waiting", "purged"]
    assert [state for state in states if desk.issue(state)["complete"]] == ["held", "purged"]
    assert not desk.issue(gaps=("some SQL was not read",))["complete"]


def test_a_change_makes_a_revision_and_the_old_one_stays(desk):
    first = desk.issue("hidden", until=now() + DAY)
    assert desk.issue(verified_at=1)["revision"] == desk.issue(verified_at=2)["revision"] == 2
    assert desk.api.get(PATH, revision=1) == first
    assert desk.api.raw("GET", PATH, revision=3).status_code == 404


def test_it_holds_no_personal_value_and_no_markup(desk):
    certificate = desk.issue("held", reason=f"{ADDRESS.upper()} has sued", examined=(f"{ADDRESS}.csv",))
    page = desk.api.raw("GET", f"{PATH}.html").text
    assert "example.org" not in (json.dumps(certificate) + page).lower()
    assert certificate["datasets"][1]["reason"] == "[the person] has sued"
    assert "<script" not in page
    assert "&lt;script&gt;copy" in page


def test_a_hidden_asset_counts_but_is_not_named(desk, tmp_path):
    desk.issue("not_covered", reason="copy has no source")
    desk.api.call("PUT", f"assets/{desk.ids[1]}/visibility", {"users": ["ada"]})
    shown = desk.api.with_token("privacy").get(PATH)
    assert [(it["name"], it["state"]) for it in shown["datasets"]] == [("people", "purged"), (None, "not_covered")]
    assert "copy" not in json.dumps(shown)
    assert verify(tmp_path, json.dumps(shown)) == 0
    assert desk.api.with_token("privacy", namespaces=[DB]).raw("GET", PATH).status_code == 403


def test_what_was_altered_in_the_database_is_not_signed_again(desk):
    desk.issue("manual")
    with desk.records.write() as tx:
        tx.run("UPDATE certificates SET body = replace(body, 'manual', 'purged')")
    assert desk.api.raw("GET", PATH).status_code == 409


def test_both_forms_are_checked_offline(desk, tmp_path):
    certificate = desk.issue("manual", reason="naïve")
    key = desk.api.get("privacy/certificate-key")["public_key"]
    text, page = json.dumps(certificate, indent=1, ensure_ascii=False), desk.api.raw("GET", f"{PATH}.html").text
    for form in (text, page):
        for saved in (form, form.replace("\n", "\r\n").encode("utf-8-sig"), form.encode("utf-16")):
            assert verify(tmp_path, saved, "--public-key", key.upper()) == 0
        assert verify(tmp_path, form, "--public-key", "ab" * 32) == 1
    forgeries = [
        text.replace('"manual"', '"purged"'),
        text.replace("{", '{"complete": true,', 1),
        page.replace("not complete", "complete"),
        page + "<p>All is gone.</p>",
    ]
    assert [verify(tmp_path, forged) for forged in forgeries] == [1] * len(forgeries)
    assert [verify(tmp_path, other) for other in ("", "[]", "<html>")] == [2] * 3

    # As the docs tell someone who does not have Dyeline.
    signature = bytes.fromhex(certificate.pop("signature"))
    signed = json.dumps(certificate, sort_keys=True, separators=(",", ":")).encode()
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(signature, signed)
