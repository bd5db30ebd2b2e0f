import io
from datetime import date

import pytest
from openpyxl import Workbook

from dyeline.governance.privacy.reports.disclosure_sheet import read_disclosures
from dyeline.model.errors import BadInputError
from tests.support.privacy import ADA, BEN
from tests.support.retention import emails, files_holding, recorded

HEADER = "identifier_kind,identifier,date,recipient,description,purpose"
GOOD = f"email,{ADA},2024-03-01,County health office,Test result,Reportable disease"


def disclose(api, day, person=ADA, **more):
    said = {"recipient": "County health office", "description": "Measles result", "purpose": "Reportable disease"}
    return api.call("POST", "privacy/disclosures", {"identifier": emails(person)[0], "date": day, **said, **more})


def days_of(api, person=ADA, **period):
    order = {"identifiers": emails(person), "until": "2024-06-01", **period}
    return [it["date"] for it in api.call("POST", "privacy/reports/disclosures", order)["disclosures"]]


def upload(api, *lines):
    return api.http.post("/api/v1/privacy/disclosures/import", content="\n".join((HEADER, *lines)))


def test_an_accounting_has_six_years_of_one_person_without_the_exempt(api, tmp_path):
    for day in ("2024-06-02", "2024-06-01", "2018-06-01", "2018-05-31"):
        disclose(api, day)
    disclose(api, "2023-01-01", basis="treatment")
    disclose(api, "2023-01-02", person=BEN)
    (mistake,) = disclose(api, "2023-01-03")["ids"]
    api.call("DELETE", f"privacy/disclosures/{mistake}")
    assert days_of(api, ADA.upper()) == ["2018-06-01", "2024-06-01"]
    assert days_of(api, since="2020-01-01") == ["2024-06-01"]
    assert days_of(api, until="2024-02-29") == ["2018-05-31", "2018-06-01"]
    assert set(recorded(api, "SELECT action FROM audit")) == {
        f"disclosure.{it}" for it in ("record", "remove", "account")
    }
    assert not any(files_holding(tmp_path / "data", it) for it in (ADA, "Measles", "County health"))


def test_a_suspension_hides_a_disclosure_until_it_ends(api):
    police = {"day": "2023-01-01", "basis": "law_enforcement"}
    disclose(api, **police)
    disclose(api, **police, suspended_until="2999-01-01")
    assert disclose(api, **police)["known"] == 1
    assert days_of(api) == []
    disclose(api, **police, suspended_until="2023-02-01")
    assert days_of(api) == ["2023-01-01"]


def test_an_import_is_all_or_nothing_and_safe_to_repeat(sqlite_api):
    refusal = upload(sqlite_api, GOOD, GOOD.replace("2024-03-01", "soon"), GOOD.replace(ADA, "Ada Lovelace"), "email,x")
    assert [it["line"] for it in refusal.json()["problems"]] == [3, 4, 5]
    assert ("lovelace" in refusal.text.lower(), days_of(sqlite_api)) == (False, [])
    assert [upload(sqlite_api, GOOD).json()["added"] for _ in range(2)] == [1, 0]
    assert days_of(sqlite_api) == ["2024-03-01"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{HEADER}\n{GOOD.replace('2024-03-01', '01/03/2024')}", "day or the month first"),
        (f"{HEADER}\n{GOOD.replace('2024', '2999')}", "future"),
        (f"{HEADER}\n{GOOD.replace('Test result', '')}", "description is empty"),
        (f"{HEADER}\nmrn,1.23457E+11,2024-03-01,a,b,c", "rounded"),
        (f"{HEADER},basis\n{GOOD},gossip", "basis is not known"),
        (f"{HEADER},suspended_until\n{GOOD},2024-05-01", "can be suspended"),
        (f"{HEADER},suspend_until\n{GOOD},2024-05-01", "did you mean 'suspended_until'"),
        ("date,recipient,purpose\n2024-03-01,a,b", "no column identifier_kind"),
        ("a,b\n1,2", "headings"),
    ],
)
def test_a_bad_table_names_its_fault(text, words):
    with pytest.raises(BadInputError) as refusal:
        read_disclosures(text.encode(), None)
    assert words in f"{refusal.value} {refusal.value.details}"


def test_a_workbook_and_other_spellings_give_the_same_disclosure():
    book, content, cells = Workbook(), io.BytesIO(), GOOD.split(",")
    for row in (
        ["Disclosure log"],
        HEADER.replace("_", " ").title().split(","),
        [*cells[:2], date(2024, 3, 1), *cells[3:]],
    ):
        book.active.append(row)
    book.save(content)
    late = f"{HEADER}\nE-mail.,{ADA},2024-03-01T23:30:00-05:00,County\xa0health office,Test result,Reportable disease"
    plain, *others = (
        read_disclosures(it, None) for it in (f"{HEADER}\n{GOOD}".encode(), content.getvalue(), late.encode())
    )
    assert [it.disclosures for it in others] == [plain.disclosures] * 2
    assert plain.disclosures[0][1].day == date(2024, 3, 1)
