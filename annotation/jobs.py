"""Importing a stage's jobs registers them."""

__all__ = [
    *("importing", "merging", "alternatives", "deleting"),
    *("mining", "prefilter", "duplicates", "scenarios", "statistics"),
    *("label_import", "building", "adoption"),
]
