"""A model's report as a file."""

import re
from collections.abc import Callable, Iterator

import orjson
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from evaluation.reports.gathering import Report

MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$!]")


def plain(text: str) -> str:
    """Text that stays text in Markdown."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def markdown_lines(report: Report) -> Iterator[str]:
    yield f"# {plain(report.model)}\n"
    yield f"{plain(report.about)}. Reported by slangq on {report.made_on}.\n"
    yield "| Task | On | Metric | Value | 95% interval | n | Run |\n|---|---|---|--:|--:|--:|--:|"
    for finding in report.findings:
        for figure in finding.figures:
            label = f"{figure.label} ({figure.better})" if figure.better else figure.label
            cells = [finding.title, finding.setting, label, figure.value, figure.interval]
            yield f"| {' | '.join(map(plain, cells))} | {figure.estimate.n:,} | {finding.run} |"
    yield f"\n{report.method}\n"
    for finding in report.findings:
        yield from (f"- Run {finding.run}: {plain(caution)}" for caution in finding.cautions)
    if report.not_run:
        yield f"- Not run: {', '.join(report.not_run)}."


def as_markdown(report: Report) -> bytes:
    return "\n".join([*markdown_lines(report), ""]).encode()


def as_pdf(report: Report) -> bytes:
    from evaluation.reports.sheet import drawn  # matplotlib is slow to import

    return drawn(report)


WRITERS: dict[str, tuple[str, Callable[[Report], bytes]]] = {
    "pdf": ("application/pdf", as_pdf),
    "md": ("text/markdown; charset=utf-8", as_markdown),
    "json": ("application/json", orjson.dumps),
}


def report_response(report: Report, ending: str) -> HttpResponse:
    if ending not in WRITERS:
        raise Http404(f"A report comes as {', '.join(WRITERS)}.")
    content_type, write = WRITERS[ending]
    name = f"{slugify(report.model.replace('/', '-'))[:80] or 'model'}-report.{ending}"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return HttpResponse(write(report), content_type=content_type, headers=headers)
