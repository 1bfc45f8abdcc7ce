"""Secrets that are known by the words around them: flags, URLs, markup and statements.

Each pattern ends where the value starts, unless it has a `value` group. A `quote` group is a quote
that is still open where the value starts. A `prose` group marks a place where a sentence may go on
instead.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Final, TypeAlias

from core.secrets import literals, values
from core.secrets.names import PASSWORD, SECRET, Meaning, Name
from core.secrets.spans import Span, compiled

# A keyword that the text must hold, what the value is, and the pattern.
Rule: TypeAlias = tuple[str, Meaning, str]
_LOOK_BACK: Final = 32


def find(text: str, rules: Iterable[Rule]) -> Iterator[Span]:
    for _, meaning, pattern in rules:
        read_to = 0
        for found in compiled(pattern).finditer(text):
            if found.end() > read_to:
                for span in _value_after(found, meaning):
                    read_to = span[1]
                    yield span


def find_named(text: str, named: list[Name]) -> Iterator[Span]:
    """The values of names that stand in one of the forms of `_AROUND_NAMES`."""
    read_to = 0
    for start, end, meaning in named:
        for before, after in _AROUND_NAMES if end >= read_to else ():
            if (found := compiled(after).match(text, end)) and compiled(before).search(
                text[max(start - _LOOK_BACK, 0) : start]
            ):
                for span in _value_after(found, meaning):
                    read_to = span[1]
                    yield span


def _value_after(found: re.Match[str], meaning: Meaning) -> Iterable[Span]:
    groups = found.groupdict("")
    if "value" in groups:
        return literals.find_in(groups["value"], meaning, found.start("value"))
    if "prose" in groups and compiled(_SENTENCE).match(found.string, found.end()):
        return ()
    return values.find_at(found.string, found.end(), meaning, groups.get("quote", ""))


_WEBHOOK: Final = Meaning("webhook", "generated")
_URL_PASSWORD: Final = Meaning("url_password", "literal")
_TOKEN: Final = Meaning("token", "generated")
_READ_SECRETS: Final = ("-stdin", "--with-token", " login ", "sudo -S")
# With its command, since the hour in a timestamp can end in `7Z` too.
_7ZIP: Final = [f"{name} {command} " for name in ("7z", "7za", "7zz") for command in "aelx"]
_PORTS: Final = (":5432:", ":5433:", ":6432:", ":6543:", ":*:")
_AFTER_PORT: Final = r"""[\w*.-]{1,64}+:[\w*.@-]{1,64}+:(?P<value>(?>(?:\\:|[^\s:"'])+))(?!:)"""
_ORACLE_LOGIN: Final = r"""(?: -\w++){0,4} ["']?\w++/(?P<value>[^\s@"']{1,200}+)"""
_QUOTE: Final = r"""["']"""
# Between two arguments, in a shell or in a list of strings.
_GAP: Final = r"""(?:["'], ?| {1,8}+)"""
# Up to a flag of the same command, which may continue over lines.
_LATER: Final = r"""(?=[ "'.])(?:[^\n;|&]|(?<=\\)\n|(?<=\\\r)\n){0,240}?[ \t"']"""
_USER: Final = r"""(?P<quote>["'])?[\w.@+\\${}-]{0,80}+"""
# Help text and prose go on from a flag with a word such as these, or with a name in capitals.
_SENTENCE: Final = (
    r"(?:[A-Z_]++|[A-Z][a-z]++ [a-z]++|options?|flags?|arguments?|parameters?|switch|and|are|the"
    r"|for|was|with|will|can|may|has|instead|when|which|that|from|only|must|but|takes|sets|reads)"
    r"""(?![^\s,.)\]])"""
)


def _flag(program: str, flag: str, meaning: Meaning = PASSWORD) -> Rule:
    # A name that is repeated close by is left to its repeat, so little text is read twice.
    name = rf"{program}(?<![\w-]{program})(?! ?{program})[\w-]{{0,12}}+"
    return program, meaning, name + _LATER + flag


RULES: Final[tuple[Rule, ...]] = (
    ("pass:", PASSWORD, r"""-pass(?:in|out|word)? (?P<quote>["'])?pass:"""),
    ("-SecureString", PASSWORD, r"""ConvertTo-SecureString (?:-String )?(?=["'])"""),
    ("sshpass", PASSWORD, rf"sshpass(?: -v)?{_GAP}[\"']?-p{_GAP}?"),
    *(_flag(program, r"-p(?=\S)") for program in ("mysql", "mariadb", "unrar")),
    *((program, PASSWORD, rf"{program}(?:\S{{1,200}}+ ){{0,8}}?-p(?=\S)") for program in _7ZIP),
    *(_flag(program, rf"-p{_GAP}") for program in ("mongo", "twine", "cqlsh", "cypher-shell")),
    *(_flag(program, rf"-P{_GAP}?") for program in ("sqlcmd", "bcp", "isql", "osql", "tsql")),
    *(_flag(program, rf"-P{_GAP}") for program in ("ipmitool", "mosquitto")),
    ("-P", PASSWORD, rf"zip{_LATER}-P{_GAP}"),
    _flag("redis-cli", rf"-a{_GAP}"),
    _flag("ldap", rf"-w{_GAP}"),
    _flag("openssl", rf"-k{_GAP}"),
    _flag("ssh-keygen", rf"-[NP]{_GAP}"),
    _flag("smbclient", rf"-U ?{_USER}%"),
    _flag("htpasswd", r"-\w{0,4}b\w{0,4}(?<!n\w)(?<!n) [^\s;|&]{1,200}+ [\w.@-]{1,80}+ "),
    _flag("curl", rf"(?:-[a-zA-Z]{{0,4}}[uU]{_GAP}?|--(?:proxy-)?user(?:=|{_GAP})){_USER}:"),
    _flag("curl", r"""(?:-u|--user) ["']?(?P<value>[\w-]{16,200}+):""", _TOKEN),
    _flag("secret set", rf"(?:-b|--body|--value){_GAP}", SECRET),
    ("--from-literal", SECRET, r"""--from-literal[= ](?P<quote>["'])?[\w.-]{1,80}+="""),
    ("-password", PASSWORD, rf"-(?:generic|internet)-password{_LATER}-w{_GAP}(?!-)"),
    ("-keychain", PASSWORD, rf"-keychain{_LATER}-p{_GAP}(?!-)"),
    (" -a ", PASSWORD, rf"http(?<![\w-]http)s?{_LATER}-a {_USER}:"),
    ("--auth", PASSWORD, rf"--auth{_GAP}{_USER}:"),
    ("login", PASSWORD, rf"login(?<=[ \"']login){_LATER}-p(?:=|{_GAP})?"),
    *(
        (reader, PASSWORD, rf"echo (?:-n )?(?=[^\n|;]{{1,200}}+\|[^\n|;]{{0,200}}?{reader})")
        for reader in _READ_SECRETS
    ),
    ("<<<", PASSWORD, rf"(?:{'|'.join(_READ_SECRETS)})[^\n|;<]{{0,200}}+<<< ?"),
    (
        "@",
        _URL_PASSWORD,
        r""":(?://|\\/\\/)[^\s:/"'\\]{0,200}+:(?!\d{1,5}[?#,])(?P<value>[^\s/"'\\]{1,2048})@""",
    ),
    # Base64 may hold a slash, which would otherwise start the path.
    (
        "@",
        Meaning("url_password", "generated"),
        r"://[\w.%+-]{0,200}+:(?!80/|\d{3,5}/)(?P<value>[\w+/=-]{16,200}+)@",
    ),
    ("@", _TOKEN, r"://(?P<value>[\w-]{20,200}+):?@"),
    ("@tcp(", _URL_PASSWORD, r""":(?<=\w:)(?P<value>[^\s:/"']{1,200})@tcp\("""),
    *((each, PASSWORD, each + _ORACLE_LOGIN) for each in ("sqlplus", "expdp", "impdp", "sqlldr")),
    ("slack.com", _WEBHOOK, r"hooks\.slack\.com/[a-z]{1,12}+/(?P<value>[A-Za-z0-9/]{24,200}+)"),
    ("/webhooks/", _WEBHOOK, r"/api/webhooks/\d{1,24}+/(?P<value>[\w-]++)"),
    ("Webhook/", _WEBHOOK, r"/IncomingWebhook/(?P<value>[\w/-]{32,200}+)"),
    ("telegram", _WEBHOOK, r"telegram\.org/bot\d{1,16}+:(?P<value>[\w-]++)"),
    (
        "bearer ",
        Meaning("authorization", "literal"),
        r"""(?i)bearer (?=[\w+/.~=-]{4,}+["']|[a-z]++-[a-z]++-|[\w.-]{0,40}[\d_]|\w{16})""",
    ),
    # A line of `.pgpass`: host, port, database, user and password.
    *((port, PASSWORD, re.escape(port) + _AFTER_PORT) for port in _PORTS),
    *(
        (word, PASSWORD, rf":\d{{2,5}}:{_AFTER_PORT}")
        for word in ("pgpass", "localhost:", "postgres")
    ),
    ("identified ", PASSWORD, r"(?i)identified (?:with \w{1,40} )?by (?=')"),
    (
        "password '",
        PASSWORD,
        r"(?i)(?:with|encrypted|login|user \w{1,64}) password '(?P<value>[^'\n]{1,200}+)'",
    ),
    # A user and a password, as in `auth=("sam", "x")` and `smtp.login(user, "x")`.
    *(
        (call, PASSWORD, rf"""(?i){re.escape(call)}(?<!_auth\()[^\s,()]{{1,80}}+, ?(?=["'])""")
        for call in ("auth(", "auth=(", "auth = (", "login(", "credential(", "credentials(")
    ),
    (
        "machine ",
        PASSWORD,
        r"machine \S{1,200}+\s{1,16}+"
        r"(?:login \S{1,200}+\s{1,16}+password |password (?=\S{1,200}+\s{1,16}+login ))",
    ),
    # A secret as a vault returns it.
    ("/secrets/", SECRET, r'/secrets/[^\s"]{1,200}+",\s{0,80}+"value": ?'),
)
# What stands before a secret's name, and what leads from the name to its value.
_AROUND_NAMES: Final = (
    (r"(?<!\w)(?:-|ENV )\Z", rf"{_GAP}(?P<prose>)(?![-<])"),
    (
        r"<(?:\w{1,20}:)?\Z",
        r"(?: [^<>\n]{0,200}+)?>(?:<!\[CDATA\[)?(?P<value>[^<\n]{1,4096}?)(?:\]\]>)?</",
    ),
    (r"""(?i:fine|.env|\.get|ault|\.put|\.set|erty|ader)\(["']\Z""", r"""["'], ?(?=["'])"""),
    (r"<t[dh]>\Z", r":?</t[dh]>\s{0,80}+<td>(?:<code>)?(?P<value>[^\s<]{1,200}+)</"),
    # A name in one field and its value in the next, in XML, YAML or JSON.
    (
        rf"(?:[nN]ame|[kK]ey){_QUOTE}?[:=] ?{_QUOTE}?\Z",
        rf"{_QUOTE}?,?\s{{0,80}}+{_QUOTE}?(?:Parameter)?[vV]alue{_QUOTE}?[:=] ?",
    ),
)
