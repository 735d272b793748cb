"""What Label Studio, Potato, doccano and Argilla write, as each person's answers about each item."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from slangq.tables import TableFile
from slangq.tables.records import parsed
from slangq.tables.rows import as_list, as_text

type Record = Mapping[str, Any]

POOL = "label"  # doccano's one list, whose labels may answer any question
LABEL_STUDIO_VALUES = ("choices", "rating", "number", "taxonomy", "text", "datetime")
LABEL_STUDIO_RECORDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
POTATO_INPUTS = ("text_box", "slider", "select-one", "number")


@dataclass
class Response:
    """With no annotator, or no answers, it stands for an item that was skipped or not reached."""

    annotator: str
    item: Record
    answers: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    free_text: set[str] = field(default_factory=set)  # the questions that the tool says are so
    item_id: str = ""  # where the item's text is in another file, or its fields among the answers


def plain_values(value: Any) -> list[str]:
    """A marked span gives the words that it covers, and a ranking its choices in order."""
    if isinstance(value, list):
        return [text for each in value for text in plain_values(each)]
    if isinstance(value, dict):
        return plain_values(
            next((value[key] for key in LABEL_STUDIO_VALUES if key in value), [*value.values()])
        )
    return [text] if (text := as_text(value)) else []


def label_studio(task: Record, file_name: str) -> Iterator[Response]:
    for annotation in task["annotations"]:
        who = annotation["completed_by"]
        response = Response(label_studio_user(who["email"] if isinstance(who, dict) else who), task["data"])
        for result in [] if annotation.get("was_cancelled") else annotation["result"]:
            if name := result.get("from_name"):  # a relation between two spans has none
                response.answers[name] += plain_values(result["value"])
                if result["type"] == "textarea":
                    response.free_text.add(name)
        yield response


def label_studio_flat(row: Record, file_name: str) -> Iterator[Response]:
    """JSON-MIN and CSV, which do not say which columns are the task's and which are answers."""
    response = Response(label_studio_user(row.get("annotator")), {}, item_id=as_text(row.get("id")))
    for name, cell in row.items():
        if name not in LABEL_STUDIO_RECORDS:
            is_json = isinstance(cell, str) and cell.startswith(('{"', '[{"', '["'))
            response.answers[name] = plain_values((is_json and parsed(cell)) or cell)
    yield response


def label_studio_user(who: Any) -> str:
    name = as_text(who)
    return f"Label Studio user {name}" if name.isdecimal() else name


def potato_response(user: Any, item_id: Any, labels: Iterable[tuple[str, str, Any]]) -> Response:
    """`labels` are a question, one of its inputs and that input's value."""
    response = Response(as_text(user), {}, item_id=as_text(item_id))
    for question, label, value in labels:
        if not (text := as_text(value)) or (text == "false" and label != text):
            continue
        if label in POTATO_INPUTS:
            response.answers[question].append(text)
        elif text in (label, "on", "true"):
            response.answers[question].append(label)
        else:  # a row of a grid, or the box beside "Other"
            response.answers[f"{question}.{label}"].append(text)
        if label == "text_box" and not text.isdecimal():
            response.free_text.add(question)
    return response


def potato_export(record: Record, file_name: str) -> Iterator[Response]:
    labels = ((name, *pair) for name, own in record["labels"].items() for pair in own.items())
    response = potato_response(record["user_id"], record["instance_id"], labels)
    for name, spans in record.get("spans", {}).items():
        response.answers[name] += plain_values(spans)
    yield response


def potato_table(row: Record, file_name: str) -> Iterator[Response]:
    cells = [(*heading.split(".", 1), cell) for heading, cell in row.items() if "." in heading]
    labels = ((name, label, cell) for name, label, cell in cells if not label.startswith("_"))
    response = potato_response(row["user_id"], row["instance_id"], labels)
    response.item = {
        heading: cell for heading, cell in row.items() if "." not in heading and heading != "user_id"
    }
    for name, label, cell in cells:
        if label == "_spans":
            response.answers[name] += plain_values(parsed(cell))
    yield response


def potato_state(state: Record, file_name: str) -> Iterator[Response]:
    for item_id, pairs in state["instance_id_to_label_to_value"].items():
        labels = ((key["schema"], key["name"], value) for key, value in pairs)
        yield potato_response(state["user_id"], item_id, labels)


def doccano(record: Record, file_name: str) -> Iterator[Response]:
    """Each annotator has a file under their name."""
    item = {name: cell for name, cell in record.items() if name not in (POOL, "cats", "entities", "Comments")}
    response = Response(file_name.rsplit(".", 1)[0], item)
    given = record.get("cats", record.get(POOL))
    response.answers[POOL] = list(dict.fromkeys(as_list(given, "#")))
    for start, end, _ in (
        (each for each in given if isinstance(each, list)) if isinstance(given, list) else ()
    ):
        response.answers["span"].append(record["text"][start:end])
    if any(response.answers.values()):
        response.answers["comment"] = [" ".join(plain_values(record["Comments"]))]
    yield response


def argilla(record: Record, file_name: str) -> Iterator[Response]:
    given = (
        (each["user_id"], name, each["value"]) for name, own in record["responses"].items() for each in own
    )
    return by_user(given, {**(record.get("metadata") or {}), **record["fields"]})


def argilla_flat(record: Record, file_name: str) -> Iterator[Response]:
    given = [
        (user, heading.removesuffix(".responses"), value)
        for heading, values in record.items()
        if heading.endswith(".responses") and values
        for user, value, status in zip(
            record[f"{heading}.users"], values, record[f"{heading}.status"], strict=True
        )
        if status == "submitted"
    ]
    own = ("status", "_server_id")
    return by_user(
        given, {name: cell for name, cell in record.items() if "." not in name and name not in own}
    )


def by_user(given: Iterable[tuple[str, str, Any]], item: Record) -> Iterator[Response]:
    responses: dict[str, Response] = {}
    for user, question, value in given:
        responses.setdefault(user, Response(as_text(user), item)).answers[question] = plain_values(value)
    yield from responses.values()


class ToolFormat(NamedTuple):
    tool: str
    has_headings: Callable[[set[str]], bool]
    responses: Callable[[Record, str], Iterator[Response]]  # of a record, in a file of this name
    caveat: str = ""
    hides_drafts: bool = False  # whether a draft in it looks like a submitted response
    mixes_fields: bool = False  # whether an item's own field in it looks like an answer


FORMATS = [
    ToolFormat(
        "Label Studio", {"annotations", "data"}.issubset, label_studio, "Predictions and drafts are not read."
    ),
    ToolFormat("Label Studio", {"annotation_id", "lead_time"}.issubset, label_studio_flat, mixes_fields=True),
    ToolFormat("Potato", {"instance_id", "user_id", "labels", "spans"}.issubset, potato_export),
    ToolFormat(
        "Potato",
        {"user_id", "instance_id_to_label_to_value"}.issubset,
        potato_state,
        "Marked spans are not read.",
    ),
    ToolFormat(
        "Potato",
        lambda headings: {"instance_id", "user_id"} <= headings and any("." in each for each in headings),
        potato_table,
    ),
    ToolFormat(
        "doccano",
        lambda headings: (
            {"id", "text", "Comments"} <= headings
            and not headings.isdisjoint([POOL, "cats"])
            and "annotator" not in headings
        ),
        doccano,
    ),
    ToolFormat(
        "Argilla", {"fields", "responses"}.issubset, argilla, "Suggestions are not read.", hides_drafts=True
    ),
    ToolFormat(
        "Argilla",
        lambda headings: any(each.endswith(".responses.users") for each in headings),
        argilla_flat,
        "Suggestions, drafts and discarded responses are not read.",
    ),
]


def format_of(table: TableFile) -> ToolFormat | None:
    return next((each for each in FORMATS if each.has_headings(set(table.header))), None)
