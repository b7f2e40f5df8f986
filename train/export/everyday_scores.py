"""Score a blend on the everyday exam."""

from collections.abc import Callable

import pandas as pd
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from humor.bundle.scores import EverydayScores, Metrics, Mistake
from humor.tasks import Array
from train.data.everyday import TWIN
from train.data.restyling import SHORTCUTS
from train.seeding import generator


def _of_a_kind(rows: pd.DataFrame) -> Metrics:
    scores = {"rows": len(rows), "is_joke": rows["is_humor"].mean(), "called_jokes": rows["called"].mean()}
    if len(phone := rows[rows["style"] == "phone"]):
        scores["phone_called_jokes"] = phone["called"].mean()
    return scores


def _surest_mistakes(exam: pd.DataFrame) -> list[Mistake]:
    wrong = exam[(exam["called"] != exam["is_humor"]) & (exam["style"] == "tidy")]
    error = (wrong["probability"] - wrong["is_humor"]).abs()
    surest = wrong.loc[error.groupby(wrong["kind"]).idxmax()]
    return [
        Mistake(kind=row.kind, text=row.text, is_joke=row.is_humor, joke_probability=row.probability)
        for row in surest.itertuples()
    ]


def everyday_scores(
    exam: pd.DataFrame, joke_probability: Callable[[list[str]], Array], threshold: float
) -> EverydayScores:
    exam = exam.assign(probability=joke_probability(exam["text"].tolist()))
    exam["called"] = exam["probability"] >= threshold
    jokes = exam[exam["is_humor"] == 1].set_index("pair")
    twins = exam[exam["kind"] == TWIN].set_index("pair").loc[jokes.index]

    def called_jokes(*kinds: str) -> float:
        return float(exam[exam["kind"].isin(kinds)]["called"].mean())

    def flipped(shortcut: str) -> float:
        """Among the tidy texts: most of the others are bare already."""
        tidy = exam[exam["style"] == "tidy"]
        changed = [SHORTCUTS[shortcut](text, generator(0)) for text in tidy["text"]]
        return float(((joke_probability(changed) >= threshold) != tidy["called"]).mean())

    summary = {
        "accuracy": balanced_accuracy_score(exam["is_humor"], exam["called"]),
        "auc": roc_auc_score(exam["is_humor"], exam["probability"]),
        "jokes_found": jokes["called"].mean(),
        "above_twin": (jokes["probability"] > twins["probability"]).mean(),
        "both_right": (jokes["called"] & ~twins["called"]).mean(),
        "plain_dialogues": called_jokes("plain-dialogue"),
        "plain_questions": called_jokes("question", "answered-question"),
        "sad": called_jokes("sad"),
        "flipped_bare": flipped("typed bare"),
        "flipped_retweet": flipped("retweet prefix"),
    }
    kinds = {str(kind): _of_a_kind(rows) for kind, rows in exam.groupby("kind")}
    return EverydayScores(summary=summary, kinds=kinds, mistakes=_surest_mistakes(exam))
