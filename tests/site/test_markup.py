"""Users' text stays text: markup is added to every free-text column, and then every route is visited."""

import csv
import io
import re

import pytest
from django.apps import apps
from django.db import models, transaction
from django.db.models import F, Value
from django.db.models.functions import Concat

from tests.leaks.walker import addresses, planted

FREE_TEXT = """
    name title headword term definition text before after comment reason description notes licence creators
    community variety source affiliation purpose quote answer detail subject message feedback
"""
CODES = {"annotation.ReleaseItem.reason"}
MARKUP = "\"'><zq x>"
FORMULA = "=zq()"


def add_everywhere(prefix, suffix):
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            is_text = isinstance(field, models.CharField | models.TextField) and not field.choices
            if is_text and field.name in FREE_TEXT.split() and str(field) not in CODES:
                marked = Concat(Value(prefix), F(field.name), Value(suffix), output_field=models.TextField())
                model._base_manager.exclude(**{field.name: ""}).update(**{field.name: marked})


@pytest.mark.sqlite
def test_no_page_chart_table_or_header_takes_text_for_markup(db, pages):
    world = planted()
    client = pages(world.users["administrator"])
    add_everywhere(FORMULA, MARKUP)
    shown_as_text, taken_for_markup = set(), set()
    for name, url, data in addresses(world):
        with transaction.atomic():
            response = client.get(url, data)
            kind, body = response.get("Content-Type", ""), response.getvalue().decode(errors="replace")
            transaction.set_rollback(True)
        if re.search("html|svg", kind):
            is_taken = "<zq" in body
        elif "csv" in kind:
            is_taken = any(cell.startswith(FORMULA) for row in csv.reader(io.StringIO(body)) for cell in row)
        else:
            is_taken = False
        if is_taken or "<zq" in str(response.headers):
            taken_for_markup.add(name)
        elif "&lt;zq" in body:
            shown_as_text.add(name)
    assert taken_for_markup == set()
    assert len(shown_as_text) > 50
