"""Dates and thinking in chat templates, models that also see pictures, and models on several devices."""

import json

import pytest
import torch
from transformers import AutoConfig, AutoModelForImageTextToText

from slangq.inference.backends import unwatched
from slangq.inference.kinds import detect_kind
from slangq.inference.local import loading
from slangq.inference.local.causal import CausalModel
from slangq.inference.local.chat import LocalChat
from slangq.inference.local.source import ModelSource
from tests.inference.test_causal import prompt
from tests.tiny_models import TEMPLATE, byte_tokenizer, causal_model

pytestmark = pytest.mark.models

PARTS = TEMPLATE.replace(
    "{{ message.content }}",
    "{% for part in message.content | selectattr('type', 'equalto', 'text') %}{{ part.text }}{% endfor %}",
)
SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT = SMALL | {"vocab_size": 259, "num_key_value_heads": 2, "head_dim": 16, "initializer_range": 0.3}
TEXT |= {"bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 1}
ROPE = {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}}
PICTURES = SMALL | {"image_size": 16, "patch_size": 8}
QWEN_PICTURES = {"depth": 1, "hidden_size": 32, "num_heads": 2, "out_hidden_size": 32}
MULTIMODAL = {
    "llava": (TEXT | {"model_type": "llama"}, PICTURES | {"model_type": "clip_vision_model"}),
    "gemma3": (TEXT, PICTURES),
    "idefics3": (TEXT | {"model_type": "llama"}, PICTURES),
    "mistral3": (TEXT | {"model_type": "mistral"}, PICTURES | {"model_type": "pixtral"}),
    "qwen2_5_vl": (TEXT | ROPE, QWEN_PICTURES),
    "qwen3_vl": (TEXT | ROPE, QWEN_PICTURES),
}


def chat_with(template, folder):
    return LocalChat(
        ModelSource(causal_model(folder, tokenizer=byte_tokenizer(chat_template=template))), unwatched
    )


def shown(chat, **options):
    return chat.network.tokenizer.decode(chat.encode(prompt("tea").messages, **options))


def test_a_template_gets_a_fixed_date_which_is_recorded(tmp_path):
    chat = chat_with("{{ strftime_now('%d %b %Y') }}" + TEMPLATE, tmp_path)
    assert shown(chat).startswith("26 Jul 2024")
    assert chat.reply([prompt("tea")])[0].sent["template_date"] == "2024-07-26"


@pytest.mark.parametrize(
    ("ending", "in_one_pass"),
    [
        ("{% if enable_thinking is not false %}<think>{% endif %}", "assistant:"),
        ("<think>\n", "</think>\n\n"),
    ],
)
def test_thinking_is_off_when_one_pass_gives_the_answer(ending, in_one_pass, tmp_path):
    chat = chat_with(TEMPLATE + ending, tmp_path)
    assert shown(chat).rstrip().endswith("<think>")
    assert shown(chat, may_think=False).endswith(in_one_pass)
    logits = chat.network.module(torch.tensor([chat.encode(prompt("tea").messages, may_think=False)])).logits
    expected = logits[0, -1].softmax(0)[chat.first_tokens("y")].sum().item()
    assert chat.probabilities([prompt("tea")], ["y"]) == [[pytest.approx(expected, rel=1e-4)]]


@pytest.mark.parametrize("family", MULTIMODAL)
def test_a_model_that_also_sees_pictures_writes_what_generate_writes(family, tmp_path):
    text, vision = MULTIMODAL[family]
    torch.manual_seed(0)
    config = AutoConfig.for_model(family, text_config=dict(text), vision_config=dict(vision))
    model = AutoModelForImageTextToText.from_config(config).eval()
    model.save_pretrained(tmp_path)
    byte_tokenizer().save_pretrained(tmp_path)
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": PARTS}))
    assert detect_kind(str(tmp_path), "") == "chat"

    chat = LocalChat(ModelSource(str(tmp_path)), unwatched)
    assert "user: tea</s>" in shown(chat)
    prompts = [prompt("tea " * n, max_tokens=3 + n) for n in range(4)]
    for asked, reply in zip(prompts, chat.reply(prompts), strict=True):
        ids = torch.tensor([chat.encode(asked.messages)])
        new = model.generate(ids, max_new_tokens=asked.max_tokens, do_sample=False)[0, ids.shape[1] :]
        assert reply.raw == chat.network.tokenizer.decode(new).removesuffix("</s>").replace("\0", "\ufffd")
    [tokens] = CausalModel(chat.source, unwatched).score(["tea"])
    expected = model(torch.tensor([[0, *tokens.ids]])).logits[0].log_softmax(1)[range(3), tokens.ids]
    assert tokens.log_probabilities == pytest.approx(expected.tolist(), abs=1e-4)


def test_a_model_that_is_shared_out_answers_as_it_does_whole(tmp_path, monkeypatch):
    """Main memory and the disk stand in for two GPUs: Accelerate moves the tensors in the same way."""
    source = ModelSource(causal_model(tmp_path, initializer_range=0.3))
    prompts = [prompt("tea " * n, max_tokens=3 + n) for n in range(4)]

    def answers():
        loading.unload()
        written = [reply.raw for reply in LocalChat(source, unwatched).reply(prompts)]
        return written, CausalModel(source, unwatched).score(["Spill the tea"])[0].log_probabilities

    written, scores = answers()
    monkeypatch.setenv("SLANGQ_DEVICE", "auto")
    assert answers() == (written, pytest.approx(scores, abs=1e-4))
    places = dict.fromkeys(["model.embed_tokens", "model.rotary_emb", "model.layers.0"], "cpu")
    places |= dict.fromkeys(["model.layers.1", "model.norm", "lm_head"], "disk")
    monkeypatch.setattr(loading, "device_map", lambda: places)
    assert answers() == (written, pytest.approx(scores, abs=1e-4))
    assert loading.is_spread(CausalModel(source, unwatched).network.module)
    loading.unload()
