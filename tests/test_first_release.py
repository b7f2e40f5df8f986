"""What the first release stored still opens, and gives the answers that it recorded.

The archive holds two run folders with their bundles, written by commit 9797c1c on made-up rows and tiny
encoders. Its `recorded.json` has each run's overrides and that commit's predictions. Never remake it.
"""

import json
import shutil

import pytest

import humor
from tests.conftest import ROOT, python

RECIPES = ["compact", "smoke"]


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(ROOT / "tests/fixtures/first-release.zip", tmp_path)
    return json.loads((tmp_path / "recorded.json").read_bytes())


def assert_recorded_answers(bundle, recorded):
    model = humor.load(bundle)
    for expected in recorded["predictions"]:
        found = model.predict(expected["text"]).to_dict()
        assert found.keys() >= expected.keys()
        for name in ("joke_probability", "threshold", "funniness", "mechanism", "targets", "is_joke"):
            assert found[name] == pytest.approx(expected[name], abs=0.01), name
        for member, then in zip(found["members"], expected["members"], strict=True):
            assert (member["name"], member["task"]) == (then["name"], then["task"])
            assert member["contribution"] == pytest.approx(then["contribution"], abs=0.01)
        assert model.explain(expected["text"]).words


@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_format_1_bundle_gives_its_recorded_answers(released, tmp_path, recipe, sort_keys):
    path = tmp_path / recipe / "bundle/manifest.json"
    manifest = json.loads(path.read_bytes())
    assert manifest["format"] == 1
    path.write_text(json.dumps(manifest, sort_keys=sort_keys))
    assert_recorded_answers(path.parent, released[recipe])
    model = humor.load(path.parent)
    heads = model.heads("Hola")
    assert (heads.effects.shape, heads.labels) == (model.attention("Hola").weights.shape[:2], ())
    assert model.similar("Hola") == []
    with pytest.raises(humor.HumorError, match="does not say what share"):
        model.assuming(0.05)
    model.manifest.scores.corpus = "HAHA"
    assert model.assuming(0.05).assumptions.odds_ratio == pytest.approx(0.05 / 0.95 * 0.61 / 0.39)


@pytest.mark.parametrize("recipe", RECIPES)
def test_finished_folds_export_without_being_trained_again(released, tmp_path, recipe):
    out = tmp_path / recipe
    shutil.rmtree(out / "bundle")
    options = [f"--set={override}" for override in released[recipe]["overrides"]]
    result = python("-m", "train", recipe, "--out", out, *options)
    assert result.returncode == 0, result.stderr
    assert [json.loads(line)["event"] for line in (out / "log.jsonl").read_text().splitlines()] == ["start"]
    assert_recorded_answers(out / "bundle", released[recipe])
