from typing import IO, Any

import orjson
from rest_framework import parsers
from rest_framework.exceptions import ParseError

MAX_DEPTH = 32


class JSONParser(parsers.JSONParser):
    """Refuses what no route needs and a database cannot store: deep nesting, NUL and half characters."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            body = orjson.loads(stream.read())
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not JSON in UTF-8: {error}") from error
        check(body, depth=0)
        return body


def check(value: Any, depth: int) -> None:
    if isinstance(value, str) and "\0" in value:
        raise ParseError("Text cannot hold a NUL character.")
    if isinstance(value, dict | list):
        if depth == MAX_DEPTH:
            raise ParseError(f"JSON can be nested {MAX_DEPTH} deep at most.")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            check(inner, depth + 1)
