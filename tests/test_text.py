import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humor.preparation import origins, prepare
from humor.text import units


@pytest.mark.parametrize(
    ("typed", "prepared"),
    [
        ("Hola\r\n-¿Qué tal? 😂", "Hola\n-¿Qué tal? 😂"),
        (unicodedata.normalize("NFD", "niño café"), "niño café"),
        ("mira https://t.co/abc esto", "mira esto"),
        ("uno\nwww.example.com/a\ndos pic.twitter.com/x", "uno\ndos"),
        ("\ufeff  a\u00a0\tb \n\n c ", "a b\nc"),
        ("NO GRITES. ¿VALE?", "No grites. ¿Vale?"),
        ("amigopic.twitter.com/a1 pic.x.com/b bit.ly/c", "amigo"),
        ("mira (https://a.es/b?c=1), https://t.co/abc,qué risa", "mira (), ,qué risa"),
        ("la ONU dice", "la ONU dice"),
        ("awww. qué lindo", "awww. qué lindo"),
        ("👩‍👩‍👧", "👩‍👩‍👧"),
    ],
)
def test_preparation(typed, prepared):
    assert prepare(typed, "tweet-1") == prepared
    assert prepare(typed, "none") == typed


def test_units_are_words_marks_emoji_and_breaks():
    text = "-¡Ay, @ana_g!\r\n👩‍👩‍👧👍🏽 #lunes cafe\u0301 https://t.co/x"
    expected = [
        "-",
        "¡",
        "Ay",
        ",",
        "@ana_g",
        "!",
        "\r\n",
        "👩‍👩‍👧",
        "👍🏽",
        "#lunes",
        "cafe\u0301",
        "https://t.co/x",
    ]
    assert [text[start:end] for start, end in units(text)] == expected


def test_origins_point_into_the_typed_text():
    text = " e\u0301l http://a.b  ya\r\nno"
    assert [text[a:b] for a, b in origins(text, "tweet-1")] == [
        "e\u0301",
        "l",
        " http://a.b  ",
        "y",
        "a",
        "\r\n",
        "n",
        "o",
    ]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_every_prepared_character_has_an_origin(text):
    spans = origins(text, "tweet-1")
    assert len(spans) == len(prepare(text, "tweet-1"))
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)
