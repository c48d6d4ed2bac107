"""For each file that a run writes, a stamp in the hidden folder `.stamps` beside it.

Its checksum tells our file from one that the user made or edited. A job's first output also has
the job's key: a digest of the values, options and code that it was made from.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tanglebank.digests import file_digest
from tanglebank.drafts import replacing


def stamp_file(path: str | Path) -> Path:
    return Path(path).parent / ".stamps" / Path(path).name


def read_stamp(path: str | Path) -> dict[str, str]:
    try:
        return json.loads(stamp_file(path).read_bytes())
    except FileNotFoundError, ValueError:
        return {}


def write_stamp(path: str | Path, **stamp: str) -> None:
    with replacing(stamp_file(path)) as draft:
        draft.write_text(json.dumps(stamp))


@contextmanager
def stamped(path: str | Path) -> Iterator[Path]:
    """Like `replacing`. However the process ends, the file is not left without its stamp."""
    with replacing(path) as draft:
        yield draft
        Path(path).unlink(missing_ok=True)
        write_stamp(path, sha256=file_digest(draft))


def is_ours(path: str | Path) -> bool:
    checksum = read_stamp(path).get("sha256")
    return bool(checksum) and Path(path).is_file() and checksum == file_digest(path)


def is_current(output: str, key: str) -> bool:
    return Path(output).exists() and read_stamp(output).get("key") == key


def remove_if_ours(*paths: str | Path) -> None:
    for path in filter(is_ours, paths):
        Path(path).unlink()
        stamp_file(path).unlink()
