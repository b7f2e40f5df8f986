import json

import pytest

import humor
from humor.bundle import checksums
from humor.ui import model_views
from tests.conftest import JOKE, edit_manifest
from train.export.card import render_card


def refusal(source):
    with pytest.raises(humor.HumorError) as caught:
        humor.load(source)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_missing_bundle_is_never_replaced_by_another(tmp_path, monkeypatch):
    assert "no model bundle" in refusal(tmp_path / "nowhere")
    assert "no manifest.json" in refusal(tmp_path)
    monkeypatch.setenv("HUMOR_MODEL", str(tmp_path / "nowhere"))
    assert "nowhere" in refusal(None)


def test_the_environment_chooses_the_model(bundle_copy, monkeypatch):
    monkeypatch.setenv("HUMOR_MODEL", str(bundle_copy))
    assert humor.load().ensemble.folder == bundle_copy


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format=99, members="anything"), "newer format 99"),
        (lambda m: m.update(preparation="other"), "damaged"),
        (lambda m: m.pop("format"), "damaged"),
        (lambda m: m["files"].update({"../outside": "0"}), "damaged"),
        (lambda m: m["members"][0].update(folds=3), "damaged"),
        (lambda m: m["members"][0]["tasks"]["joke"].update(weight=0.123456), "sum to 1"),
        (lambda m: m["members"][0]["tasks"]["joke"].update(bias=[float("nan")]), "damaged"),
        (lambda m: m["members"][0]["tasks"]["joke"].update(bias=[]), "damaged"),
        (lambda m: m["members"][0]["tasks"]["joke"].update(bias=[0, 0]), "damaged"),
        (lambda m: m["members"][0]["tasks"]["targets"].update(bias=[0]), "damaged"),
        (lambda m: m["members"][0]["tasks"]["joke"].update(scale=float("inf")), "damaged"),
        (lambda m: m["members"][0].update(outputs=["joke"]), "damaged"),
        (lambda m: m["members"][0].update(max_tokens=0), "damaged"),
        (lambda m: m["members"][-1].update(kind="forest"), "no kind of member called forest"),
        (lambda m: m["members"][-1].update(name="nbsvm"), "one name"),
        (lambda m: m.update(threshold=float("nan")), "damaged"),
        (lambda m: m.update(funniness_percentiles=[1, float("nan")]), "damaged"),
        (lambda m: m.update(funniness_percentiles=[3, 2]), "damaged"),
    ],
)
def test_a_bad_manifest_gets_one_line(bundle_copy, change, message):
    edit_manifest(bundle_copy, change)
    assert message in refusal(bundle_copy)


@pytest.mark.parametrize(
    "content", ["[" * 100_000, '{"format":' * 5000, "[]", "null", '{"format": "1"}'], ids=range(5)
)
def test_a_manifest_that_is_no_manifest_gets_one_line(bundle_copy, content):
    (bundle_copy / "manifest.json").write_text(content)
    assert "damaged" in refusal(bundle_copy)


def backwards(value):
    if isinstance(value, dict):
        return {key: backwards(value[key]) for key in reversed(value)}
    return [*map(backwards, value)] if isinstance(value, list) else value


def test_nothing_depends_on_the_order_of_keys(bundle_copy):
    before = humor.load(bundle_copy)
    path = bundle_copy / "manifest.json"
    path.write_text(json.dumps(backwards(json.loads(path.read_bytes()))))
    after = humor.load(bundle_copy)
    assert json.dumps(after.explain(JOKE).to_dict()) == json.dumps(before.explain(JOKE).to_dict())
    assert model_views.model_sheet(after.manifest, "en") == model_views.model_sheet(before.manifest, "en")
    assert render_card(after.manifest) == render_card(before.manifest)


def test_damage_to_any_file_is_found_even_after_a_good_load(bundle_copy):
    for name in [*humor.load(bundle_copy).manifest.files, "manifest.json"]:
        whole = (bundle_copy / name).read_bytes()
        (bundle_copy / name).write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        assert name in refusal(bundle_copy)
        (bundle_copy / name).unlink()
        assert name in refusal(bundle_copy)
        (bundle_copy / name).write_bytes(whole)


def test_checksums_are_computed_once(bundle_copy, monkeypatch):
    read, checksum = [], checksums.checksum
    monkeypatch.setattr(checksums, "checksum", lambda path: read.append(path) or checksum(path))
    first = humor.load(bundle_copy)
    assert len(read) == len(first.manifest.files)
    assert humor.load(bundle_copy).predict(JOKE) == first.predict(JOKE)
    assert len(read) == len(first.manifest.files)


def test_a_bundle_holds_only_data(any_model):
    assert {name.rpartition(".")[2] for name in any_model.manifest.files} == {"json", "safetensors", "txt"}
