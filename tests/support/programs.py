"""Programs from conda-forge, for the engines that neither Debian nor Python's index has."""

import shutil
import subprocess

from tests.support.environments import CACHE, made_once
from tests.support.needs import need


def conda_package(name, version):
    """The prefix that it is installed in, with its programs under `bin`. It is installed on first use, and kept."""

    def install(folder):
        micromamba = shutil.which("micromamba")
        need(micromamba, f"micromamba, which installs {name}, was not found")
        # Its downloads go beside the prefix, whose files are hard links to them.
        places = ["--root-prefix", folder / "downloads", "--prefix", folder / "prefix"]
        command = [micromamba, "create", "--yes", "--quiet", *places, "--channel", "conda-forge", f"{name}={version}"]
        done = subprocess.run(command, capture_output=True, text=True)
        need(done.returncode == 0, f"could not install {name} {version}: {(done.stdout + done.stderr)[-1000:]}")
        shutil.rmtree(folder / "downloads", ignore_errors=True)

    return made_once(CACHE / f"{name}-{version}", install) / "prefix"
