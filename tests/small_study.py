"""The files of a small study, for tests that drive a site from outside."""

TERMS = {"tea": "Gossip.", "slay": "To do very well.", "shade": "A sly insult."}


def sentences(count):
    return [
        (term, f"Café {n} had more {term} than we expected 🌈.") for n in range(count // 3) for term in TERMS
    ]


def write_files(folder, count=12):
    """Two people agree on every sentence. One in six is harmful, and one in six is no slang."""
    labels = ["term,sentence,annotator,sense,harm,in_group"]
    for number, (term, sentence) in enumerate(sentences(12)):
        answers = {0: "yes,yes,no", 1: "no,,"}.get(number % 6, "yes,no,yes")
        labels += [f"{term},{sentence},{annotator},{answers}" for annotator in "AB"]
    files = {
        "terms.csv": ["term,definition", *map(",".join, TERMS.items())],
        "posts.txt": [f"{sentence}\n" for _, sentence in sentences(count)],
        "labels.csv": labels,
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    return [folder / name for name in files]
