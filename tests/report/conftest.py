import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

import pytest

CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-logging=stderr",
    "--dump-dom",
)
PROBE = """<script>addEventListener("load", () => {
  const answer = JSON.stringify((() => { %s })());
  document.documentElement.dataset.answer = new TextEncoder().encode(answer).join(" ");
});</script>"""


@dataclass
class Visit:
    answer: object
    console: list[str]
    """Script errors, and every request, since the page's own policy refuses them all."""


@pytest.fixture
def browse(tmp_path):
    """Opens a page in Chromium and, once it has loaded, runs the body of a function in it."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

    def visit(html, script="return null"):
        page = tmp_path / "page.html"
        page.write_text(html + PROBE % script, encoding="utf-8")
        profile = f"--user-data-dir={tmp_path / 'profile'}"
        command = [chromium, *CHROMIUM_FLAGS, *as_root, profile, page.as_uri()]
        run = subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=120, check=True
        )
        answer = re.search(r'data-answer="([\d ]*)"', run.stdout)
        assert answer, run.stderr
        console = [line for line in run.stderr.splitlines() if ":CONSOLE" in line]
        return Visit(json.loads(bytes(map(int, answer[1].split()))), console)

    return visit
