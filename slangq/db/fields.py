import json
from typing import Any

from django.db import models


class OrderedJSONField(models.JSONField):
    """Keeps its keys in order, which PostgreSQL's jsonb does not. It is text, so no query can look inside."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value, cls=self.encoder)
