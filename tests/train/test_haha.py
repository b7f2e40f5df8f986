import hashlib
import shutil

import pytest

from humor import HumorError
from train.data import haha


def test_the_corpus_is_downloaded_checked_or_asked_for(tmp_path, monkeypatch, labelled_file):
    digest = hashlib.sha256(labelled_file.read_bytes()).hexdigest()
    monkeypatch.setattr(haha, "FILES", {"train.csv": digest, "test.csv": digest})
    monkeypatch.setattr(haha, "ADDRESS", f"{tmp_path.as_uri()}/")
    with pytest.raises(HumorError, match=r"Put train.csv and test.csv in .*data"):
        haha.load_haha(tmp_path / "data")
    shutil.copy(labelled_file, tmp_path / "train.csv")
    (tmp_path / "test.csv").write_text("something else")
    with pytest.raises(HumorError, match="checksum"):
        haha.load_haha(tmp_path / "data")
    shutil.copy(labelled_file, tmp_path / "test.csv")
    assert len(haha.load_haha(tmp_path / "data").test.texts) == 160
    (tmp_path / "data/train.csv").write_text("edited")
    with pytest.raises(HumorError, match="train.csv does not match"):
        haha.load_haha(tmp_path / "data")
