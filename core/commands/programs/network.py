"""Programs that talk to other machines, and the files that they send and save."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from core.commands.description import FileAccess
from core.commands.programs.options import options_of, words

# What these print comes from another machine.
DOWNLOADERS: Final = words(
    "curl wget wget2 fetch http https xh curlie aria2c axel nc socat telnet ftp tftp lynx w3m "
    "links lwp-request dig nslookup host websocat iwr irm"
)
_SENDERS = words(
    "ssh scp sftp lftp mail mailx sendmail mutt msmtp swaks croc wormhole ffsend pastebinit ping "
    "whois rclone s3cmd gsutil azcopy smbclient"
)
_CURL_DATA = "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header"
_CURL = (
    f"{_CURL_DATA} -T --upload-file -o --output --output-dir -X --request -u --user -A -e -b -c "
    "-D -K --config -m -w -x -E --cert --key --cacert --data-raw --form-string --netrc-file --url"
)


def is_remote_path(word: str) -> bool:
    return ":" in word and "/" not in word.partition(":")[0]


def sends(program: str, arguments: Sequence[str]) -> bool:
    """Whether what it reads or is given goes to another machine."""
    if program in DOWNLOADERS or program in _SENDERS:
        return True
    if program in words("rsync aws gcloud az mc tar"):
        return any(map(is_remote_path, arguments)) or "upload" in arguments
    if program == "gh":
        return not words("gist api release issue pr").isdisjoint(arguments[:1])
    return program == "openssl" and "s_client" in arguments


def downloads(program: str, arguments: Sequence[str]) -> bool:
    return program in DOWNLOADERS or (program != "tar" and sends(program, arguments))


def curl_files(arguments: Sequence[str]) -> Iterator[FileAccess]:
    options = options_of(arguments, _CURL)
    for value in options.values(_CURL_DATA):
        if named := re.match(r"(?:[^=@<]*=?@|[^=]*=<)\"?([^;\"]+)", value):
            yield FileAccess("read", named[1])
    local = [each[7:] for each in options.operands if each.startswith("file://")]
    yield from (FileAccess("read", each) for each in options.values("-T --upload-file") + local)
    saved = options.values("-o --output")
    if options.has("-O --remote-name --remote-name-all"):
        saved += map(_saved_name, options.operands + options.values("--url"))
    folder = "".join(f"{each}/" for each in options.values("--output-dir")[-1:])
    yield from (FileAccess("write", folder + each) for each in saved)


def wget_files(arguments: Sequence[str]) -> Iterator[FileAccess]:
    sent = "--post-file --body-file -i --input-file"
    options = options_of(
        arguments, f"{sent} -O --output-document -P --directory-prefix -o -U -T -t"
    )
    yield from (FileAccess("read", each) for each in options.values(sent))
    folder = options.last("-P --directory-prefix") or "."
    saved = options.values("-O --output-document") or [
        f"{folder}/{_saved_name(each)}" for each in options.operands
    ]
    yield from (FileAccess("write", each) for each in saved)


def request_files(arguments: Sequence[str]) -> Iterator[FileAccess]:
    """For HTTPie and its like, where `field@path` sends a file."""
    options = options_of(arguments, "-o --output -a --auth")
    yield from (FileAccess("write", each) for each in options.values("-o --output"))
    for each in options.operands[1:]:
        if "@" in each and "://" not in each:
            yield FileAccess("read", each.partition("@")[2])


def gh_files(arguments: Sequence[str]) -> Iterator[FileAccess]:
    valued = "-F --field --body-file --input -f -b --body -t --title -d --desc -n --notes -R"
    options = options_of(arguments, valued)
    sent = [each.rpartition("=@")[2] for each in options.values("-F --field --body-file --input")]
    if options.operands[:2] in (["gist", "create"], ["release", "upload"], ["release", "create"]):
        sent += options.operands[2:]
    yield from (FileAccess("read", each) for each in sent)


def socat_files(arguments: Sequence[str]) -> Iterator[FileAccess]:
    for each in arguments:
        kind, _, rest = each.partition(":")
        if kind.lower() in words("file open gopen"):
            yield FileAccess("read", rest.partition(",")[0])


def _saved_name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2] or "index.html"
