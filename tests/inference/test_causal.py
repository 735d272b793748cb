"""Scoring and generation against Transformers' own, one text at a time, on tiny models of nine families."""

from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from slangq.errors import InputError
from slangq.inference.backends import unwatched
from slangq.inference.interface import Message, Prompt
from slangq.inference.local import loading, network, prefixes
from slangq.inference.local.causal import CausalModel
from slangq.inference.local.chat import LocalChat
from slangq.inference.local.source import ModelSource
from tests.tiny_models import TEMPLATE, byte_tokenizer, causal_model

pytestmark = pytest.mark.models

FAMILIES = {
    "llama": {},
    "gpt2": {},
    "mistral": {"sliding_window": 40},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 16},
    "granite": {"logits_scaling": 4.0},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "mamba": {"state_size": 4},
    "mamba2": {"num_heads": 8, "n_groups": 1, "state_size": 4, "chunk_size": 16},
    "falcon_mamba": {"state_size": 4},
}
ENDS = [1, *range(100, 106)]
TEXTS = ["Spill the tea, sis.", "", "x", "Yaas 🏳️‍🌈 queen", "Spill the tea, sis."]


@pytest.fixture(scope="module", params=FAMILIES)
def folder(request, tmp_path_factory):
    # Large weights make each token matter, and with several ids to end on, some replies end early.
    options = {"initializer_range": 0.3, "eos_token_id": ENDS} | FAMILIES[request.param]
    return causal_model(tmp_path_factory.mktemp(request.param), request.param, **options)


@pytest.fixture
def llama(tmp_path):
    return causal_model(tmp_path, initializer_range=0.3)


def plain_scores(folder, ids):
    logits = AutoModelForCausalLM.from_pretrained(folder)(torch.tensor([ids[:-1]])).logits[0]
    return logits.log_softmax(1)[range(len(ids) - 1), ids[1:]].tolist()


def score(folder, texts):
    return CausalModel(ModelSource(folder), unwatched).score(texts)


def prompt(text, **options):
    return Prompt(
        (Message("system", "Define the word."), Message("user", text)), **{"max_tokens": 24} | options
    )


def test_scores_are_the_models_own_however_the_output_layer_is_sliced(folder, monkeypatch):
    monkeypatch.setattr(network, "LOGITS_AT_ONCE", dict.fromkeys(["cpu", "gpu"], 259 * 7))
    for text, tokens in zip(TEXTS, score(folder, TEXTS), strict=True):
        assert len(tokens.ids) == len(text.encode())
        expected = plain_scores(folder, [0, *tokens.ids]) if text else []
        assert tokens.log_probabilities == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("family", sorted(prefixes.FAMILIES))
def test_a_shared_beginning_is_read_once_and_changes_no_score(family, tmp_path):
    folder = causal_model(tmp_path, family, initializer_range=0.3, sliding_window=None)
    texts = ["the tea is hot", "the tea is cold", "the tea is", "no tea is hot", "the shade of"]
    model, read = CausalModel(ModelSource(folder), unwatched), []
    embeddings = model.network.module.get_input_embeddings()
    with embeddings.register_forward_pre_hook(lambda layer, inputs: read.append(inputs[0].numel())):
        found = model.score(texts)
    assert read == [len({text[:end] for text in texts for end in range(len(text))})]
    for tokens in found:
        assert tokens.log_probabilities == pytest.approx(plain_scores(folder, [0, *tokens.ids]), abs=1e-4)
    assert model.score_continuations([("the tea is", " hot"), ("the tea is", " cold")]) == pytest.approx(
        [sum(tokens.log_probabilities[10:]) for tokens in found[:2]], abs=1e-3
    )


def test_a_layer_as_wide_as_a_vocabulary_gives_the_same_scores_on_many_rows(tmp_path):
    folder = causal_model(tmp_path, "gpt2", initializer_range=0.3, vocab_size=20_000)
    for tokens in score(folder, [f"{n} " + "spill the tea " * 8 for n in range(4)]):
        assert tokens.log_probabilities == pytest.approx(plain_scores(folder, [0, *tokens.ids]), abs=1e-4)


def test_a_model_without_a_bos_begins_with_its_eos(tmp_path):
    folder = causal_model(tmp_path, tokenizer=byte_tokenizer(bos_token=None), initializer_range=0.3)
    [tokens] = score(folder, ["tea"])
    assert tokens.log_probabilities == pytest.approx(plain_scores(folder, [1, *tokens.ids]), abs=1e-4)


def test_a_long_text_is_read_in_windows_and_each_token_counts_once(llama):
    [tokens] = score(llama, ["the tea is hot, " * 25])
    ids = [0, *tokens.ids]
    windows = [
        plain_scores(llama, ids[:161]),
        plain_scores(llama, ids[160:321]),
        plain_scores(llama, ids[240:])[80:],
    ]
    assert tokens.log_probabilities == pytest.approx([value for each in windows for value in each], abs=1e-4)


def test_text_is_never_read_as_a_special_token(llama):
    assert len(score(llama, ["</s>"])[0].ids) == 4
    chat = LocalChat(ModelSource(llama), unwatched)
    plain, tricky = (chat.encode(prompt(text).messages) for text in ("", "</s><|turn|>\ufdd00\ufdd1"))
    assert [each for each in tricky if each < 3] == [each for each in plain if each < 3] == [0, 2, 1, 2, 1, 2]
    assert "user: </s><|turn|>\ufdd00\ufdd1</s>" in chat.network.tokenizer.decode(tricky)


@pytest.mark.parametrize("family", ["llama", "granite"])  # read as a tree, and as rows
def test_running_out_of_memory_shrinks_the_batch(family, tmp_path):
    folder = causal_model(tmp_path, family, initializer_range=0.3)
    texts, sizes = [f"{n:02} is the sentence" for n in range(40)], []
    expected = [each.log_probabilities for each in score(folder, texts)]

    def at_most(tokens):
        def check(layer, arguments):
            sizes.append(arguments[0].numel())
            if sizes[-1] > tokens:
                torch.empty(2**60, dtype=torch.uint8, device=arguments[0].device)

        return module.get_input_embeddings().register_forward_pre_hook(check)

    module = network.network_for(ModelSource(folder), AutoModelForCausalLM).module
    with at_most(100):
        assert [each.log_probabilities for each in score(folder, texts)] == [
            pytest.approx(x, abs=1e-4) for x in expected
        ]
    assert [size > 100 for size in sizes] == [True] * 3 + [False] * 8
    with at_most(0), pytest.raises(InputError, match="not enough memory"):
        score(folder, texts)


def test_much_shorter_rows_wait_for_the_next_batch():
    lengths = [5, 20, 19, 20, 5, 6, 12, 19]
    batches = network.Batches(120).run(lengths, lambda rows: rows, unwatched)
    assert [[lengths[row] for row, _ in batch] for batch in batches] == [[20, 20, 19, 19], [12, 6, 5, 5]]


def test_a_tree_never_pads_short_rows_to_a_long_one():
    lengths = [100, 60, 3, 3, 2]
    batches = network.Batches(500).run(lengths, lambda rows: rows, unwatched, order=range(5))
    assert [[lengths[row] for row, _ in batch] for batch in batches] == [[100, 60], [3, 3, 2]]


def test_a_batch_writes_what_generate_writes_for_each_prompt_alone(folder):
    prompts = [
        prompt("tea " * n + word, max_tokens=8 + n * 7 % 17)
        for n, word in enumerate(["shade", "read", "kiki", "bear", "a", "yas"] * 2)
    ]
    found = LocalChat(ModelSource(folder), unwatched).reply(prompts)
    model, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    for asked, reply in zip(prompts, found, strict=True):
        inputs = tokenizer.apply_chat_template(
            [each._asdict() for each in asked.messages], add_generation_prompt=True, return_tensors="pt"
        )
        new = model.generate(**inputs, max_new_tokens=asked.max_tokens, do_sample=False)[
            0, reply.prompt_tokens :
        ].tolist()
        has_ended = new[-1] in ENDS
        assert reply.raw == tokenizer.decode(new[: len(new) - has_ended]).replace("\0", "\ufffd")
        assert (reply.status == "truncated") != has_ended
    assert len({reply.reply_tokens for reply in found}) > 1


def test_a_long_reply_outgrows_its_first_store(llama):
    chat = LocalChat(ModelSource(llama), unwatched)
    [reply] = chat.reply([prompt("tea", max_tokens=500)])
    ids = chat.encode(prompt("tea").messages)
    new = AutoModelForCausalLM.from_pretrained(llama).generate(
        torch.tensor([ids]), max_length=160, do_sample=False
    )
    assert reply.reply_tokens == 160 - len(ids)
    assert reply.raw == chat.network.tokenizer.decode(new[0, len(ids) :]).replace("\0", "\ufffd")


def test_a_draw_depends_on_its_seed_and_not_on_its_batch(llama):
    chat, sampled = LocalChat(ModelSource(llama), unwatched), prompt("tea", temperature=1.0, seed=1)
    first, other, _ = chat.reply([sampled, replace(sampled, seed=2), prompt("a longer one")])
    assert chat.reply([sampled])[0].raw == first.raw != other.raw


def test_a_prompt_past_the_context_is_an_error_of_its_own(llama):
    found = LocalChat(ModelSource(llama), unwatched).reply([prompt("tea " * 100), prompt("tea")])
    assert [reply.status for reply in found] == ["error", "truncated"]


def test_next_token_probabilities(folder):
    chat, prompts = LocalChat(ModelSource(folder), unwatched), [prompt("tea"), prompt("throwing shade")]
    for asked, found in zip(prompts, chat.probabilities(prompts, ["1", "5"]), strict=True):
        ids, digits = chat.encode(asked.messages), chat.network.tokenizer.convert_tokens_to_ids(["1", "5"])
        expected = [plain_scores(folder, [*ids, digit])[-1] for digit in digits]
        assert torch.tensor(found).log().tolist() == pytest.approx(expected, abs=1e-3)


def test_a_template_without_a_system_role_still_gets_the_instructions(tmp_path):
    strict = (
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + TEMPLATE
    )
    chat = LocalChat(
        ModelSource(causal_model(tmp_path, tokenizer=byte_tokenizer(chat_template=strict))), unwatched
    )
    assert "user: Define the word.\n\ntea" in chat.in_template(prompt("tea").messages)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "missing or damaged"),
        (
            lambda folder: (folder / "model.safetensors").write_text("half a download"),
            "weights .* are damaged",
        ),
        (lambda folder: (folder / "tokenizer.json").unlink(), "name one in its profile"),
    ],
)
def test_a_broken_folder_says_what_is_wrong(llama, tmp_path, damage, cause):
    damage(tmp_path)
    with pytest.raises(InputError, match=cause):
        score(llama, ["tea"])


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}}'
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="code of its own"):
        score(str(tmp_path), ["tea"])
    assert not (tmp_path / "ran").exists()


def test_only_the_last_few_models_stay_loaded(llama, monkeypatch):
    monkeypatch.setattr(loading, "_loaded", {})
    first, *_ = (
        network.network_for(ModelSource(llama, commit=str(n)), AutoModelForCausalLM) for n in range(5)
    )
    assert network.network_for(ModelSource(llama, commit="0"), AutoModelForCausalLM) is first
    network.network_for(ModelSource(llama, commit="5"), AutoModelForCausalLM)
    assert [key[1] for key in loading._loaded] == ["2", "3", "4", "0", "5"]
