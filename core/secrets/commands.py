"""What could be a command. It is never masked, because a guard has to judge it."""

from typing import Final

from core.secrets.randomness import count_rare_pairs, excess_bits
from core.secrets.spans import any_of, compiled, words

_PROGRAMS: Final = words("""
    sh bash zsh dash fish ksh pwsh powershell cmd eval exec source sudo su doas env xargs nohup
    rm rmdir unlink shred wipefs dd mkfs fdisk truncate mv cp ln tee cat chmod chown chattr find
    tar sed awk echo printf touch mkdir ls base64 mount umount crontab userdel useradd usermod
    kill killall pkill reboot shutdown halt poweroff init systemctl launchctl iptables ufw
    curl wget nc ncat netcat socat ssh scp sftp rsync ftp telnet
    python perl ruby node deno php osascript make npm npx pnpm yarn pip uv cargo gem brew apt
    apt-get yum dnf git gh docker podman kubectl helm terraform pulumi aws gcloud az heroku
    psql mysql mongo mongosh redis-cli sqlite dropdb drop delete flushall diskutil zfs
    del erase rd format reg iex remove-item invoke-expression stop-computer restart-computer
    anvil-jev 7z
""")
_EXPANSION: Final = r"\$[({\[]|`|[<>]\(|\$IFS|\(\) ?\{"
# Among several words: an option, a path, an address, a variable, an operator or a call.
_SHELL_SYNTAX: Final = r"(?:^|\s)(?:--?\w|[/~*$]|\.{1,2}(?:/|\s|$))|[;|&<>\\]|://|\w\("
# With no space in it: an operator first, a redirection to a path, or a call on a string.
_TIGHT_SYNTAX: Final = r"""^[;|]|^&&|[;|&<>](?:~|\.{0,2})/|\w\(\\?["']|[a-z]{3}\(\)|\{\w+,"""
# In a generated word, punctuation is syntax only before something that a person would write: a
# program, a name, a variable, a path, a setting or a call.
_NAME: Final = r"(?:(?=[a-z]{0,3}[aeiouy])[a-z]{4,12}+\d?|(?=[A-Z]{0,3}[AEIOUY])[A-Z_]{5,12}+)"
_ENDS: Final = r"(?=[;|&<>)`\"']|\Z)"
_AFTER_OPERATOR: Final = any_of(
    rf"(?:{_NAME}(?:[._-][a-z]++){{0,4}}|\$[A-Z_]{{3,}}+){_ENDS}",  # notes.txt, $RUN
    r"(?=[a-z]{0,2}[aeiou])[a-z]{3,12}+=",  # page=
    r"\{[a-z./]{2,}+,[^}]*+",  # {tool,-f}
    r"(?:(?:~|\.\.?)/[a-z.]{2}|/?[a-z]{3,12}+/)[\w./*-]*+",  # ./run, bin/x
    rf"(?P<program>[a-z7][a-z0-9-]++)(?:{_ENDS}|\$(?:IFS|\{{|\w-)[^;|&]*+)",  # sh, ls$IFS-l
)
_CODE: Final = any_of(
    r"[$<>]\((?:[\w./~-]{2,}+\)|[a-z./~-]{2,}+\d?\Z)|`[a-z./~][a-z\d./~_-]{1,15}+`",  # $(id), `id`
    r"\$\{[A-Za-z_]{3}\w*+\}|\$IFS|>&\d\Z",  # ${HOME}, >&2
    r"^~/|(?>(?:/\.\.){1,64})(?:/\*?|\Z)|/dev/[a-z0-9/]{1,24}+(?!\w)",  # ~/, /../*, /dev/sda
    rf"(?:[$<>]\(|[;|&<>`]{{1,2}}+)(?:{_AFTER_OPERATOR})",
    r"""(?<![\w.])[a-z_.]{4,16}+\((?=\\?["')])""",  # os.system("
)
_SHORTEST_JUDGED: Final = 7
_MOST_EXCESS: Final = 6
_READS_INPUT: Final = r"\b(?:\w{0,2}sh|python3?|perl)\b(?<!ssh)(?>(?: -\w{0,8}+| /dev/stdin){0,4})"
# What runs its argument, or destroys what the argument names.
_RUNNER: Final = (
    r"(?:eval|exec|source|sudo|xargs|nohup|then|do|else|iex|(?:\w{0,2}sh|python3?) -\w{0,2}c"
    r"|(?:rm|rmdir|shred|mv)(?: -[\w-]{1,20}+){0,4})"
)
_VARIABLE: Final = r"""["']?\$\{?(\w{1,80}+)\}?+["']?+"""
# As a command's first word, unless it is being assigned to, or piped into an interpreter.
_RUN_VARIABLE: Final = (
    rf"(?m)(?:(?<!\\\n)^|[;|]|&&|\$\(|\b{_RUNNER} |{_READS_INPUT} ?<<<)"
    rf"[ \t]{{0,16}}+{_VARIABLE}"
    r"(?=[ \t]{0,40}+(?:[;|&)`\r\n]|\Z)|(?<=\")[}\]]| [-\w/~.$\"'](?<! \.))"
    rf"|{_VARIABLE}(?: ?\|[\w -]{{1,24}}+){{0,2}}? ?\| ?(?:sudo )?"
    rf"{_READS_INPUT}(?! [\w/.~-]{{0,200}}\.(?:py|pl|sh)\b)"
)


def is_program(word: str) -> bool:
    name = word.lower().rpartition("/")[2].partition(".")[0].lstrip("\\")
    # `python3` is a program, and `python123` a poor password.
    return name in _PROGRAMS or name.removesuffix("3") in _PROGRAMS


def reads_as_code(value: str) -> bool:
    """Whether a quoted value is a command rather than a password or a passphrase."""
    if compiled(_EXPANSION).search(value):
        return True
    parts = value.split()
    if len(parts) > 1:
        return is_program(parts[0]) or compiled(_SHELL_SYNTAX).search(value) is not None
    later = compiled(r"[;|&]|\\n").split(value)[1:]
    return compiled(_TIGHT_SYNTAX).search(value) is not None or any(map(is_program, later))


def outside_code(word: str) -> list[tuple[int, int]]:
    """The stretches of a word that lie outside any code in it."""
    edges = [0]
    for found in compiled(_CODE).finditer(word):
        inside = found[0].strip(";|&<>$(){}`=")
        is_written = len(inside) < _SHORTEST_JUDGED or excess_bits(inside) < _MOST_EXCESS
        # A setting runs nothing, so it need not get the benefit of the doubt.
        if found[0].endswith("=") and count_rare_pairs(inside):
            continue
        if is_program(found["program"]) if found["program"] else is_written:
            edges += found.span()
    edges.append(len(word))
    stretches = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in stretches if word[start:end].strip(";|&<>(){}`")]


def variables_run(text: str) -> frozenset[str]:
    """The variables whose value `text` runs. What is assigned to one may be code."""
    if "$" not in text:
        return frozenset()
    return frozenset(first or piped for first, piped in compiled(_RUN_VARIABLE).findall(text))
