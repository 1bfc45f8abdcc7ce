"""A table whose every row has an answer of its own, and the command that asks about it."""

import csv
import json
import re

from shell.testing import ScriptedProvider, Spies
from tests.support.cli import cli

TEAMS = ["billing", "technical", "unknown"]
QUESTIONS = {
    "urgent": {"type": "noul", "instructions": "Is `text` urgent?"},
    "team": {"type": "choice", "instructions": "Whose is it?", "criteria": dict.fromkeys(TEAMS)},
}


def text_of(number):
    return f"Ticket {number}."


def answers_of(number):
    return {"urgent": number % 1000 / 1000, "team": TEAMS[number % 3]}


def numbers_in(request):
    """The rows of a decoded request, by the prefix of their questions' ids."""
    state = request["state"]
    rows = {"": state} if "row_1" not in state else {f"{key}.": row for key, row in state.items()}
    return {key: int(re.search(r"Ticket (\d+)", json.dumps(row))[1]) for key, row in rows.items()}


def own_answers(request):
    return {
        prefix + name: answer
        for prefix, number in numbers_in(request).items()
        for name, answer in answers_of(number).items()
    }


class Faulty:
    """Answers each row with its own answers, unless `faults` has a provider for one of them."""

    def __init__(self, faults=None, during=None):
        self.faults = faults or {}
        self.sent = []
        self.good = ScriptedProvider(own_answers, during=during)

    def __call__(self, grant, key, body, *rest):
        numbers = list(numbers_in(json.loads(body)).values())
        self.sent.append(numbers)
        provider = next((self.faults[n] for n in numbers if n in self.faults), self.good)
        return provider(grant, key, body, *rest)

    @property
    def rows(self):
        return sorted(number for numbers in self.sent for number in numbers)


class Folder:
    def __init__(self, path, count=5):
        self.path, self.input, self.out = path, path / "rows.csv", path / "out.csv"
        self.questions, self.progress = path / "questions.json", path / "out.csv.jev-progress"
        self.questions.write_text(json.dumps(QUESTIONS))
        self.fill(map(text_of, range(count)))

    def fill(self, texts):
        with self.input.open("w", newline="", encoding="utf-8") as file:
            rows = ([number, text, "kept back"] for number, text in enumerate(texts))
            csv.writer(file).writerows([["id", "text", "private"], *rows])

    @property
    def words(self):
        files = ("--questions", self.questions, "--input", self.input, "--out", self.out)
        return ["batch", *map(str, files), "--columns", "text"]

    def run(self, *words, provider=None):
        effects = Spies(provider or Faulty()).effects
        return cli(*self.words, "--allow-export", *words, effects=effects)

    def rows(self):
        with self.out.open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def column(self, name):
        return [row[name] for row in self.rows()]

    def assert_each_has_its_own_answer(self, count):
        found = [
            (row["id"], {"urgent": float(row["urgent_probability"]), "team": row["team"]})
            for row in self.rows()
        ]
        assert found == [(str(number), answers_of(number)) for number in range(count)]
