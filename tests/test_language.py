import pytest

from humor.language import is_foreign
from tests.conftest import JOKE


@pytest.mark.parametrize(
    "text",
    [
        "My diet is going great: I have already lost two weeks.",
        "Mon chat a encore mangé mon dîner hier soir.",
        "Сегодня опять опоздал на работу.",
    ],
)
def test_another_language_is_noticed(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [JOKE, "ok", "q onda wey vamos x unos tacos", "😂😂", "Ya llegué #ThankGodItsFriday @the_weekend_club"],
)
def test_hurried_or_short_spanish_is_not(text):
    assert not is_foreign(text)
