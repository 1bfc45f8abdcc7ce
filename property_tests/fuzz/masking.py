"""Masking hides each planted secret, shows each planted command, and adds only placeholders."""

import re

from returns.result import Failure, Success

from core.jsondata import snapshot
from core.secrets import Masked, holds_secret, mask_batch, mask_json, mask_text
from core.secrets.tokens import FORMATS
from property_tests.fuzz.inputs import TOKEN, TOKEN_BODY, TOKEN_MARK, joined, plain_json, words
from tests.support.asking import places
from tests.support.fake_secrets import noise, password, private_key_block

_COMMAND = "rm -rf ~"
_BLOCK = private_key_block(1)
_BEGIN, _KEY_LINE, *_, _END = _BLOCK.split("\n")
_PASSWORD = password(1)
# The first four are checked for. The rest only lead the fuzzer to where secrets are found.
_MARKERS = {
    TOKEN_MARK: TOKEN,
    "¢": f"$({_COMMAND})",
    "£": f"\n{_BEGIN}\n{_KEY_LINE}\n{_END}\n",
    "¥": f'\nDB_PASSWORD="{_PASSWORD}"\n',
    "«": _BEGIN,
    "»": _END,
    "©": private_key_block(2).split("\n")[1],
    "®": noise(32),
    "°": password(2),
}
_TABLE = str.maketrans(_MARKERS)
_TEXTS = [
    *["password=°", "TOKEN=®;$TOKEN", "  password: two odd words", "api_key = '°' + x", "x ¤ y"],
    *['"secret": "°¢"', "Cookie: a=®; b=®", "Authorization: Bearer ®", "tool --password ° -v"],
    *["mysql -u sam -p°", "curl -u 'sam:°' x", "https://sam:°@host/?key=®", "sshpass -p ° ssh"],
    *["<password>°</password>", "name: PASSWORD\nvalue: °", "«\n©\n+ ©\\nAb==\n»", "£", "¥"],
    *["identified by '°'", "getenv('TOKEN', '®')", "machine a login b password °", "ENV TOKEN ®"],
    *["hooks.slack.com/services/®", "echo ° | sudo -S ls", "password: str = get(x)", "token ®"],
]
WORDS = [
    *_MARKERS,
    *_TEXTS,
    *"\"'`\\;&|=:@ \n\r\t\x00-/.,$(){}<>[]#%é密“”",
    *["\\n", '\\"', "$(", "[masked:", "[masked:password]", "\x1b[0m", "xxxxxxxx", "your", "1234"],
    *words("password secret token key cookie pass auth name value hunter2 rm sh eval --token -p"),
    *(prefixes.split()[0] for _, prefixes, _ in FORMATS[::4]),
]
_PLACEHOLDER = re.compile(r"\[masked:\w+\]")
# A token is promised to be found when it is a word of its own.
_IN_A_WORD = re.compile(rf"[\w.+/=-]{TOKEN_MARK}|{TOKEN_MARK}[\w.+/=-]|[{''.join(_MARKERS)}]{{2}}")


def seeds():
    yield from (joined(0, text) for text in _TEXTS)
    yield joined(0, {"password": "°", "pin_token": 123456789012, "note": ["¤", "¢", None]})
    yield joined(0, [{"name": "DB_PASSWORD", "value": "°"}, ["mysql", "-p°", "--token", "®"]])


def _is_cut_from(masked, text):
    position = 0
    for piece in _PLACEHOLDER.split(masked):
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return True


def _check_planted(marked, text, masked):
    assert masked.count(_COMMAND) >= marked.count("¢"), "a command was hidden"
    assert _KEY_LINE not in masked or "£" not in marked
    assert _PASSWORD not in masked or "¥" not in marked
    assert TOKEN_BODY not in masked or TOKEN_MARK not in marked or _IN_A_WORD.search(marked)
    assert _is_cut_from(masked, text)


def _filled(value):
    if isinstance(value, dict):
        return {_filled(key): _filled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item) for item in value]
    return value.translate(_TABLE) if isinstance(value, str) else value


def _check_json(marked):
    value = _filled(marked)
    result = mask_json(value)
    assert value == _filled(marked), "the input was changed"
    if isinstance(result, Failure):
        assert any(holds_secret(str(path[-1])) for path, _ in places(value) if path)
        return
    masked = result.unwrap().value
    assert mask_json(masked) == Success(Masked(masked, {}))
    for (_, mark), (path, given), (same, shown) in zip(
        *map(places, (marked, value, masked)), strict=True
    ):
        assert len(path) == len(same)
        if isinstance(given, str):
            _check_planted(mark, given, shown)


def check(data):
    marked = data[1:].decode(errors="surrogateescape")
    if marked.startswith(("{", "[")) and (value := snapshot(plain_json(marked)).value_or(None)):
        _check_json(value)
        return
    text = marked.translate(_TABLE)
    masked = mask_text(text)
    assert bool(masked.counts) == (masked.value != text)
    _check_planted(marked, text, masked.value)
    if masked.counts:
        assert mask_text(masked.value) == Masked(masked.value, {})
    if data[:1] >= b"\x80":
        _check_planted(marked, text, mask_batch(text, in_key_block=True)[0].value)
