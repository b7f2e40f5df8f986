import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humor.members.ngrams import shapes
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


@pytest.mark.parametrize(
    ("typed", "prepared"),
    [
        ("RT @cuenta: Hola", "Hola"),
        ("rt @a RT @b_2: MT @c : hola", "hola"),
        ("RT: hola", "hola"),
        ("Qué bueno RT @a: hola", "Qué bueno hola"),
        (".@ana @luis, hola a @eva vía @diario #fb", "hola a"),
        ("amig@s, escribid a ana@example.com", "amig@s, escribid a ana@example.com"),
        ("RT si te gusta el arte", "RT si te gusta el arte"),
        ("a &gt; b &amp;lt; c &amp; d &#39;e&#x21; &nada;", "a > b < c & d 'e! &nada;"),
        ("&amp;amp; y&nbsp;ya", "& y ya"),
        ("—«Sí»…\n–“No”", '-"Sí"...\n-"No"'),
        ("RT @ana: NO GRITES https://t.co/a", "No grites"),
        ("@ana", ""),
        ("Se cayó en la vía @metro", "Se cayó en la vía"),
        ("rt@correo.com", "rt@correo.com"),
    ],
)
def test_tweet_2_drops_what_says_nothing_of_the_joke(typed, prepared):
    assert prepare(typed, "tweet-2") == prepared


def test_a_shape_keeps_the_look_and_none_of_the_words():
    assert " ".join(shapes("-Hola qué tal, 25 VECES YA!! 😂")) == "⇤ - Abc abc , 123 ABC ! ! 😂 ⇥"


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
@given(
    st.text() | st.lists(st.sampled_from(["RT ", "@a", ":", "&gt;", "…", "\n", "É"])).map("".join),
    st.sampled_from(["tweet-1", "tweet-2"]),
)
def test_every_prepared_character_has_an_origin(text, preparation):
    spans = origins(text, preparation)
    assert len(spans) == len(prepare(text, preparation))
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)
