"""A user's own questions, from Python and from a shell, as the text and the questions grow."""

from functools import cache, partial

from core import limits
from core.protocol.questions import MOST_OPTIONS
from tests.benchmarks import inputs
from tests.benchmarks.bench import Library, enabling, used
from tests.benchmarks.figures import SEVERAL
from tests.benchmarks.growth import growth, single
from tests.benchmarks.installs import OURS
from tests.benchmarks.sweep import called

_TEXTS = (200, 4000, 20_000)
_COUNTS, _OPTIONS = (2, 8, limits.QUESTIONS), (3, 32, MOST_OPTIONS)
_DECLARING = """
import sys, typing, shell
choice = shell.Choice[typing.Literal["billing", "technical", "other"]]
fields = {f"q{n}": shell.question("Who handles this?") for n in range(int(sys.argv[1]))}
type("Routing", (shell.Questions,), fields | {"__annotations__": dict.fromkeys(fields, choice)})
"""


def questions(bench):
    home, python = bench.home(others=["judge"]), bench.program(OURS, "python")

    @cache
    def library(maker, count=1, options=3):
        config = {"settings": enabling("judge"), "count": count, "options": options}
        return Library(bench, OURS, maker, config)

    def call(maker, size=200, kind="prose", **shape):
        return called(library(maker, **shape), lambda n: [inputs.text(kind, n)], size)

    def command(size=200, kind="prose", count=1, options=3):
        path = home.save("questions.json", inputs.choices(count, options))
        argv = [bench.ours, "ask", "--questions", path, "--allow-export", "--json"]
        return bench.process(home, argv, inputs.text(kind, size), accept=used, requests=1)

    def many(count):
        states = [inputs.text("prose", 200, n) for n in range(count)]
        return called(library("ask_many"), lambda _: [states], count, requests=SEVERAL)

    def declare(count):
        return bench.process(home, [python, "-c", _DECLARING, count])

    for work, ask in (("`shell.ask`", partial(call, "ask")), ("`ask`", command)):
        for kind in ("prose", "code", "CJK"):
            yield growth(bench, f"{work}, {kind}", _TEXTS, partial(ask, kind=kind))
        by_count, by_options = (lambda n, f=ask: f(count=n)), (lambda n, f=ask: f(options=n))
        yield growth(bench, f"{work}, many questions", _COUNTS, by_count, unit="questions")
        yield growth(bench, f"{work}, many options", _OPTIONS, by_options, unit="options")
    yield growth(bench, "`shell.ask_async`, prose", _TEXTS, partial(call, "ask_async"))
    yield growth(bench, "`shell.ask_many`", (10, 100, 1000), many, unit="items")
    yield growth(bench, "`import shell`, and a class", _COUNTS, declare, unit="questions")
    for program in ("pass", "import shell"):
        run = partial(bench.process, home, [python, "-c", program])
        yield single(bench, f'`python -c "{program}"`', run)
