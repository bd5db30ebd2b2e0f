"""Dyeline's pages in a real Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock
from playwright.sync_api import expect

from tests.support.needs import ROOT, need

UI = ROOT / "ui"
BUILT = ROOT / "src" / "dyeline" / "server" / "static" / "index.html"
LAPTOP, TABLET = {"width": 1366, "height": 820}, {"width": 820, "height": 1100}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

# Deadlines only stop a hang.
expect.set_options(timeout=60_000)


def build_if_stale():
    need((UI / "node_modules").is_dir(), "the UI's packages are not installed; `make test` installs them")
    with FileLock(UI / "node_modules" / ".building"):
        sources = [UI / "index.html", *(UI / "src").rglob("*"), *(UI / "public").rglob("*")]
        if not BUILT.exists() or max(path.stat().st_mtime for path in sources) > BUILT.stat().st_mtime:
            # The old files stay, since another test's page may still ask for them.
            command = ["npm", "run", "build", "--", "--no-emptyOutDir"]
            built = subprocess.run(command, cwd=UI, capture_output=True, text=True)
            assert built.returncode == 0, built.stdout[-2000:] + built.stderr[-4000:]


def launch(playwright):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    need(program, "Chromium is not on the PATH")
    return playwright.chromium.launch(executable_path=program, args=_QUIET)


class Visit:
    """One person's browser. It notes every console error, crash, and request to another host."""

    def __init__(self, browser, url, token=None):
        self.url, self.faults, self._expected = url, [], []
        self.context = browser.new_context(base_url=url, viewport=LAPTOP, reduced_motion="reduce")
        self.context.set_default_timeout(60_000)
        if token:
            assert self.context.request.post("/api/v1/session", data={"token": token}).ok
        self.page = self.context.new_page()
        self.page.on("console", lambda it: it.type == "error" and self.faults.append(it.text))
        self.page.on("pageerror", lambda it: self.faults.append(str(it)))
        self.page.on("request", self._note_other_hosts)

    def open(self, path):
        self.page.goto(path)
        return self.page

    def expect_error(self, text):
        """Chromium itself logs each refused request, such as `status of 409`."""
        self._expected.append(text)

    def check(self, name):
        """The page as it stands has no serious accessibility fault in either theme, and fits a tablet's width.

        With $SCREENSHOTS set to a folder, it is also photographed.
        """
        page = self.page
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        if not page.evaluate("'axe' in window"):
            page.evaluate((UI / "node_modules" / "axe-core" / "axe.min.js").read_text() + ";0")
        self._photograph(name)
        assert self._serious({}) == [], name
        page.evaluate("document.documentElement.dataset.theme = 'dark'")
        page.set_viewport_size(TABLET)
        assert self._serious({"runOnly": ["color-contrast", "link-name", "button-name"]}) == [], f"{name}, dark"
        self._photograph(f"{name}-dark-tablet")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} is too wide for a tablet"
        page.set_viewport_size(LAPTOP)
        page.evaluate("document.documentElement.dataset.theme = 'light'")

    def close(self):
        self.context.close()
        unexpected = [fault for fault in self.faults if not any(text in fault for text in self._expected)]
        assert not unexpected, unexpected

    def _serious(self, options):
        options = {"preload": False, "resultTypes": ["violations"], **options}
        found = self.page.evaluate("async options => (await axe.run(options)).violations", options)
        return [
            f"{it['id']}: {node['html'][:200]} {node['failureSummary']}"
            for it in found
            if it["impact"] in ("serious", "critical")
            for node in it["nodes"]
        ]

    def _photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder) / f"{name}.png")

    def _note_other_hosts(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.faults.append(f"a request to another host: {request.url}")
