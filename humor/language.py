"""Whether a text is plainly not Spanish."""

from functools import cache

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from humor.preparation import prepare

# With the library's whole list, hurried Spanish passes for its small neighbours.
_LANGUAGES = "es en pt fr it de ca nl ru zh ja ar hi ko pl tr id el he th"
_FEWEST_LETTERS = 9
_PLAINLY_NOT = 0.005  # the probability of Spanish


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES.split())
    return identifier


def is_foreign(text: str) -> bool:
    """Links, handles and hashtags do not count, and a very short text gets the benefit of the doubt."""
    words = regex.findall(r"(?<![#\p{L}])\p{L}+", prepare(text, "tweet-2").lower())
    if sum(map(len, words)) < _FEWEST_LETTERS:
        return False
    return bool(dict(_identifier().rank(" ".join(words)))["es"] < _PLAINLY_NOT)
