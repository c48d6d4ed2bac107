"""Other people's files, which are fetched from pinned addresses and never kept in the project."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from tanglebank.errors import InputError

TIMEOUT_SECONDS = 60
MAX_BYTES = 50_000_000


class PublishedFile(NamedTuple):
    url: str
    sha256: str


_GITHUB = "https://raw.githubusercontent.com"
_YEAST = f"{_GITHUB}/charx7/DynamicBayesianNetworks/29e1e05f722fa1cb292ce6e36e58850a94badb1b"
_TIMET = f"{_GITHUB}/jurquiza/Urquiza2020a/2a1daf9ac5b0e13e06c84f53509015ad1eaef872"
_HEBRIDES = f"{_GITHUB}/andrejadd/BRAMP/ae30c000b662b2b64782cf51c15d0ffa1b17dd63"

FILES = {
    "datayeaston.txt": PublishedFile(
        f"{_YEAST}/examples/data/datayeaston.txt",
        "4c19a6e4122ac84645ce62b0f51b16dd9b7819a7bd2efb6f519bbe0f6d4ab1bf",
    ),
    "datayeastoff.txt": PublishedFile(
        f"{_YEAST}/examples/data/datayeastoff.txt",
        "9f669bd84a99a13740bd02d43ade4447be544f6f6d13a621c486d43f97826447",
    ),
    "PhotoPeriodTiMetEdited.xlsx": PublishedFile(
        f"{_TIMET}/scripts/Figure4/residuals/PhotoPeriodTiMetEdited.xlsx",
        "91aeeae73168d416cf5f86fdeaead1f9c69e0143bd8c8ea7db4c6ad728b14e2c",
    ),
    "hebrides_plants.RData": PublishedFile(
        f"{_HEBRIDES}/data/hebrides_plants.RData",
        "c3d0166310ae066ea2d857d897afbb0a526a76585e1c0d9cacb90395879a2e65",
    ),
}


def fetch(name: str, file: PublishedFile, folder: Path | None = None) -> bytes:
    """The file's bytes, from `folder` if one is given and else from its address."""
    if folder is not None:
        origin = str(folder / name)
        try:
            content = Path(origin).read_bytes()
        except OSError as error:
            raise InputError(
                f"{origin}: {error.strerror}. Put {file.url} there, or leave out `published_dir`."
            ) from None
    else:
        origin = file.url
        try:
            with urlopen(file.url, timeout=TIMEOUT_SECONDS) as response:
                content = response.read(MAX_BYTES)
        except (OSError, HTTPException) as error:
            raise InputError(
                f"Could not download {file.url} ({error}). If this machine is offline, fetch the "
                "file elsewhere and set `published_dir` to the folder that holds it."
            ) from None
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise InputError(f"{origin} is not the published {name}: its SHA-256 is not {file.sha256}.")
    return content
