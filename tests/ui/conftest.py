"""One demo serves all of a process's journeys, so a test that edits it makes things of its own, or undoes its edit."""

import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.support.api import ADMIN_TOKEN, Server, eventually
from tests.support.browser import Visit, build_if_stale, launch


@pytest.fixture(scope="package")
def browser():
    build_if_stale()
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ui") / "demo"
    with Server(folder, None, "--folder", str(folder), command=(sys.executable, "-m", "dyeline", "demo")) as server:
        yield server


@pytest.fixture
def visit_as(browser, demo):
    """Opens a browser with a token's rights, by default on the demo."""
    with ExitStack() as stack:

        def visit(token, server=demo):
            eventually(lambda: server.api.get("status")["pending"] == 0)  # of an earlier test
            stack.callback((opened := Visit(browser, server.url, token)).close)
            return opened

        yield visit


@pytest.fixture
def visit(visit_as):
    return visit_as(ADMIN_TOKEN)
