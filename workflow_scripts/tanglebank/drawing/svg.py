"""A figure as the text of an SVG file."""

import io
import re

from matplotlib.figure import Figure

from tanglebank.drawing.style import styled

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@styled()
def svg_text(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return valid_xml(text.getvalue())


def valid_xml(text: str) -> str:
    """XML has no way to write most control characters, which a name may hold."""
    return _NOT_XML.sub("\ufffd", text)
