"""Set Parti up in `.venv` beside this file, then open the studio or run the tests.

python start.py            the studio, on a sample study
python start.py test       the tests
python start.py setup      only install, with the development tools
python start.py ARGS...    `parti ARGS...`
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def run(*command):
    if status := subprocess.call([str(part) for part in command]):
        sys.exit(status)


def install(extras):
    """Install the pinned versions, unless this was done since they last changed."""
    pins = ROOT / "constraints.txt"
    state = hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT))
    stamp = ENVIRONMENT / f"installed-{state.hexdigest()[:12]}{extras}"
    if not stamp.exists():
        print("Installing Parti into .venv. This takes a few minutes, once.", file=sys.stderr)
        if not PYTHON.exists():
            venv.create(ENVIRONMENT, with_pip=True)
        run(PYTHON, "-m", "pip", "install", "--constraint", pins, "--editable", f"{ROOT}{extras}")
        stamp.touch()


def install_browser():
    if os.environ.get("PARTI_CHROMIUM") or any(map(shutil.which, BROWSERS)):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        subprocess.call(["apt-get", "install", "-y", "-qq", "chromium"])
    if not any(map(shutil.which, BROWSERS)):
        run(PYTHON, "-m", "playwright", "install", "chromium")


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything checks the version)
        sys.exit("Parti needs Python 3.11 or later.")
    if arguments[:1] in (["test"], ["setup"]):
        install("[dev]")
        install_browser()
        if arguments[0] == "test":
            os.chdir(ROOT)
            run(PYTHON, "-m", "pytest", *arguments[1:])
    else:
        install("")
        run(PYTHON, "-m", "parti", *(arguments or ["studio"]))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
