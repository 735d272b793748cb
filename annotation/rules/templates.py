"""Prompt templates, in which {name} stands for a value."""

import re

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def placeholders(template: str) -> set[str]:
    return set(PLACEHOLDER.findall(template))


def fill(template: str, **values: object) -> str:
    """In one pass, so that braces in a value stay text. Other braces in the template are left alone."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)
