"""How much masking misses, how much it alters needlessly, and how slow it can be made.

python -m tests.benchmarks.masking [FOLDER...]
"""

import argparse
import random
import string
import time
from pathlib import Path

from core.secrets import mask_text, redact

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "base62": ALNUM,
    "base64": ALNUM + "+/",
    "base64url": ALNUM + "-_",
    "base58": "".join(each for each in ALNUM if each not in "0OIl"),
    "base32": string.ascii_uppercase + "234567",
    "small letters and digits": string.ascii_lowercase + string.digits,
    "capitals and digits": string.ascii_uppercase + string.digits,
    "letters": string.ascii_letters,
    "small letters": string.ascii_lowercase,
    "capitals": string.ascii_uppercase,
    "with 8 symbols": ALNUM + "!@#$%^&*",
    "Django's": string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)",
    "all of printable ASCII": ALNUM + string.punctuation,
}
UNNAMED = (
    "Use %s when it asks, and tell me.",
    "It printed %s.",
    "| staging | %s | active |",
    "- %s\n- other",
    "<td>%s</td>",
    "Paste `%s` there",
    "deploy --to eu '%s' -v",
    "4,shop,%s,2026-03-04",
    '{"a": "%s", "b": 1}',
    "https://example.com/hook/%s?page=2",
)
SYMBOLS = "!#$%&()*+,-.:;<=>?[]^_{|}~"
NAMED = (
    ("postgres://app:%s@db/app", ALNUM + "/+", 32),
    ("    password = %s", ALNUM, 12),
    ('{"password": "%s"}', ALNUM + SYMBOLS, 24),
    ("password: %s", ALNUM + "!@#$%^&*", 20),
    ("password: %s", ALNUM + SYMBOLS, 20),
    ("DB_PASSWORD=%s", ALNUM + SYMBOLS, 16),
    ("SECRET_KEY=%s", ALPHABETS["Django's"], 50),
)
HOSTILE = (
    *("token=(", "password: ", "x7K!", "a1", "1", "1.2+a1b", "eyJ-", "pw|", "curl ", "key:\n"),
    '\\n+pw="a" ',
)
_SOURCE = {".py", ".js", ".ts", ".c", ".h", ".go", ".rs", ".pm"}
_FRAGMENT = 8
_REPLY_LINES = 60


def leaks(form, alphabet, length, count):
    """The random values of which eight characters in a row would be sent."""
    rng = random.Random(f"{form}{alphabet}{length}")
    for _ in range(count):
        secret = "".join(rng.choices(alphabet, k=length))
        sent = mask_text(form % secret).value
        if any(secret[at : at + _FRAGMENT] in sent for at in range(length - _FRAGMENT + 1)):
            yield secret


def share_kept(alphabet, length, count):
    leaked = sum(len(list(leaks(form, alphabet, length, count))) for form in UNNAMED)
    return 1 - leaked / (count * len(UNNAMED))


def altered(folder):
    """Each piece of source as long as a reply, with the lines that a request and a reply lose."""
    for path in sorted(Path(folder).rglob("*")):
        if path.suffix in _SOURCE and path.is_file():
            lines = path.read_text("utf-8", "replace").split("\n")
            for start in range(0, len(lines), _REPLY_LINES):
                piece = lines[start : start + _REPLY_LINES]
                sent = _lost(piece, mask_text)
                yield piece, sent, _lost(piece, redact) if sent else []


def _lost(lines, mask):
    kept = set(mask("\n".join(lines)).value.split("\n"))
    return [line for line in lines if line not in kept]


def _seconds_for_a_mib(unit):
    began = time.process_time()
    mask_text(unit * (2**20 // len(unit)))
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.masking", description=__doc__)
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="measure this source instead")
    parser.add_argument("--count", type=int, default=300, help="values for each form")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        sizes = [tuple(map(len, each)) for each in altered(folder)]
        lines, sent, shown = map(sum, zip(*sizes, strict=True))
        print(
            f"{folder}: {lines:,} lines, {sent / lines:.3%} masked in a request, {shown} in a reply"
        )
    if arguments.folders:
        return
    for name, alphabet in ALPHABETS.items():
        shares = (f"{n}: {share_kept(alphabet, n, arguments.count):.2%}" for n in (16, 24, 32, 64))
        print(f"Unnamed, {name}, kept by length:", *shares)
    for form, alphabet, length in NAMED:
        count = 10 * arguments.count
        shown = len(list(leaks(form, alphabet, length, count)))
        print(f"{form}, {length} of {len(alphabet)} characters: {shown} of {count} partly sent")
    for unit in HOSTILE:
        print(f"{unit!r} repeated: {_seconds_for_a_mib(unit):.1f} s a MiB")


if __name__ == "__main__":
    main()
