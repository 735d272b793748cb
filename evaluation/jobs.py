"""Importing a module of jobs registers them."""

from evaluation.runs import jobs as runs

__all__ = ["runs"]
