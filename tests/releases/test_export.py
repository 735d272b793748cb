import csv
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import loky
import pyarrow.parquet
import pytest
import yaml
from django.core.management import CommandError

from annotation.releases import kept_downloads
from annotation.releases.export import downloads, records, tables
from annotation.releases.publishing import PublicationOptions, publish
from annotation.releases.takedowns import take_down
from slangq import cores
from slangq.accounts.models import Collection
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
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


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
    restricted_card = (export("lent", "--tier", "restricted") / "README.md").read_text()
    for expected in ("| Usages found | 18 |", "| Labelled | 17 |", "| People | expert | 3 | 32 |"):
        # 17 labelled less 15 public would say that at most two are restricted.
        assert (expected in restricted_card, expected in card) == (True, False)
    for expected in (
        "DRAFT",
        "| Items | 15 (",
        "| Model-written sentences | 1 (7%)",
        "| People | expert | 3 | – |",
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


@pytest.mark.slow
def test_several_cores_write_what_one_does(export, monkeypatch):
    monkeypatch.setattr(records, "BATCH", 2)
    alone, handed = contents(export("alone")), []

    def hand_over(self, task, original=cores.Cores.hand_over):
        handed.append(task)
        return original(self, task)

    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(cores, "SECONDS_ALONE", 0)
    monkeypatch.setattr(cores.Cores, "hand_over", hand_over)
    monkeypatch.setattr(tables, "ITEMS_PER_CORE", 1)
    assert contents(export("shared")) == alone
    assert handed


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
    publish(release, PublicationOptions(licence="CC0-1.0"), by=curator)

    def interrupted(*arguments, batches=downloads.item_batches):
        yield from batches(*arguments)
        take_down(release.items.first().sentence, by=curator)

    monkeypatch.setattr(downloads, "item_batches", interrupted)
    with pytest.raises(InputError, match="was revised"):
        downloads.download(curator, release, "public", "csv")
    assert not list(kept_downloads.folder_of(release).glob("*"))


def test_datasets_and_mlcroissant_load_it(export, tmp_path, settings):
    import datasets
    import mlcroissant

    settings.SITE_URL = "https://slang.example.org"
    folder = export()
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert sum(loaded.num_rows.values()) == 15
    described = mlcroissant.Dataset(folder / "croissant.json")
    assert not described.metadata.issues.warnings
    assert "Harmful and disputed" in str(described.metadata.data_limitations)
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


def test_the_cards_python_command_runs_word_for_word(export, tmp_path):
    folder = export()
    _, *arguments = shlex.split(re.search(r"^python .*", (folder / "README.md").read_text(), re.MULTILINE)[0])
    cached_here = os.environ | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    printed = subprocess.check_output([sys.executable, *arguments], cwd=folder, env=cached_here, text=True)
    assert sum(map(int, re.findall(r"num_rows: (\d+)", printed))) == 15


def test_each_revision_and_tier_loads_as_itself_through_one_cache(release, curator, tmp_path, monkeypatch):
    import datasets

    def loaded(tier):
        """Unzipped to the same folder with the same dates, by the card and by a harness's task."""
        folder, cache = tmp_path / "download", str(tmp_path / "cache")
        shutil.rmtree(folder, ignore_errors=True)
        with downloads.download(curator, release, tier, "zip") as file:
            zipfile.ZipFile(file).extractall(folder)
        for path in folder.rglob("*"):
            os.utime(path, (0, 0))
        monkeypatch.chdir(folder)
        by_card = datasets.load_dataset(str(folder), cache_dir=cache)
        task = yaml.safe_load((folder / "tasks/bits_per_byte.yaml").read_text())
        by_task = datasets.load_dataset(task["dataset_path"], cache_dir=cache, **task["dataset_kwargs"])
        sentences = {sentence for rows in by_card.values() for sentence in rows["sentence"]}
        assert sentences == set(by_task["test"]["sentence"])
        return sentences

    assert loaded("restricted") == {"Reclaimed tea."}
    first = loaded("public")
    take_down(release.collection.sentences.get(text="Cup 3 of tea."), by=curator)
    assert (len(first), first - loaded("public")) == (15, {"Cup 3 of tea."})


def test_a_public_download_is_built_once_for_each_revision(release, curator, client, pages, monkeypatch):
    def kept():
        return [path.read_bytes() for path in kept_downloads.folder_of(release).glob("*")]

    publish(release, PublicationOptions(licence="CC0-1.0"), by=curator)
    builds, build_one = [], downloads.built
    monkeypatch.setattr(downloads, "built", lambda *given: builds.append(given) or build_one(*given))
    url = "/data/queer/v1/download/public.csv"
    assert [client.get(url).getvalue() for _ in range(3)] == kept() * 3
    assert (len(builds), release.downloads.count()) == (1, 3)
    pages(curator).get("/data/queer/v1/download/restricted.csv")
    assert not [each for each in kept() if b"Reclaimed" in each]

    take_down(release.collection.sentences.get(text="Cup 3 of tea."), by=curator)
    assert kept() == []
    assert b"Cup 3 of" not in client.get(url).getvalue()
    client.get("/data/queer/v1/download/public.html")
    Collection.objects.update(name="Renamed")
    assert b"Renamed" in client.get("/data/queer/v1/download/public.html").getvalue()


def test_the_export_has_what_the_hub_and_zenodo_read(release, curator, export):
    from huggingface_hub import DatasetCard

    Collection.objects.update(language="pt-BR,en")
    options = PublicationOptions(
        licence="cc by 4.0", creators="Given Family; {A Lab}", doi="doi:10.5281/zenodo.1"
    )
    publish(release, options, by=curator)
    folder = export()
    card = DatasetCard.load(folder / "README.md").data
    assert (card.language, card.language_bcp47, card.license) == (["pt", "en"], ["pt-BR"], "cc-by-4.0")
    assert "text-generation" in card.task_categories
    cited = yaml.safe_load((folder / "CITATION.cff").read_text())
    assert (cited["doi"], cited["license"], cited["authors"]) == (
        "10.5281/zenodo.1",
        "CC-BY-4.0",
        [{"family-names": "Family", "given-names": "Given"}, {"name": "A Lab"}],
    )
    deposit = json.loads((folder / ".zenodo.json").read_text())
    assert (deposit["language"], deposit["license"], deposit["creators"][0]) == (
        "por",
        "cc-by-4.0",
        {"name": "Family, Given"},
    )
    assert b"127.0.0.1" not in b" ".join(contents(folder).values())
    assert not (export("out", "--tier", "restricted") / ".zenodo.json").exists()
