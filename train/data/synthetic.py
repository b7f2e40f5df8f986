"""Made-up rows, so that the whole pipeline runs with no download."""

import numpy as np

from humor.evaluation.labels import VOTES
from humor.files.table import Row, Table

_WHO = ("mi suegra", "el médico", "mi jefe", "un pingüino", "la vecina", "el alcalde", "mi gato")
_WHAT = ("el informe", "la nevera", "un paraguas", "el tren", "la dieta", "el examen", "la factura")
_WHEN = ("hoy", "mañana", "el lunes", "esta tarde", "en marzo", "a las nueve")
_JOKES = (
    ("wordplay", "", 2, "-¿Qué le dice {who} a {what}?\n-Nada, que no habla {when}."),
    ("absurd", "family/relationships", 3, "Se casó {who} con {what} {when} y ya piden el divorcio."),
    ("irony", "professions;men", 1, "Qué alegría, {who} perdió {what} otra vez {when}. Un genio."),
)
_STATEMENTS = (
    "Confirmó {who} que {what} llega {when}.",
    "Buenos días, {when} revisamos {what} con {who} 😊",
    "Aviso: {who} recoge {what} {when}. Gracias.",
)


def made_up_table(size: int = 200, seed: int = 0) -> Table:
    """Templated tweets with every HAHA column, and one label in twenty wrong."""
    random = np.random.default_rng(seed)
    rows: list[Row] = []
    for number in range(size):
        words = {"who": random.choice(_WHO), "what": random.choice(_WHAT), "when": random.choice(_WHEN)}
        mechanism, target, stars, template = _JOKES[random.integers(len(_JOKES))]
        joke = random.random() < 0.45
        text = (template if joke else random.choice(_STATEMENTS)).format(**words)
        if joke != (random.random() < 0.05):
            given = stars + random.integers(2, size=4)
            votes = [1, *np.bincount(given, minlength=6)[1:].tolist()]
            rows.append([number, text, 1, *votes, float(given.mean()), mechanism, target])
        else:
            rows.append([number, text, 0, 3, 0, 0, 0, 0, 0, None, None, None])
    return Table(["id", "text", "is_humor", *VOTES, "humor_rating", "humor_mechanism", "humor_target"], rows)
