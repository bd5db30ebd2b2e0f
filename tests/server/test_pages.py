import gzip

import pytest

from dyeline.server.pages import ui_response
from tests.support.cookies import Browser

HTML = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
SCRIPT = "console.log('größe');\n" * 100


@pytest.fixture
def built(tmp_path, monkeypatch):
    monkeypatch.setattr("dyeline.server.pages.BUILT_UI", folder := tmp_path / "static")
    folder.mkdir()
    for name, text in {"index.html": "<p>one", "index-B4x_9-aZ.js": SCRIPT, "theme.js": "one"}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def http(sqlite_api, built):
    return Browser(sqlite_api).http


def script_accepting(encodings):
    return ui_response({"path": "/static/index-B4x_9-aZ.js", "headers": [(b"accept-encoding", encodings)]})


def test_every_page_is_the_index_and_no_part_of_the_api_is(http, built, sqlite_api):
    assert http.get("/").text == "<p>one"
    (built / "index.html").write_text("<p>two")
    for path in ("/sign-in", "/assets/1/runs?x=1", "/apiary"):
        page = http.get(path, headers=HTML)
        assert (page.text, page.headers["content-type"]) == ("<p>two", "text/html; charset=utf-8")
    api = ("/api/v1/assets", "/api", "/access/v1/x", "/registry/", "/trino/rules", "/.well-known/x", "/metrics")
    assert {http.get(path, headers=HTML).status_code for path in (*api, "/openapi.json")} == {401}
    assert http.get("/healthz", headers=HTML).json() == {"status": "alive"}
    assert (http.get("/assets").status_code, http.post("/", headers=HTML).status_code) == (401, 401)

    for client in (http, sqlite_api.http):
        headers = client.get("/").headers
        assert {"script-src 'self'", "frame-ancestors 'none'"} <= set(headers["content-security-policy"].split("; "))
        assert "unsafe" not in headers["content-security-policy"]
        assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")

    (built / "index.html").unlink()
    assert "installed without its web interface" in http.get("/").text


def test_files_are_compressed_and_only_hashed_ones_are_kept_for_ever(http, built):
    packed = script_accepting(b"br, gzip;q=0.5")
    assert (gzip.decompress(packed.body).decode(), packed.headers["content-encoding"]) == (SCRIPT, "gzip")
    for file in map(script_accepting, (b"identity", b"gzip;q=0, br")):
        assert (file.body.decode(), file.headers.get("content-encoding")) == (SCRIPT, None)
    assert file.headers["content-type"] == "text/javascript; charset=utf-8"
    assert (file.headers["cache-control"].endswith("immutable"), file.headers["vary"]) == (True, "Accept-Encoding")

    theme = http.get("/static/theme.js")
    known = {"If-None-Match": theme.headers["etag"]}
    assert (theme.headers["cache-control"], http.get("/static/theme.js", headers=known).status_code) == (
        "no-cache",
        304,
    )
    (built / "theme.js").write_text("two")
    assert http.get("/static/theme.js", headers=known).text == "two"


def test_nothing_outside_the_built_folder_is_served(http, tmp_path):
    secret = tmp_path / "data" / "secret.key"
    assert secret.exists()
    names = ("%2e%2e/data/secret.key", "..%5Cdata%5Csecret.key", secret, "", "gone.js", "theme.js/x", "%00", "a" * 300)
    assert {http.get(f"/static/{name}", headers=HTML).status_code for name in names} == {404}
