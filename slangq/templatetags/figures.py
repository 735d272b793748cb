"""Template filters for numbers and highlighted text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext

register = template.Library()

MISSING = "–"


@register.filter
def figure(value: float | None, places: int = 2) -> str:
    return f"{value:z,.{places}f}".replace("-", "−") if isinstance(value, int | float) else MISSING


@register.filter
def pairs[Key, Value](mapping: Mapping[Key, Value]) -> list[tuple[Key, Value]]:
    """In a template, `mapping.items` gives the entry called "items" if there is one."""
    return list(mapping.items()) if mapping else []


@register.filter
def with_interval(estimate: Mapping[str, Any], places: int = 2) -> str:
    value, low, high = (figure(estimate[name], places) for name in ("value", "low", "high"))
    if estimate["low"] is None:
        return value
    return gettext("%(value)s (%(low)s to %(high)s)") % {"value": value, "low": low, "high": high}


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return f"{share:.{places}%}" if isinstance(share, int | float) else MISSING


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


@register.filter
def plain_markdown(text: str) -> str:
    """Users' words on one line of Markdown, where nothing in them is markup."""
    return re.sub(r"[\\`*_\[\]<>|#&~!]|^[-+=]|(?<=^\d)[.)]", r"\\\g<0>", " ".join(text.split()))


@register.filter
def highlight(text: str, spans: Iterable[Sequence[int]]) -> SafeString:
    """Spans count code points. Cutting here keeps browsers, which count UTF-16 units, out of it."""
    pieces, position = [], 0
    for start, end in spans:
        pieces.append(format_html("{}<mark>{}</mark>", text[position:start], text[start:end]))
        position = end
    return mark_safe("".join(pieces) + escape(text[position:]))


@register.filter
def with_code(text: str) -> SafeString:
    """Set what is between backticks as code."""
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))
