import ast
import re
from string import Formatter

from humor.errors import Message
from humor.evaluation import scoreboard
from humor.evaluation.metrics import TITLES
from humor.explain import habits
from humor.tasks import MECHANISMS, TARGETS
from humor.ui import file_tab, views
from humor.ui.rendering import HERE
from humor.ui.roles import ROLES
from humor.ui.wording import SPANISH, translate
from tests.conftest import ROOT

# Whatever these modules raise can reach a visitor.
SPEAKING = [
    "text.py",
    "evaluation/labels.py",
    "ui/*_tab.py",
    "ui/*_views.py",
    "files/[delprstx]*.py",
    "files/workbook.py",
]


def nodes(patterns):
    for path in (path for pattern in patterns for path in (ROOT / "humor").glob(pattern)):
        yield from ast.walk(ast.parse(path.read_text("utf-8")))


def first_arguments(patterns, *functions):
    calls = [node for node in nodes(patterns) if isinstance(node, ast.Call) and node.args]
    return [call.args[0] for call in calls if ast.unparse(call.func) in functions]


def wording_in_code():
    said = first_arguments(SPEAKING, "HumorError", "_QuoteError")
    said += first_arguments(["**/*.py"], "Message", "localized.button", "tab")
    said += [
        node.value
        for node in nodes(["**/*.py"])
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "template"
    ]
    said += [
        node.args[1]
        for node in nodes(["**/*.py"])
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Notice", "translate")
    ]
    code = "".join(path.read_text("utf-8") for path in HERE.glob("*.py"))
    labels = {*re.findall(r'"(?:label|value|placeholder)": "(.+?)"', code)} - {"bertviz"}
    return labels | {node.value for node in said if isinstance(node, ast.Constant)}


def wording_in_templates():
    templates = "".join(path.read_text("utf-8") for path in (HERE / "templates").rglob("*.html"))
    return {match[1] for match in re.findall(r"""\b_\((["'])(.+?)\1[,)]""", templates)}


def test_everything_has_its_spanish(model):
    wanted = wording_in_code() | wording_in_templates()
    wanted |= {*MECHANISMS, *TARGETS, *TITLES.values(), *views.EXAMPLES, *sum(ROLES.values(), ())}
    wanted |= {*file_tab.SPLITS, *file_tab.HEADERS, "Exact CSV", "called jokes"}
    wanted |= {label for label in file_tab.SHARES if "%" not in label}
    wanted |= {*habits.LABELS.values(), habits.NO_HABIT}
    scores = model.manifest.scores
    report = scores.everyday["report"]
    for grid in (
        scoreboard.shortcuts(scores),
        scoreboard.everyday(report),
        scoreboard.everyday_kinds(report),
    ):
        wanted |= {*grid.header, *(row[0] for row in grid.rows)}
    wanted |= {scoreboard.by_member(scores).header[0]}
    assert len(wanted) > 200
    assert sorted(wanted - SPANISH.keys()) == []


def test_a_translation_has_the_same_values_in_the_same_form():
    def fields(template):
        return {field[1:] for field in Formatter().parse(template) if field[1]}

    assert [english for english, spanish in SPANISH.items() if fields(english) != fields(spanish)] == []


def test_no_error_that_a_visitor_sees_is_formatted_in_advance():
    said = first_arguments(SPEAKING, "HumorError", "_QuoteError")
    assert len(said) > 20
    assert [ast.unparse(node) for node in said if isinstance(node, ast.JoinedStr)] == []


def test_a_message_is_translated_with_its_numbers_and_its_inner_message():
    inner = Message("The text has {length:,} characters; the limit is {limit:,}.", length=30000, limit=25000)
    message = Message("Not scored. {reason}", reason=inner)
    assert (
        message
        == translate("en", message)
        == "Not scored. The text has 30,000 characters; the limit is 25,000."
    )
    assert translate("es", message) == "Sin puntuar. El texto tiene 30.000 caracteres; el límite es 25.000."
    assert translate("es", "“{word}”", word="3.5 {x}") == "«3.5 {x}»"
