"""The API's OpenAPI schema, and the reference page rendered from it with no script."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

Schema = dict[str, Any]


@login_not_required
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html", {"topics": topics(), "site_url": settings.SITE_URL})


@login_not_required
def schema_file(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi_schema())


@cache
def openapi_schema() -> Schema:
    return SchemaGenerator().get_schema(public=True)


@cache
def topics() -> list[tuple[str, list[Schema]]]:
    schema = openapi_schema()
    components = schema["components"]["schemas"]
    by_topic = defaultdict(list)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            status, response = next(iter(operation["responses"].items()))
            by_topic[operation["tags"][0]].append(
                {
                    "method": method.upper(),
                    "path": path,
                    "description": operation.get("description", ""),
                    "status": status,
                    "parts": [
                        ("Query", query_fields(operation)),
                        ("Body", body_fields(operation.get("requestBody", {}), components)),
                        ("Reply", body_fields(response, components)),
                    ],
                }
            )
    return sorted(by_topic.items())


def query_fields(operation: Schema) -> list[Schema]:
    return [
        describe(parameter["name"], parameter["schema"] | parameter, parameter.get("required", False))
        for parameter in operation.get("parameters", [])
        if parameter["in"] == "query"
    ]


def body_fields(body: Schema, components: Schema) -> list[Schema]:
    media: Schema = next(iter(body.get("content", {}).values()), {})
    shape = media.get("schema", {})
    while inner := shape.get("$ref") or shape.get("items") or shape.get("properties", {}).get("results"):
        shape = components[inner.rpartition("/")[2]] if isinstance(inner, str) else inner
    required = shape.get("required", [])
    return [describe(name, field, name in required) for name, field in shape.get("properties", {}).items()]


def describe(name: str, field: Schema, required: bool) -> Schema:
    choices = " | ".join(str(choice) for choice in field.get("enum", []))
    return {
        "name": name,
        "type": choices or field.get("format") or field.get("type", "object"),
        "required": required,
        "description": field.get("description", "").partition("* `")[0],
    }
