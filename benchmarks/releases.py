"""Agreement, building and export, at SLAyiNG's 20,000 labels and at 600,000."""

import json
import random

import requests
from django.test import Client

from benchmarks import SCRATCH, SITE
from benchmarks.frame import command, median_seconds, table
from benchmarks.study import Study
from slangq.tables import csv_chunks

PEOPLE, OVERLAP = 12, 3


def labels(study):
    """Every usage is harmless slang to two people of three, so that nearly all of them are released."""
    chance = random.Random(0)
    for term, sentence in study.collection.usages.values_list("term__headword", "sentence__text"):
        for turn, person in enumerate(chance.sample(range(PEOPLE), OVERLAP)):
            sense, harm = (
                ("1", "no")
                if turn
                else (chance.choice(["1", "1", "1", "unsure"]), chance.choice(["no"] * 9 + ["unsure"]))
            )
            answers = {"sense": sense, "harm": harm, "in_group": chance.choice(["yes", "no", "unsure"])}
            yield {"term": term, "sentence": sentence, "annotator": f"simulated-{person}", **answers}


def measure(usages):
    study = Study(usages=usages, slug=f"study-{usages}")
    path, within = SCRATCH / "labels.csv", ["--collection", study.collection.slug, "--json"]
    path.write_bytes(
        b"".join(csv_chunks(["term", "sentence", "annotator", "sense", "harm", "in_group"], labels(study)))
    )
    imported, built = command("labels", "import", path, *within), command("release", "build", *within)
    exported = command("release", "export", "--out", SCRATCH / study.collection.slug, *within)
    client = Client()
    client.force_login(study.curator)
    SITE.serve()

    def page(address):
        url = f"{SITE.url}/c/{study.collection.slug}/{address}"
        return median_seconds(
            lambda: requests.get(
                url, cookies={"sessionid": client.cookies["sessionid"].value}
            ).raise_for_status(),
            3,
        )

    times = {
        "Labels": json.loads(imported.stdout)["added"],
        "`labels import`, s": imported.seconds,
        "Agreement page, s": page("labelling/agreement/"),
        "Agreement page by term, s": page("labelling/agreement/?by=term"),
        "Agreement page by pair, s": page("labelling/agreement/?by=pair"),
        "Agreement page by annotator, s": page("labelling/agreement/?by=annotator"),
        "Release preview, s": page("releases/preview/"),
        "`release build`, s": built.seconds,
        "Items exported": json.loads(exported.stdout)["items"],
        "`release export`, s": exported.seconds,
        "`release export`, peak MB": exported.peak_mb,
    }
    SITE.server.terminate()
    SITE.server.wait()
    return times


def main():
    small, large = measure(6667), measure(200_000)
    table(
        "Agreement and releases", ["", "Small", "Large"], [[name, small[name], large[name]] for name in small]
    )


if __name__ == "__main__":
    main()
