import csv

import pytest

from evaluation.runs.launching import Request, launch
from slangq.jobs.runner import wait_for


@pytest.fixture
def study(administrator):
    """study(**request) launches it, as the administrator unless `by` says who, and waits."""

    def run(by=administrator, **fields):
        launched = launch(Request(**fields), by=by)
        wait_for(launched.job)
        launched.refresh_from_db()
        return launched

    return run


@pytest.fixture
def table_file(tmp_path):
    def write(header, rows):
        with (tmp_path / "data.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / "data.csv"

    return write
