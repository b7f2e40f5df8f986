import json

import numpy as np
import pytest
import torch
from scipy.special import softmax

import humor
from benchmarks.heads import top_against_random
from humor.ensemble.choice import choose
from humor.explain import habits
from humor.explain.attention import by_word
from humor.explain.neurons import read_neurons
from humor.members.encoder.checkpoint import HEADS
from humor.results import Attention
from humor.ui.views import EXAMPLES
from tests.conftest import JOKE, STATEMENT, python

OFF = [(0, 1), (1, 0)]


def plain_forward(folder, pooling, ids, without):
    """transformers' own pass, with the heads' columns of the output projection zeroed."""
    network = HEADS[pooling].from_pretrained(folder, dtype=torch.float32, attn_implementation="eager").eval()
    width = network.config.hidden_size // network.config.num_attention_heads
    with torch.no_grad():
        for layer, head in without:
            projection = network.base_model.encoder.layer[layer].attention.output.dense
            projection.weight[:, head * width : (head + 1) * width] = 0
        result = network(torch.tensor([ids]), output_attentions=True)
    logits = result.logits[0]
    return (logits.mean(0) if logits.ndim == 2 else logits).numpy(), torch.cat(result.attentions).numpy()


@pytest.mark.parametrize("storage", ["float16", "int8"])
def test_switching_heads_off_matches_plain_torch(storage, request):
    if storage == "float16":
        model, fold, tolerance = request.getfixturevalue("smoke_model"), 3, 0.01
        source = choose(model.ensemble, None, fold).encoder.folder / f"fold-{fold}"
    else:
        model, fold, tolerance = request.getfixturevalue("compact_model"), 0, 0.2
        source = request.getfixturevalue("compact_run").fitters["minilm"].folders.final
    choice, prepared = choose(model.ensemble, None, fold, OFF), model.ensemble.prepare(JOKE)
    ids, pooling = choice.encoder.encode(prepared).ids, choice.encoder.entry.pooling
    (whole, _), (outputs, attention) = (plain_forward(source, pooling, ids, off) for off in ([], OFF))
    assert (
        np.abs(choice.trace(prepared).outputs - outputs).mean() < tolerance * np.abs(whole - outputs).mean()
    )
    found = model.attention(JOKE, fold=fold, without_heads=OFF).weights
    assert np.abs(found - attention).mean() < tolerance * 0.01


def test_the_map_is_what_predict_loses(any_model, monkeypatch):
    terms = [member.tasks["joke"] for member in any_model.manifest.members if "joke" in member.tasks]
    for term in terms:  # a tiny bundle's encoder may weigh nothing
        monkeypatch.setattr(term, "weight", 1 / len(terms))
    heads, whole = any_model.heads(JOKE), any_model.predict(JOKE).joke_probability
    assert heads.effects.shape == any_model.attention(JOKE).weights.shape[:2]
    assert heads.joke_probability == pytest.approx(whole, abs=1e-6)
    assert np.abs(heads.effects).max() > 1e-5
    for head in (heads.ranked()[0], heads.ranked()[-1], (0, 0)):
        without = any_model.predict(JOKE, without_heads=[head])
        assert whole - without.joke_probability == pytest.approx(heads.effects[head], abs=1e-6)
        parts = [each.contribution for each in without.members if each.task == "joke"]
        assert sum(parts) == pytest.approx(without.joke_probability)
    assert any_model.predict(JOKE).joke_probability == whole


def test_only_the_chosen_member_and_fold_lose_their_heads(smoke_model):
    whole = smoke_model.predict(JOKE)
    without = smoke_model.predict([JOKE], without_heads=OFF, member="bert-regressor", fold=2)[0]
    changed = [
        (old.name, fold)
        for old, new in zip(whole.members, without.members, strict=True)
        for fold in range(5)
        if old.folds[fold] != new.folds[fold]
    ]
    assert changed == [("bert-regressor", 2)]
    heads = smoke_model.heads(JOKE, "bert-regressor", 2)
    assert not heads.effects.any()
    assert abs(heads.funniness_effects[heads.ranked()[0]]) == np.abs(heads.funniness_effects).max() > 0


def test_only_later_layers_look_elsewhere(model):
    whole = model.attention(JOKE).weights
    without = model.attention(JOKE, without_heads=[(4, head) for head in range(12)]).weights
    assert np.array_equal(whole[:5], without[:5])
    assert np.abs(whole[5] - without[5]).max() > 0.05


@pytest.mark.parametrize("heads", [[(12, 0)], [(0, -1)], [3], (3, 7), [(1.5, 0)], "3.7"])
def test_a_head_that_is_not_there_is_refused(model, heads):
    with pytest.raises(humor.HumorError, match="head"):
        model.predict(JOKE, without_heads=heads)


def test_a_jokes_top_heads_cost_it_far_more_than_random_ones(model):
    top, chance = top_against_random(model, model.predict(EXAMPLES["Jokes"]))
    assert top > 3 * abs(chance)


def test_queries_and_keys_give_the_attention(any_model):
    found = read_neurons(choose(any_model.ensemble, None, 0).trace(STATEMENT), (1, 1), 3)
    assert softmax(found.scores) == pytest.approx(found.attention, abs=1e-5)


@pytest.mark.parametrize("text", ["Pagué 3,50€", "Son 1.250,75$... y qué?!", "de 9:30h a 10:45h, 100%"])
def test_no_character_is_listed_in_two_words(model, text):
    assert "".join(by_word(model.attention(text), text).tokens) == text.replace(" ", "")


def test_each_habit_is_measured_and_named():
    tokens = ("<s>", "Salí", "a", "correr", ":", "me", "caí", "</s>")
    spans = ((0, 0), *((place, place + 1) for place in range(6)), (0, 0))
    looks_at = {
        "previous": [0, 0, 1, 2, 3, 4, 5, 6],
        "next": [1, 2, 3, 4, 5, 6, 7, 7],
        "itself": range(8),
        "punctuation": [4] * 8,
        "special": [7] * 8,
        "setup": [2] * 8,
    }
    even = np.full((8, 8), 1 / 8)
    weights = np.array([[*(np.eye(8)[list(targets)] for targets in looks_at.values()), even]])
    shares = habits.shares(Attention(tokens, spans, weights, "", 0))
    assert [shares[name][0, head] for head, name in enumerate(looks_at)] == [1] * 6
    assert shares["setup"][0, -1] == pytest.approx(3 / 6)
    measured = habits.Habits(
        shares, {name: share[:, -1:] for name, share in shares.items()}, np.zeros((1, 7))
    )
    assert measured.labels == ((*habits.LABELS.values(), habits.NO_HABIT),)


def test_an_export_stores_what_each_folds_heads_usually_do(any_model):
    heads = any_model.heads(JOKE, fold=choose(any_model.ensemble, None, 0).encoder.entry.folds - 1)
    assert np.shape(heads.labels) == heads.effects.shape
    assert heads.habits.keys() == {*habits.LABELS, "importance"}
    assert all(0 < share.max() <= 1.001 for share in heads.habits.values())


def test_embeddings_have_a_row_for_each_text(any_model):
    both = any_model.embed([JOKE, STATEMENT])
    assert both[1] == pytest.approx(any_model.embed(STATEMENT)[0], abs=1e-5)
    assert not np.allclose(both[0], both[1])
    assert any_model.embed([]).shape == (0, both.shape[1])


def test_a_text_is_nearest_to_itself_among_the_examples(model):
    text = model.examples.texts[7]
    found = model.similar(text)
    assert (len(found), found[0].text, found[0].is_joke) == (5, text, model.examples.is_joke[7])
    assert [each.similarity for each in found] == sorted((each.similarity for each in found), reverse=True)
    assert found[0].similarity > 0.999
    assert all(each.model_written for each in found)


def test_own_texts_take_the_examples_place(compact_model):
    assert compact_model.similar(JOKE) == []
    own = compact_model.index([STATEMENT, JOKE], ["no", 1])
    found = compact_model.similar(JOKE, among=own)
    assert [(each.text, each.is_joke, each.model_written) for each in found] == [
        (JOKE, True, False),
        (STATEMENT, False, False),
    ]
    with pytest.raises(humor.HumorError, match="position 1 is 'quizá'"):
        compact_model.index([STATEMENT, JOKE], [0, "quizá"])


def test_the_command_lists_the_heads_that_matter_most(model):
    heads = model.heads(JOKE)
    layer, head = heads.ranked()[0]
    first = python("-m", "humor", "heads", JOKE).stdout.splitlines()[4].split()
    assert first[:3] == [str(layer + 1), str(head + 1), f"{heads.effects[layer, head]:+.3f}"]
    printed = json.loads(python("-m", "humor", "heads", "--json", JOKE).stdout)
    assert np.array(printed["effects"]) == pytest.approx(heads.effects, abs=1e-6)
