"""Figures as SVG: inside a page, and as files in a folder that users may keep their own in."""

import base64
import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matplotlib.figure import Figure

from tanglebank.drafts import replacing
from tanglebank.drawing.svg import svg_text

_SEAL = b"<!-- Replaced by tanglebank's next run unless edited. sha256 %s -->\n"


@dataclass(frozen=True)
class Picture:
    name: str
    """The stem of its file. Never a user's text."""
    caption: str
    svg: bytes

    @classmethod
    def of(cls, figure: Figure, name: str, caption: str) -> Self:
        return cls(name, caption, svg_text(figure).encode())

    @property
    def uri(self) -> str:
        """As an image, an SVG can neither run a script nor clash with another's ids."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


def save_pictures(folder: Path, pictures: Iterable[Picture]) -> None:
    """Replace an earlier run's figures. Each ends in its own checksum, which tells it from a
    file that the user made or edited; those are left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.svg"):
        if _is_ours(path):
            path.unlink()
    for picture in pictures:
        path = folder / f"{picture.name}.svg"
        if path.exists():
            print(f"tanglebank: kept your own {path}; the report has the new one.", file=sys.stderr)
            continue
        with replacing(path) as draft:
            draft.write_bytes(picture.svg + _seal(path, picture.svg))


def _seal(path: Path, svg: bytes) -> bytes:
    """Covers the name too, so that a copy which the user renamed is theirs."""
    return _SEAL % hashlib.sha256(bytes(Path(path.name)) + svg).hexdigest().encode()


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    content, length = path.read_bytes(), len(_seal(path, b""))
    return content[-length:] == _seal(path, content[:-length])
