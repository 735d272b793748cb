import re
import sys
from pathlib import Path

import pytest

from evaluation import catalogue, tasks
from tests.evaluation.glossary import last

GUIDE = Path(__file__).parents[2] / "docs" / "new-task.md"


@pytest.fixture
def example_task(tmp_path, monkeypatch):
    """The guide's example, as if it had been saved in evaluation/tasks."""
    (tmp_path / "spotting.py").write_text(re.search(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1])
    monkeypatch.setattr(tasks, "__path__", [*tasks.__path__, str(tmp_path)])
    catalogue.all_tasks.cache_clear()
    yield
    catalogue.all_tasks.cache_clear()
    del sys.modules["evaluation.tasks.spotting"]


def test_the_guides_example_runs(example_task, slangq, release, model, endpoint, pages, researcher):
    endpoint.answer = lambda body: "Tea." if "tea" in last(body) else "jacket"
    result = slangq("eval", "run", "spotting", "--model", "mock", "--collection", "queer", "--json")
    assert result["metrics"]["found"]["value"] == pytest.approx(1 / 6)
    assert "Which word or phrase" in pages(researcher).get("/c/queer/evaluation/new/spotting/").text
    assert "By category" in pages(researcher).get(f"/runs/{result['run']}/?by=category").text
