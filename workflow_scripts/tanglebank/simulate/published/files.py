"""Other people's files, which are fetched from pinned addresses and never kept in the project."""

import csv
import hashlib
from pathlib import Path
from typing import NamedTuple
lazy from http.client import HTTPException
lazy from urllib.request import urlopen

from tanglebank.errors import InputError

TIMEOUT_SECONDS = 60
MAX_BYTES = 50_000_000


class PublishedFile(NamedTuple):
    url: str
    sha256: str


with Path(__file__).with_name("files.tsv").open() as _table:
    FILES = {
        row["file"]: PublishedFile(row["url"], row["sha256"])
        for row in csv.DictReader(_table, delimiter="\t")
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
