import numpy as np
import pytest
from sklearn.metrics import f1_score

from humor import HumorError
from humor.evaluation.labels import read_labels
from humor.evaluation.metrics import BatchPrediction, f1, intervals, macro_f1, measure
from humor.evaluation.slices import by_value
from humor.files.reading import read_table
from humor.files.table import Table
from humor.tasks import TARGETS

HEADER = ["Is Humor", "humor_rating", "humor_mechanism", "humor_target"]
GOLD = Table(
    HEADER,
    [["1", "2,5", "Irony", "men; age "], ["1", "4", "absurd", ""], ["0", "NULL", "", ""], ["0", "0", "", ""]],
)


def test_labels_are_read_as_people_write_them():
    labels = read_labels(GOLD)
    assert labels.of("expected_funniness")[:, 0].tolist() == [2.5, 4, 0, 0]
    assert (
        labels.known("funniness").tolist() == labels.known("targets").tolist() == [True, True, False, False]
    )
    assert [TARGETS[index] for index in np.flatnonzero(labels.targets[0])] == ["age", "men"]


@pytest.mark.parametrize(
    "row", [["maybe", "", "", ""], ["1", "7", "", ""], ["1", "2", "puns", ""], ["1", "2", "irony", "cats"]]
)
def test_a_wrong_label_is_named_with_its_row(row):
    with pytest.raises(HumorError, match="Row 5 .* is '(maybe|7|puns|cats)'"):
        read_labels(Table(HEADER, [*GOLD.rows, row]))


def test_the_two_rmses_and_calibration_by_hand():
    joke, funniness = np.array([[0.95], [0.35], [0.35], [0.05]]), np.full((4, 1), 3.0)
    answers = BatchPrediction({"joke": joke, "funniness": funniness, "expected_funniness": np.ones((4, 1))})
    found = measure(answers, read_labels(GOLD))
    assert found["f1"] == pytest.approx(2 / 3)
    assert found["rmse_jokes"] == pytest.approx(np.sqrt((0.25 + 1) / 2))
    assert found["rmse_all"] == pytest.approx(np.sqrt((2.25 + 9 + 1 + 1) / 4))
    assert found["calibration_error"] == pytest.approx((0.05 + 2 * 0.15 + 0.05) / 4)
    low, high = intervals(answers, read_labels(GOLD), 100)["rmse_all"]
    assert low < found["rmse_all"] < high
    assert "rmse_all" not in measure(answers, read_labels(Table(["is_humor"], [["1"], ["1"], ["0"], ["0"]])))


def test_f1_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    truth, scores = random.integers(10, size=200), random.random((200, 12))
    assert macro_f1(np.eye(12)[truth], scores) == pytest.approx(
        f1_score(truth, scores.argmax(1), average="macro")
    )
    assert f1(np.eye(12)[truth], scores > 0.6) == pytest.approx(
        f1_score(np.eye(12)[truth], scores > 0.6, average="micro")
    )


def test_constant_answers_give_the_published_baselines(corpus_folder):
    labels = read_labels(read_table(corpus_folder / "haha_2021_dev_gold.csv"))
    ones = np.ones((6000, 1))
    found = measure(
        BatchPrediction({"joke": ones, "expected_funniness": 3 * ones, "funniness": 2.0464 * ones}), labels
    )
    assert [round(found[name], 4) for name in ("f1", "rmse_all", "rmse_jokes")] == [0.5615, 2.4550, 0.6675]


def test_skewed_counts_still_make_slices():
    slices = by_value([0] * 300 + [*range(1, 40), "39,000"])
    assert {name: len(rows) for name, rows in slices.items() if len(rows)} == {"0 – 0": 300, "1 – 39000": 40}
