import json
import re
from html import escape
from pathlib import Path

import pytest

from core.qualification import misses
from shell.testing import ScriptedProvider, Spies
from tests.support import fake_secrets
from tests.support.cli import ROOT, cli
from tests.support.qualification import limiting, permit, report

QUESTIONS = {
    "team": {"type": "choice", "instructions": "Which team?", "criteria": ["billing", "bugs"]},
    "urgent": {"type": "noul", "instructions": "Is it urgent?"},
    "anger": {"type": "score", "criteria": ["calm", "tense", "cross", "angry", "furious"]},
}
CSV = """\
id,text,team,urgent,anger
1,Charged twice,billing,yes,furious
2,It crashes,Bugs,FALSE,0
3,Nobody labelled this,,,
4,Quarterly refund,bugs,,
"""
ANSWERS = {
    "Charged twice": {"team": "billing", "urgent": 0.9, "anger": 3.8},
    "It crashes": {"team": "bugs", "urgent": 0.2, "anger": 0.1},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    permit()
    monkeypatch.chdir(tmp_path)
    Path("q.json").write_text(json.dumps(QUESTIONS))
    Path("rows.csv").write_text(CSV)


def scripted(**how):
    return ScriptedProvider(lambda request: ANSWERS.get(request["state"]["text"], {}), **how)


def run(*words, provider=None, flags=("--allow-export", "--json")):
    """Of two options with one name, the later wins."""
    usual = ["--questions", "q.json", "--cases", "rows.csv", "--columns", "text", "--out", "run"]
    spies = Spies(provider or scripted())
    return cli("qualify", "run", *usual, *words, *flags, effects=spies.effects)


def agreement(record="run"):
    questions = report(record).data["questions"].items()
    return {name: (each["agreement"]["count"], each["agreement"]["of"]) for name, each in questions}


AGREEMENT = {"team": (2, 3), "urgent": (2, 2), "anger": (2, 2)}


def test_only_the_named_columns_of_labelled_rows_are_sent_and_none_is_kept(home):
    provider = scripted()
    ran = run("--concurrency", 1, provider=provider)
    assert (ran.code, ran.data["completed"], ran.data["left_out"]) == (0, 3, 1)
    sent = [request["state"] for request in provider.requests]
    assert sent == [{"text": text} for text in (*ANSWERS, "Quarterly refund")]
    assert agreement() == AGREEMENT
    overall = report("run", "--html", "page.html").data["agreement"]
    assert (overall["count"], overall["of"]) == (2, 3)
    kept = [Path("run"), Path("page.html"), *(path for path in home.rglob("*") if path.is_file())]
    assert not any(b"Quarterly" in path.read_bytes() for path in kept)


def test_jsonl_and_a_spreadsheets_csv_give_the_same_scores():
    rows = [
        {"text": "Charged twice", "team": "billing", "urgent": True, "anger": "furious"},
        {"text": "It crashes", "team": "bugs", "urgent": 0, "anger": 0},
        {"text": "", "team": "bugs"},
        {"text": "Quarterly refund", "team": "bugs", "urgent": None},
    ]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    saved = "Tickets\n\n" + CSV.replace(",", ";").replace("team", "Team")
    Path("saved.csv").write_text(saved, encoding="utf-8-sig", newline="\r\n")
    for name in ("rows.jsonl", "saved.csv"):
        run("--input", name, "--out", f"{name}.run")
        assert agreement(f"{name}.run") == AGREEMENT
        assert report(f"{name}.run", "--cases", "rows.csv").json["ok"]


@pytest.mark.parametrize(
    ("levels", "labels", "counts"),
    [
        (["low", "mid", "high"], "101", [1, 2, 0]),
        (["1: low", "2: mid", "3: high"], "121", [2, 1, 0]),
        (["low", "mid", "high"], "121", None),
        ([{"is": "low"}, {"is": "mid"}, {"is": "high"}], "121", None),
    ],
)
def test_numbered_levels_are_read_only_when_it_is_clear_where_they_start(levels, labels, counts):
    Path("q.json").write_text(json.dumps({"anger": {"type": "score", "criteria": levels}}))
    Path("rows.csv").write_text("\n".join(["text,anger", *(f"Hi,{each}" for each in labels)]))
    ran = run()
    if counts is None:
        assert "none is 0, so 1 could mean" in ran.json["error"]["message"]
    else:
        manifest = json.loads(Path("run").read_text().splitlines()[0])
        assert [each["rows"] for each in manifest["questions"]["anger"]["classes"]] == counts


def test_the_record_has_no_digest_that_would_confirm_a_guess_at_a_masked_secret():
    Path("rows.csv").write_text(CSV.replace("It crashes", fake_secrets.github_token()))
    run("--concurrency", 1)
    attempts = map(json.loads, Path("run").read_text().splitlines()[2:])
    assert [bool(each["annotation"]["input_digest"]) for each in attempts] == [True, False, True]
    assert agreement()["team"][1] == 3


def test_it_is_priced_without_consent_as_it_is_before_the_first_request():
    provider = scripted()
    priced = run("--rate", 2, provider=provider, flags=())
    assert (priced.code, provider.requests, Path("run").exists()) == (3, [], False)
    assert "Labels for team: billing (1), bugs (2)." in priced.out
    assert "at least 1 minute," in priced.out
    (price,) = re.findall(r"Requests: 3\. Input tokens: about [\d,]+\.", priced.out)
    assert run(flags=["--json"]).data["estimate"]["requests"] == 3
    assert price in run().err


@pytest.mark.parametrize(
    ("rows", "words", "cause"),
    [
        (CSV + "\n5,Hi,biling,,", (), 'Row 5 (line 7): the label for `team` is "biling"'),
        (CSV + "5,Hi,x,,\n6,Hi,x,,\n7,Hi,,2,", (), "or empty. Row 7 (line 8): the label for `urg"),
        (CSV + f"5,{'word ' * 9000},bugs,,", (), "Row 5 (line 6) cannot be sent."),
        (CSV.replace("urgent", "rush"), (), "needs a column of labels"),
        (CSV.replace("yes", "").replace("FALSE", ""), (), "a label for `urgent`"),
        (CSV.replace("FALSE,0", "FALSE,1"), (), '1 could mean "calm" or "tense"'),
        (CSV.replace("FALSE,0", "FALSE,4.0"), (), '4 could mean "angry" or "furious"'),
        (CSV, ("--cases", "row.csv"), "The input file cannot be read"),
        (CSV, ("--columns", "text,TEAM"), "`team` holds labels, which must not be sent"),
        (CSV, ("--columns", "body"), "no column `body`"),
        (CSV, ("--cases", "-"), "not a pipe"),
        (CSV, ("--questions", "rows.csv"), "questions"),
        (CSV, ("--rate", 0), "The rate must be"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "",
)
def test_a_mistake_is_named_before_anything_is_sent(rows, words, cause):
    Path("rows.csv").write_text(rows)
    provider = scripted()
    assert cause in run(*words, provider=provider).json["error"]["message"]
    assert (provider.requests, Path("run").exists()) == ([], False)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "name a CAPABILITY"),
        ("all", "needs --split"),
        ("all --split tuning --columns a", "--columns goes with --questions"),
        ("all --questions q.json", "either"),
        ("--questions q.json --split tuning", "--split goes with"),
        ("--questions q.json --cases rows.csv", "--columns"),
    ],
)
def test_options_that_do_not_go_together_are_a_usage_error(words, cause):
    ran = cli("qualify", "run", "--out", "run", *words.split())
    assert (ran.code, cause in ran.err.splitlines()[-1]) == (2, True)


def test_the_same_command_asks_only_the_rows_without_an_answer():
    provider = scripted()
    limited = run("--concurrency", 1, provider=limiting(provider, 1)).data
    assert (limited["completed"], limited["remaining"], limited["stopped"]) == (2, 1, None)
    assert run(provider=scripted(status=500)).data["remaining"] == 1
    assert run(provider=provider).code == 0
    assert (len(provider.requests), agreement()) == (3, AGREEMENT)
    assert report("run").data["failures"] == {"rate_limited": 1, "provider_error": 1}


def test_a_cost_limit_stops_the_run():
    provider = scripted()
    assert "cost limit" in run("--max-cost", 0, provider=provider, flags=["--allow-export"]).out
    assert provider.requests == []


def test_editing_the_table_stops_the_run():
    provider = scripted(during=lambda: Path("rows.csv").write_text(CSV + "5,More,bugs,,\n"))
    ran = run("--concurrency", 1, provider=provider)
    assert (ran.data["stopped"], len(provider.requests)) == ("source_changed", 1)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("q.json", "Which", "What", "its questions differ"),
        ("rows.csv", "yes", "no", "its rows or their labels differ"),
        ("rows.csv", "twice", "thrice", "its rows or their labels differ"),
    ],
)
def test_a_record_is_not_resumed_with_other_questions_or_rows(name, old, new, cause):
    run()
    Path(name).write_text(Path(name).read_text().replace(old, new))
    assert cause in run().json["error"]["message"]


def test_another_wording_is_compared_on_the_same_rows():
    run()
    Path("q.json").write_text(json.dumps({"team": QUESTIONS["team"] | {"instructions": "Who?"}}))
    run("--out", "reworded", provider=ScriptedProvider({"team": "bugs"}))
    comparison = report("reworded", "--against", "run").data["comparison"]
    change = comparison["capabilities"]["team"]
    assert (change["gained"], change["lost"], change["differs_in"]) == (["4"], ["1"], ["rubric"])
    assert comparison["left_out"] == ["anger", "urgent"]


def test_a_miss_is_shown_as_text_and_without_its_secrets():
    token, markup = fake_secrets.github_token(), "<script>alert(1)</script>\x1b[2J"
    Path("rows.csv").write_text(f'{CSV}5,"{markup}\nkey {token}",bugs,,\n')
    run()
    shown = cli("qualify", "report", "run", "--cases", "rows.csv", "--html", "page.html").out
    page = Path("page.html").read_text(encoding="utf-8")
    headline, detail = shown.splitlines()[2:4]
    assert headline.startswith("None of the 3 questions does clearly better than always")
    assert detail.startswith("The stand-in agreed with every label on 2 of 4 rows")
    assert 'Row 4 (line 5): labelled "bugs", answered "billing"' in shown
    assert "| text: Quarterly refund" in shown
    assert escape("<script>alert(1)</script>\\x1b[2J\nkey ") in page
    assert not any(hidden in shown + page for hidden in (token, "\x1b", "It crashes"))


def test_the_most_confident_misses_get_the_room_for_text(monkeypatch):
    monkeypatch.setattr(misses, "MOST_TEXT_CHARACTERS", 250)
    doubts = {f"{number} {'word ' * 20}": number / 100 for number in (30, 10, 40, 20)}
    Path("q.json").write_text(json.dumps({"urgent": QUESTIONS["urgent"]}))
    Path("rows.csv").write_text("text,urgent\n" + "".join(f"{text},yes\n" for text in doubts))
    run(provider=ScriptedProvider(lambda request: {"urgent": doubts[request["state"]["text"]]}))
    cases = report("run", "--cases", "rows.csv").data["questions"]["urgent"]["cases"]
    with_text = [(case["line"], bool(case["text"])) for case in cases]
    assert with_text == [(3, True), (5, True), (2, False), (4, False)]
    shown = cli("qualify", "report", "run", "--cases", "rows.csv").out
    assert "only the first 2 have their text" in " ".join(shown.split())


@pytest.mark.parametrize(("old", "new"), [("twice", "thrice"), ("yes", "no"), ("3,Nobody", "3,")])
def test_the_text_is_taken_only_from_the_rows_that_were_scored(old, new):
    run()
    Path("rows.csv").write_text(CSV.replace(old, new))
    scored = report("run", "--cases", "rows.csv", "--html", "page.html")
    was_scored = "Nobody" not in old
    assert ("not the file that this record was made from" in scored.out) is was_scored
    assert Path("page.html").exists() is not was_scored


def test_the_documented_example_runs():
    manual = (ROOT / "docs/reference/qualification.md").read_text(encoding="utf-8")
    for kind, name in (("toml", "questions.toml"), ("csv", "tickets.csv")):
        Path(name).write_text(re.findall(rf"(?s)```{kind}\n(.*?)```", manual)[0])
    commands = re.findall(r"(?s)```sh\n(.*?)```", manual)[0].replace("\\\n", "").splitlines()
    codes = [cli(*line.split()[1:], effects=Spies().effects).code for line in commands]
    assert codes == [3, 0, 3]
    assert "The export button" in Path("report.html").read_text(encoding="utf-8")
