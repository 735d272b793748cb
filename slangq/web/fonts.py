"""Fonts for the letters in a chart that matplotlib's own font lacks, from those on the machine."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

OWN_FAMILY = "DejaVu Sans"


@cache
def font_files() -> list[str]:
    """Plain sans-serif ones first. matplotlib's own list would miss a font installed since it was made."""

    def order(path: str) -> tuple[bool, bool, str]:
        name = Path(path).stem.lower()
        return "regular" not in name, "sans" not in name, name

    return sorted(font_manager.findSystemFonts(), key=order)


@cache
def characters_in(path: str) -> frozenset[int]:
    with suppress(RuntimeError, OSError):  # a damaged file, or one that cannot be scaled
        if (font := FT2Font(path)).scalable:
            return frozenset(font.get_charmap())
    return frozenset()


@cache
def family_in(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name


def supply_fonts(figure: Figure) -> str:
    """Gives the figure's texts further fonts where they need them. Returns the letters that none has."""
    texts = figure.findobj(Text)
    wanted = {ord(letter) for text in texts for letter in text.get_text() if letter.isalpha()}
    missing, families = wanted - characters_in(str(font_manager.findfont(OWN_FAMILY))), []
    if not missing:
        return ""
    for path in font_files():
        if missing & characters_in(path):
            families.append(family_in(path))
            if not (missing := missing - characters_in(path)):
                break
    if families:
        for text in texts:
            text.set_fontfamily([OWN_FAMILY, *families, "sans-serif"])
    return "".join(map(chr, sorted(missing)))
