"""The look that all figures share, and labels that keep users' names as text."""

import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, RED, GREEN, ORANGE, PINK, SKY = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY, PALE = "#1f2933", "#6b7580", "#e6e9ed"
SIGNED = LinearSegmentedColormap.from_list("signed", [RED, "#f7f7f7", BLUE])
UNSIGNED = LinearSegmentedColormap.from_list("unsigned", ["#f7f7f7", INK])

WIDTH = 10.0
"""Of a figure that fills the page, in inches."""
FONT_SIZE = 9.0
# DejaVu Sans lacks Chinese, Japanese and Korean; macOS, Windows and Linux each have one of these.
FALLBACK_FONTS = (
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
)


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save figures within this; `@styled()` decorates a function.

    It overrides the user's matplotlibrc, and turns off mathtext so that `$` is a dollar sign.
    """
    settings = {
        "axes.edgecolor": GREY,
        "axes.prop_cycle": cycler("color", PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": FONT_SIZE + 1,
        "font.family": _font_families(),
        "font.size": FONT_SIZE,
        "legend.frameon": False,
        "savefig.dpi": 150,
        # Text stays text, so that the viewer finds a font for any script and editors can edit it.
        "svg.fonttype": "none",
        "svg.hashsalt": "tanglebank",
        "text.color": INK,
        "text.parse_math": False,
    }
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@cache
def _font_families() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed), "sans-serif"]


def axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes placed in inches, since a layout engine would double the time to draw."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def label(name: str, longest: int = 24) -> str:
    """A name on one line. A long one loses its middle, since names often differ at the end."""
    name = " ".join(name.split())
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}"


def label_width(text: str) -> float:
    """In points, with room for the viewer's choice of font."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    capitals = sum(letter.isupper() for letter in text)
    return FONT_SIZE * (0.6 * len(text) + 0.45 * wide + 0.12 * capitals)
