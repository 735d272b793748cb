import csv
import io
import json
import zipfile

import pyarrow.parquet
import pytest
import yaml
from django.core.management import CommandError

from annotation.releases.export import bundle
from annotation.releases.takedowns import take_down
from slangq.errors import InputError
from tests import factories
from tests.voting import build, labelled, open_round, seat, usages, work_through

FORMULA = '=HYPERLINK("tea"), 🏳️‍🌈'


@pytest.fixture
def release(collection):
    source = factories.source(collection, "a|b <img src=x> [c](d)", is_synthetic=True)
    every = [factories.usage(collection, "tea", f"Cup {number} of tea.") for number in range(14)]
    round = open_round(
        collection, [*every, factories.usage(collection, "tea", FORMULA, source=source)], overlap=2
    )
    for name in ("firstname", "secondname"):
        work_through(seat(round, name), comment="Zqcomment")
    labelled(collection, "Reclaimed tea.", "1 unsure yes")
    labelled(collection, "Hostile tea.", "1 yes no")
    usages(collection, 1)
    collection.sentences.update(before="Zqcontext")
    return build(collection)


@pytest.fixture
def export(release, slangq, tmp_path):
    def run(folder="out", *options):
        slangq("release", "export", "--collection", "queer", "--out", tmp_path / folder, *options)
        return tmp_path / folder

    return run


def contents(folder):
    return {name.as_posix(): (folder / name).read_bytes() for name in bundle.files_in(folder)}


def test_the_three_formats_hold_the_same_public_items(export):
    folder, sentences = export(), []
    for split in ("train", "test"):
        rows = [json.loads(line) for line in (folder / f"data/{split}.jsonl").read_text().splitlines()]
        assert pyarrow.parquet.read_table(folder / f"data/{split}.parquet").to_pylist() == rows
        cells = list(csv.DictReader(io.StringIO((folder / f"data/{split}.csv").read_text("utf-8-sig"))))
        assert [row["sentence"] for row in cells] == [row["sentence"].replace("=", "'=") for row in rows]
        assert all(
            row["sentence"][slice(*row["spans"][0])] == "tea" and len(row["votes"]) == 2 for row in rows
        )
        sentences += [row["sentence"] for row in rows]
    assert (len(sentences), FORMULA in sentences) == (15, True)
    everything = b" ".join(contents(folder).values())
    assert not [
        word
        for word in (b"Reclaimed tea", b"Hostile", b"Zqcontext", b"Zqcomment", b"firstname")
        if word in everything
    ]


def test_the_card_has_the_real_figures_and_users_text_stays_text(export):
    card = (export() / "README.md").read_text()
    for expected in (
        "DRAFT",
        "| Items | 15 (",
        "| Model-written sentences | 1 (7%)",
        "| Usages found | 18 |",
        "| Labelled | 17 |",
        "| People | expert | 3 | 32 |",
        r"a\|b \<img src=x\> \[c\](d)",
        "fewer than 5",
    ):
        assert expected in card


def test_the_same_revision_gives_the_same_bytes_by_any_way(export, curator, pages):
    archives = [pages(curator).get("/data/queer/v1/download/public.zip") for _ in range(2)]
    first, second = (each.getvalue() for each in archives)
    archive = zipfile.ZipFile(io.BytesIO(first))
    assert first == second
    assert (
        {name: archive.read(name) for name in archive.namelist()}
        == contents(export("a"))
        == contents(export("b"))
    )
    assert {each.date_time[0] for each in archive.infolist()} == {1980}
    assert "queer-v1-r1-public-draft.zip" in archives[0]["Content-Disposition"]


def test_an_earlier_export_is_replaced_whole_and_other_files_are_safe(export, tmp_path, collection):
    export()
    restricted = contents(export("out", "--tier", "restricted"))
    assert restricted == contents(export("fresh", "--tier", "restricted"))
    assert b"Reclaimed tea" in restricted["tasks/definition.jsonl"]
    assert collection.audit_entries.filter(action="restricted.downloaded").count() == 2
    (tmp_path / "README.md").write_text("Mine.")
    with pytest.raises(CommandError, match="would be overwritten"):
        export(".")
    assert (tmp_path / "README.md").read_text() == "Mine."


def test_a_takedown_in_mid_export_hands_nothing_over(release, curator, monkeypatch):
    def interrupted(*arguments, batches=bundle.item_batches):
        yield from batches(*arguments)
        take_down(release.items.first().sentence, by=curator)

    monkeypatch.setattr(bundle, "item_batches", interrupted)
    with pytest.raises(InputError, match="was revised"):
        bundle.download(curator, release, "public", "csv")


def test_datasets_and_mlcroissant_load_it(export, tmp_path):
    import datasets
    import mlcroissant

    folder = export()
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert sum(loaded.num_rows.values()) == 15
    described = mlcroissant.Dataset(folder / "croissant.json")
    assert not described.metadata.issues.warnings
    for split, rows in loaded.items():
        records = list(described.records(split))
        assert [record[f"{split}/sentence"].decode() for record in records] == list(rows["sentence"])
        assert records[0][f"{split}/categories"] == [b"Slang"]


def test_the_harnesses_tasks_point_at_files_that_are_there(export):
    folder = export()
    for task in (folder / "tasks").glob("*.yaml"):
        paths = yaml.safe_load(task.read_text())["dataset_kwargs"]["data_files"]["test"]
        assert all((folder / path).stat().st_size for path in ([paths] if isinstance(paths, str) else paths))
    sample = json.loads((folder / "tasks/cloze.jsonl").read_text().splitlines()[0])
    assert (list(sample), sample["target"], "tea" in sample["input"]) == (
        ["id", "input", "target", "metadata"],
        "tea",
        False,
    )
