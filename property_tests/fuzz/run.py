"""Fuzzes each target with atheris, then reports how much of its code the corpus reaches.

    uv run --no-project --with atheris==3.0.0 --with coverage python -m property_tests.fuzz.run

The corpus grows in .cache/fuzz/. An input that fails is saved in failed/, for the tests to replay.
"""

import argparse
import multiprocessing
import random
import re
import sys
from pathlib import Path

from property_tests.fuzz.inputs import FAILED, TARGETS, once_failed, target_named
from property_tests.fuzz.reshaping import reshaped

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / ".cache" / "fuzz"
# The modules that guide each target and are reported on. Tracing more would only slow it down.
_SUBJECTS = {
    "reply": r"core.(protocol.(response|rejections)|parsing.jsondata)|shell.transport.reply",
    "bridge": r"shell.cli.commands.asking|core.capabilities.*"
    r"|core.(parsing.*|plan|gate.policy|protocol.(questions|request)|settings)",
    "masking": r"core.secrets.(?!sources).*",
    "commands": r"core.commands.*",
    "hosts": r"core.hosts.(?!.*(?:install|locations|daemon|trust|slash)|judge_tool|tool_names).*",
}


def _modules(name):
    """The subjects' files, and the names of all our other modules."""
    paths = [path for package in ("core", "shell") for path in (ROOT / package).rglob("*.py")]
    names = {
        path: ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in paths
    }
    subjects = [path for path in paths if re.fullmatch(_SUBJECTS[name], names[path])]
    return subjects, [names[path] for path in paths if path not in subjects]


def _fuzz(name, limits):
    import atheris

    # Open throughout, because the product imports on first use.
    with atheris.instrument_imports(include=["core", "shell", "http"], exclude=_modules(name)[1]):
        target, chance = target_named(name), random.Random()
        folder = CORPUS / name
        folder.mkdir(parents=True, exist_ok=True)
        # Short inputs run faster, and the size limits have tests of their own.
        longest = 64 + max(map(len, target.seeds()))
        for number, data in enumerate([*target.seeds(), *once_failed(name)]):
            (folder / f"seed-{number}").write_bytes(data)

        def mutate(data, most, _seed):
            if not data or chance.random() < 0.25:
                return atheris.Mutate(data, most)
            pick = chance.randbytes(1) if chance.random() < 0.05 else data[:1]
            return (pick + reshaped(data[1:], target.WORDS, chance))[:most]

        FAILED.mkdir(exist_ok=True)
        options = [
            f"-artifact_prefix={FAILED / name}-",
            f"-max_len={longest}",
            f"-runs={limits.runs}",
        ]
        options += [f"-max_total_time={limits.seconds}", "-timeout=5"]
        options += ["-verbosity=0", "-print_final_stats=1"]
        atheris.Setup([name, str(folder), *options], target.check, custom_mutator=mutate)
        atheris.Fuzz()


def _report(name, _limits):
    from coverage import Coverage

    measured = Coverage(data_file=None, branch=True)
    with measured.collect():
        target = target_named(name)
        for path in (CORPUS / name).iterdir():
            target.check(path.read_bytes())
    measured.report(list(map(str, _modules(name)[0])), show_missing=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--target", action="append", choices=TARGETS, help="by default, all")
    parser.add_argument("--runs", type=int, default=1_000_000, help="executions of each target")
    parser.add_argument("--seconds", type=int, default=0, help="the most to spend on each target")
    arguments = parser.parse_args()
    for name in arguments.target or TARGETS:
        print(f"== {name}", flush=True)
        # Each has a process of its own: both tools must see the product being imported.
        for step in (_fuzz, _report):
            process = multiprocessing.get_context("spawn").Process(
                target=step, args=(name, arguments)
            )
            process.start()
            process.join()
            if process.exitcode:
                return f"{name} failed"
    return 0


if __name__ == "__main__":
    sys.exit(main())
