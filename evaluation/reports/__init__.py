"""A one-page report on a model, from its results in every task."""
