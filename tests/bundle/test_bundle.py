import pytest

import humor
from humor.bundle import checksums
from tests.conftest import JOKE, edit_manifest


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
        (lambda m: m.update(format=2, members="anything"), "newer format 2"),
        (lambda m: m.update(preparation="other"), "damaged"),
        (lambda m: m.pop("format"), "damaged"),
        (lambda m: m["files"].update({"../outside": "0"}), "damaged"),
        (lambda m: m["members"][0].update(folds=3), "damaged"),
        (lambda m: m["members"][0]["tasks"]["joke"].update(weight=0.123456), "sum to 1"),
    ],
)
def test_a_bad_manifest_gets_one_line(bundle_copy, change, message):
    edit_manifest(bundle_copy, change)
    assert message in refusal(bundle_copy)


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
