"""Which names say that their value is a secret, and how sure each is."""

from collections.abc import Iterable
from typing import Final, Literal, TypeAlias

from msgspec import Struct

from core.secrets.spans import GENERATED, compiled, words

# What a value must look like to be masked: anything, letters mixed with digits, or generated.
Needs = Literal["literal", "mixed", "generated"]


class Meaning(Struct, frozen=True):
    kind: str
    needs: Needs


# Where a name starts and ends in a text.
Name: TypeAlias = tuple[int, int, Meaning]

PASSWORD: Final = Meaning("password", "literal")
SECRET: Final = Meaning("secret", "literal")
_KEY: Final = Meaning("secret", "generated")

# How a name ends, in lower case, with `_` where a space may stand. The first row that fits decides.
_ENDINGS: Final[tuple[tuple[str, Meaning | None], ...]] = (
    (
        "pagetoken nexttoken continuationtoken synctoken canceltoken cancellationtoken"
        " publickey pubkey publishablekey sitekey hostkey cachekey idempotencykey primarykey"
        " partitionkey sortkey foreignkey objectkey gpgkey s3key oldpwd bypass compass askpass"
        " haspassword ispassword showpassword forgotpassword nopasswd existingsecret pullsecret",
        None,
    ),
    (
        "password passwd passphrase passcode sshpass requirepass storepass keypass passwort"
        " kennwort contraseña contrasena contrasenya senha palavra_passe mot_de_passe wachtwoord"
        " hasło haslo heslo jelszó lösenord passord adgangskode salasana şifre sifre parola"
        " kata_sandi mật_khẩu пароль пароля κωδικός סיסמה كلمة_المرور كلمة_السر رمز_عبور"
        " पासवर्ड รหัสผ่าน 密码 密碼 口令 パスワード 暗証番号 비밀번호 암호",
        PASSWORD,
    ),
    ("api_key apiキー api_キー api_키", Meaning("api_key", "literal")),
    ("secret secret_key secret_access_key secretkeybase", SECRET),
    ("accesstoken authtoken apitoken refreshtoken bottoken", Meaning("token", "literal")),
    ("token jeton токен 令牌 トークン 토큰", Meaning("token", "mixed")),
    ("authorization", Meaning("authorization", "mixed")),
    ("cookie", Meaning("cookie", "mixed")),
    (
        "private_key access_key accountkey encryption_key signing_key master_key license_key"
        " authkey appkey subscriptionkey sharedkey clientkeydata credential clave chave clé"
        " schlüssel secreto segredo geheimnis ключ секрет 密钥 秘钥 密鑰 金鑰 秘密鍵 シークレット",
        Meaning("secret", "mixed"),
    ),
    ("jsessionid phpsessid amzsignature googsignature", Meaning("token", "generated")),
)
_ENDING_ROWS: Final = [(tuple(row.replace("_", "").split()), meaning) for row, meaning in _ENDINGS]
# Too short to tell inside a longer word, so they count only as a name's whole last word.
_LAST_WORDS: Final = {
    **dict.fromkeys(("pwd", "psk"), PASSWORD),
    **dict.fromkeys(("pass", "pw", "mdp"), Meaning("password", "mixed")),
    **dict.fromkeys(("creds", "key", "login"), _KEY),
    "auth": Meaning("authorization", "generated"),
}
# The same, but so common inside other words that they are searched for with what marks them.
_MARKED: Final = {"_pat": _KEY, "sig=": _KEY, "signature=": _KEY, "session=": _KEY}
# Words that may follow without changing what is named, as in `DB_PASSWORD_PROD`.
_QUALIFIERS: Final = words(
    "prod production dev staging test live local old new value plain raw b base hex v"
    " confirm confirmation primary secondary admin root"
)
# After a secret's word, these name a fact about the secret, as in `API_KEY_ID`.
_FACTS: Final = words("""
    id ids uuid guid name names file path dir url uri endpoint host arn ref version type kind hash
    sha md digest checksum fingerprint thumbprint etag commit rev revision tag label prefix pattern
    regex chars alphabet format algorithm alg method mode header field param user username address
    at time date expiry expires pub public uid description
""")
# What leads from a name to whose it is, as in "the password for the database".
LINKS: Final = "for|of|to|f\xfcr|de|del|do|da|du|para|pour|voor|per|для|от"
_MOST_LATER_WORDS: Final = 3
_LONGEST: Final = 80
# By hash, since what is tried as a name may be a secret, whose text must not outlive its call.
_REMEMBERED: Final[dict[int, Meaning | None]] = {}
_MOST_REMEMBERED: Final = 1024
# A letter of one case, or any of U+0080 to U+FFFF. As that range, it would take 3 ms to compile.
_SMALL: Final = r"[^\0-`{-\x7f\U00010000-\U0010ffff]"
_CAPITAL: Final = r"[^\0-@\[-\x7f\U00010000-\U0010ffff]"
_WORD: Final = rf"[A-Z]?{_SMALL}+|{_CAPITAL}+(?![a-z])"
_NAME_CHARACTERS: Final = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

# Every secret's name holds one of these.
KEYWORDS: Final = frozenset(
    spelling
    for word in (*(w for row, meaning in _ENDINGS if meaning for w in row.split()), *_LAST_WORDS)
    for space in ("", " ", "_", "-")
    for spelling in [word.replace("_", space)]
    if " " in spelling or not any(short in spelling for short in _LAST_WORDS.keys() - {word})
).union(_MARKED)
# From a keyword to the end of its name, in lowered UTF-8. It rules out most of them at once.
REST: Final = (
    # Python's `pass`, and `key` alone with nothing like a token after it.
    rb"(?!(?<=\spass)\r?\n|(?<=[^\w.?&-]key)(?<!api key)(?<!ss key)(?<!et key)"
    rb"(?![\w.-]|[^\n]{1,24}?[\w+/-]{16}))"
    rb"(?:(?<==)|[\w.-]{0,32}+(?![\w.-])(?<!\.)(?![);]|\(\)| [+!=]=))"
)
# A sentence that goes on from a name with no digit, quote, colon or long word holds no value.
SENTENCE: Final = (
    rb""" [a-z]++=|"? [a-z]++ """
    rb"""(?!(?:[^\s=]++ ){0,5}?(?:["'`]|(?=\S{6})\S*?\d|\S++:|\w{16}))"""
)


def find(text: str, places: Iterable[tuple[int, int]]) -> list[Name]:
    """The secrets' names at `places`, each of which runs from a keyword to the end of its name."""
    found: dict[int, Name] = {}
    for keyword, end in sorted(places):
        head = text[max(keyword - _LONGEST, 0) : keyword]
        before = head.rstrip(_NAME_CHARACTERS)
        start = keyword - len(head) + len(before)
        if escape := before and compiled(r"\\[nrt]|[\[;]\d++m").match(text, start - 1):
            start = escape.end()
        while text[start] == "-":
            start += 1
        if meaning := _meaning_at(text, start, end):
            found.setdefault(end, (start, end - (text[end - 1] == "="), meaning))
    return sorted(found.values(), key=lambda name: name[1])


def _meaning_at(text: str, start: int, end: int) -> Meaning | None:
    name = text[start:end]
    if text.endswith(("?", "&", "&amp;"), 0, start) and (name == "key" or name in _MARKED):
        return _KEY
    if text.endswith("--", 0, start) and name.startswith(
        ("no-", "ask-", "use-", "with-", "prompt-")
    ):
        return Meaning("token", "generated")
    if name == "PASS" and text.startswith(":", end):
        # A test runner's verdict, which the test's name follows.
        return Meaning("password", "generated")
    return None if name[-1:] == "=" else meaning_of(name)


def meaning_of(name: str) -> Meaning | None:
    name = name[-_LONGEST:]
    try:
        return _REMEMBERED[hash(name)]
    except KeyError:
        if len(_REMEMBERED) >= _MOST_REMEMBERED:
            _REMEMBERED.clear()
        meaning = _REMEMBERED[hash(name)] = _meaning_of(name)
        return meaning


def _meaning_of(name: str) -> Meaning | None:
    parts = _parts(name)
    while parts and parts[-1] in _QUALIFIERS:
        parts.pop()
    # A sentence that ends in "password" names nothing.
    if not parts or name.count(" ") > 3:
        return None
    if parts[-1] == "auth" and len(parts) > 1 and name.isupper():
        return Meaning("authorization", "mixed")
    if parts == ["key"]:
        return Meaning(GENERATED, "generated")
    if len(parts) > 1 and parts[-1] == "pass" and name.isupper():
        return PASSWORD
    return _by_ending(parts) or _by_earlier_word(_parts(name.rpartition(".")[2]))


def is_fact(name: str) -> bool:
    """Whether a field under a secret's name only says something about the secret."""
    return not _FACTS.isdisjoint(_parts(name)[-1:])


def _parts(name: str) -> list[str]:
    return [part.lower() for part in compiled(_WORD).findall(name)]


def _by_earlier_word(parts: list[str]) -> Meaning | None:
    """In `API_KEY_MAPS` the last word may say which secret, or may name something else."""
    for _ in range(min(_MOST_LATER_WORDS, len(parts) - 1)):
        if parts.pop() in _FACTS:
            return None
        if parts not in (["key"], ["login"]) and (meaning := _by_ending(parts)):
            return Meaning(meaning.kind, "generated")
    return None


def _by_ending(parts: list[str]) -> Meaning | None:
    joined = "".join(parts)
    for endings, meaning in _ENDING_ROWS:
        if joined.endswith(endings):
            return meaning
        if joined.removesuffix("s").endswith(endings):
            # `passwords` lists them, but `max_tokens` counts and `secrets` may hold their names.
            return meaning if meaning in (None, PASSWORD) else _KEY
    if parts[-1] == "keys" or (parts[-1] == "pat" and len(parts) > 1):
        return _KEY
    return _LAST_WORDS.get(parts[-1])
