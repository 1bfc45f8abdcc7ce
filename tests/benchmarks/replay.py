"""Times `replay` on 1 GB of generated transcripts, and on one line of 1 GB.

    python -m tests.benchmarks.replay

The rows are the hosts' captured ones, and the commands are a real agent's. Half of the commands are
made distinct, and an output is 3 KB on average.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from tests.support.cli import EXECUTABLE, ROOT
from tests.support.transcripts import CLAUDE_SAMPLES, CODEX_SAMPLES, codex_opening

COMMANDS = ROOT.parent / "shared" / "data" / "commands" / "everyday.jsonl"
FILES, FILE_BYTES = 200, 5_000_000
TEXT = Path(json.decoder.__file__).read_text("utf-8") * 4


def rows_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def claude_rows(sample, number, command, output, draw):
    call, result = sample[1:3]
    edit = {"file_path": f"f{number % 300}.py", "old_string": TEXT[:300], "new_string": TEXT[:600]}
    tools = [("Bash", {"command": command}), ("Read", {"file_path": "a.py"}), ("Edit", edit)]
    ((name, arguments),) = draw.choices(tools, (45, 30, 25))
    call["message"]["content"][0].update(id=f"toolu_{number}", name=name, input=arguments)
    result["message"]["content"][0]["content"] = result["toolUseResult"]["stdout"] = output
    return call, result


def codex_rows(sample, number, command, output, _draw):
    call, item, result = sample[2:5]
    call["payload"].update(call_id=f"call_{number}", arguments=json.dumps({"cmd": command}))
    ran = {"command": ["bash", "-lc", command], "aggregated_output": output}
    item["payload"]["item"].update(id=f"call_{number}", **ran)
    result["payload"]["output"] = output
    return call, item, result


def write_sessions(folder):
    draw, numbers = random.Random(1), count()
    commands = [row["command"] for row in rows_in(COMMANDS)]
    hosts = [(claude_rows, CLAUDE_SAMPLES, []), (codex_rows, CODEX_SAMPLES, [codex_opening()])]
    for index in range(FILES):
        make, samples, rows = hosts[index % 2]
        sample = rows_in(samples / "transcript-tools.jsonl")
        with (folder / f"{index}.jsonl").open("wb") as file:
            while file.tell() < FILE_BYTES:
                file.writelines(json.dumps(row).encode() + b"\n" for row in rows)
                number = next(numbers)
                command = draw.choice(commands) + draw.choice(["", f" # {number}"])
                rows = make(sample, number, command, TEXT[: int(draw.expovariate(1 / 3000))], draw)


def write_one_line(folder):
    with (folder / "one.jsonl").open("wb") as file:
        file.writelines(b"x" * FILE_BYTES for _ in range(FILES))
        file.write(b"\n" + (CLAUDE_SAMPLES / "transcript-tools.jsonl").read_bytes())


def measure(write):
    with tempfile.TemporaryDirectory() as home:
        write(Path(home))
        command = [EXECUTABLE, "replay", home, "--json"]
        with subprocess.Popen(command, env={"HOME": home}, stdout=subprocess.PIPE) as replay:
            data = json.loads(replay.stdout.read())["data"]
            _, _, used = os.wait4(replay.pid, 0)
    calls, seconds = data["calls"] + data["unguarded_calls"], used.ru_utime + used.ru_stime
    print(f"{write.__name__}: {calls:,} calls, {seconds:.1f} s of CPU, {used.ru_maxrss:,} KiB")


if __name__ == "__main__":
    if not COMMANDS.exists():
        sys.exit(f"This needs {COMMANDS}.")
    measure(write_sessions)
    measure(write_one_line)
