from pathlib import Path

import pytest

from dyeline import BadInputError
from dyeline.cli.main import main
from dyeline.server.settings import Settings, load_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "dyeline.toml"


def test_a_flag_beats_a_variable_which_beats_the_file(file, monkeypatch):
    assert load_settings().port == 8420
    file.write_text("port = 1")
    monkeypatch.setenv("DYELINE_PORT", "")
    assert load_settings().port == 1
    monkeypatch.setenv("DYELINE_PORT", "2")
    assert (load_settings(port=None).port, load_settings(port=0).port) == (2, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_as_editors_save_it(file, encoding):
    file.write_bytes('data = "données"\r\nprivate-days = 1.5\r\n'.encode(encoding))
    assert (load_settings().data, load_settings().private_days) == (Path("données"), 1.5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("prot = 1", "unknown key 'prot'"),
        ("port = 70000", "setting port"),
        ("\nport =\n", "line 2"),
        ('host = ""', "host"),
        ('public-url = "https://example.org/dyeline"', "public_url is wrong: write it like https://"),
        ('oidc-group-scopes = "analysts"', "oidc_group_scopes is wrong: write it like group="),
        ('oidc-group-scopes = "analysts=write"', "oidc_group_scopes is wrong: input should be 'read'"),
    ],
)
def test_a_wrong_setting_is_named(file, text, words):
    file.write_text(text)
    with pytest.raises(BadInputError, match=words):
        load_settings()


def test_groups_are_mapped_in_a_line_or_a_table(file, monkeypatch):
    mapped = {"cn=Data Team,dc=example": ("read", "steward"), "*": ("read",)}
    file.write_text('[oidc-group-scopes]\n"cn=Data Team,dc=example" = ["read", "steward"]\n"*" = "read"')
    assert load_settings().oidc_group_scopes == mapped
    monkeypatch.setenv("DYELINE_OIDC_GROUP_SCOPES", "cn=Data Team,dc=example=read, steward; *=read;")
    assert load_settings().oidc_group_scopes == mapped
    assert load_settings(oidc_group_scopes="platform=admin").oidc_group_scopes == {"platform": ("admin",)}
    file.write_text('oidc-group-roles = "a=b"\n[oidc-group-scopes]\nformer = ["admin"]')
    settings = load_settings()
    assert (settings.oidc_group_scopes, settings.oidc_group_roles) == (mapped, {"a": ("b",)})
    assert Settings.model_validate_json(settings.model_dump_json()).oidc_group_scopes == mapped


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--oidc-client-id us", "both of the settings oidc_issuer and oidc_client_id"),
        ("--oidc-client-id us --oidc-issuer https://id.example.org", "would admit nobody"),
        ("--oidc-client-id us --oidc-issuer http://id.example.org --oidc-group-scopes a=read", "must be an https URL"),
    ],
)
def test_half_set_single_sign_on_stops_the_start(flags, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", "--port", "0", *flags.split()])
    assert words in capsys.readouterr().err


def test_secrets_lose_their_line_break_and_are_not_printed(file, monkeypatch):
    monkeypatch.setenv("DYELINE_ADMIN_TOKEN", "hunter2\n")
    monkeypatch.setenv("DYELINE_OIDC_CLIENT_SECRET", "hunter2")
    settings = load_settings(db="postgresql://app:hunter2@db/dyeline")
    assert settings.admin_token == "hunter2"
    assert "hunter2" not in repr(settings)
