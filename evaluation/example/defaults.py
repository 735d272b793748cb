"""How runs on the example study differ from others."""

from collections.abc import Sequence

from slangq.accounts.models import Collection

SLUG = "example"


def default_settings(collections: Sequence[Collection | None]) -> dict[str, bool]:
    """A model wrote all of the example's text, so tasks that leave such text out would have nothing to do."""
    is_example = all(
        each and each.slug == SLUG and each.sentences.filter(source__is_synthetic=True).exists()
        for each in collections
    )
    return {"synthetic": True} if is_example else {}
