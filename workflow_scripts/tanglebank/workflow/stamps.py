"""For each file that a run writes, a stamp in the hidden folder `.stamps` beside it.

Its checksum tells our file from one that the user made or edited. A job's first output also has
the job's key: a digest of the values, options and code that it was made from. It also lists
any tables that the job wrote `beside` its outputs.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tanglebank.digests import file_digest
from tanglebank.drafts import replacing


def stamp_file(path: str | Path) -> Path:
    return Path(path).parent / ".stamps" / Path(path).name


def read_stamp(path: str | Path) -> dict[str, Any]:
    try:
        return json.loads(stamp_file(path).read_bytes())
    except FileNotFoundError, ValueError:
        return {}


def write_stamp(path: str | Path, **stamp: object) -> None:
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
    stamp = read_stamp(output)
    beside = (Path(output).parent / name for name in stamp.get("beside", ()))
    return stamp.get("key") == key and all(map(Path.exists, [Path(output), *beside]))


def remove_if_ours(*paths: str | Path) -> None:
    for path in filter(is_ours, paths):
        Path(path).unlink()
        stamp_file(path).unlink()
