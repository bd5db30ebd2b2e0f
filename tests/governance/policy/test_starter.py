import pytest

from dyeline.demo.parts.policies import STARTER
from dyeline.governance.policy.authoring.cases import read_suite
from dyeline.governance.policy.authoring.folder import read_folder
from dyeline.governance.policy.authoring.tokens import split_statements
from dyeline.governance.policy.authoring.trials import run_suite
from tests.governance.stewardship.estate import command_in

FOLDER = read_folder(STARTER)
STATEMENTS = {
    f"{name} {place}": (name, text[: tokens[0].start] + text[tokens[-1].end :])
    for name, text in FOLDER.policies.items()
    for place, tokens in enumerate(split_statements(text), 1)
}


def test_it_is_written_once_and_passes_with_no_server(tmp_path, capsys):
    dyeline, folder = command_in(tmp_path / "unused", capsys), tmp_path / "new" / "policies"
    assert dyeline("policy", "init", folder).status == 0
    assert dyeline("policy", "test", folder).out == "30 test cases passed\n"
    (folder / "baseline.cedar").unlink()
    (folder / "gdpr.yaml").write_text("mine")
    assert dyeline("policy", "init", folder).status == 2
    assert ((folder / "gdpr.yaml").read_text(), (folder / "baseline.cedar").exists()) == ("mine", False)
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize(("name", "rest"), STATEMENTS.values(), ids=STATEMENTS)
def test_its_cases_notice_the_loss_of_any_statement(name, rest):
    assert run_suite(FOLDER.policies | {name: rest}, read_suite(FOLDER.tests), None)["failed"]
