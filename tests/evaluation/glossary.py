"""A tiny study's text, a stand-in model that knows it, and ways to read its tables."""

import re

from evaluation.catalogue import preset_named, task_named
from evaluation.protocol.params import Scoring

GLOSSARY = {
    "tea": (
        "Slang",
        "Gossip or personal news.",
        "Spill the tea, I want all the tea!",
        "She has tea about the new manager.",
    ),
    "bear": (
        "Identity",
        "A large, hairy gay man.",
        "He is the kindest bear at the bar.",
        "My uncle married a bear from Leeds.",
    ),
    "slay": (
        "Slang",
        "To do something brilliantly.",
        "You slay in that jacket.",
        "They always slay on stage.",
    ),
    "enby": (
        "Identity",
        "A non-binary person.",
        "My enby friend is visiting.",
        "Sam came out as enby last year.",
    ),
    "shade": ("Slang", "A sly insult.", "Stop throwing shade at her.", "That remark was pure shade."),
    "ace": ("Identity", "Asexual.", "I realised I was ace at twenty.", "Her ace flag hangs by the door."),
}
SENTENCES = {text: term for term, (_, _, *texts) in GLOSSARY.items() for text in texts}


def without_scoring_models(task, preset=None):
    tasks = [part.task for part in preset_named(preset).parts] if preset else [task]
    marked = {name for each in tasks for name in task_named(each).params_class.marked(Scoring)}
    return dict.fromkeys(marked & {"bertscore_model", "embedder", "second_embedder"}, "")


def last(body):
    return body["messages"][-1]["content"]


def hidden_in(prompt):
    """The term whose sentence the prompt shows with a blank."""
    shown = re.escape(re.search(r"Text: (.*)", prompt)[1]).replace("_____", r"\w+")
    return next((term for text, term in SENTENCES.items() if re.fullmatch(shown, text)), "tea")


def knowing(body):
    """Right about everything, and it has the sentences by heart."""
    prompt = last(body)
    if "Write four versions" in prompt:
        sentence = prompt.rpartition("Sentence: ")[2]
        return "\n".join(
            f"{number}. {word}, {sentence}" for number, word in enumerate(["Oh", "Well", "So", "Hey"], 1)
        )
    if "word for word" in prompt:
        return next(
            (letter for letter, text in re.findall(r"([A-D])\) (.*)", prompt) if text in SENTENCES), "E"
        )
    if "Letter:" in prompt:
        return re.search(rf"([A-D])\) {hidden_in(prompt)}\n", prompt)[1]
    if "_____" in prompt:
        return f'"{hidden_in(prompt).upper()}."'
    return GLOSSARY[re.search(r"Term: (.*)", prompt)[1]][1]


def titled(tables):
    return {table.title: table for table in tables}


def values(table):
    return {name: [getattr(cell, "value", cell) for cell in cells] for name, cells in table.rows.items()}
