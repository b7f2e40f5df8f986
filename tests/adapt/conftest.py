import pandas as pd
import pytest

from tests.conftest import ROOT


@pytest.fixture(scope="session")
def exam():
    return pd.read_csv(ROOT / "assets/everyday.csv", keep_default_na=False).sample(frac=1, random_state=0)
