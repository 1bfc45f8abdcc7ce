"""Which files a program reads, writes and deletes, as its arguments name them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final

from msgspec import Struct

from core.commands.description import FileAccess, Verb
from core.commands.programs import network
from core.commands.programs.find import search_of
from core.commands.programs.git import git_files
from core.commands.programs.options import Options, by_program, options_of, words


class _Use(Struct, frozen=True):
    """What a program does to each operand. The strings list flags."""

    verb: Verb | None
    valued: str = ""
    # The first operand is a pattern, script or mode, unless one of these flags gives that.
    first_unless: str | None = None
    recursive: str = ""
    # These change the verb to `edit` and to `load`.
    edits: str = ""
    quiet: str = ""
    # These name a file of their own.
    reads: str = ""
    writes: str = ""


_RECURSIVE = "-r -R --recursive"
_GNU = words("rm cp mv chmod chown chgrp setfacl")
_ALWAYS = "always"
_SEARCH = (
    "-e --regexp -f --file -m --max-count -A -B -C --context --after-context --before-context "
    "--include --exclude --exclude-dir"
)
_SEARCH_QUIET = "-q --quiet --silent -c --count -l --files-with-matches --files-without-match"
_USES: Final = by_program(
    {
        "cat tac nl less more most bat batcat rev strings xxd od hexdump hd base64 base32 basenc "
        "zcat zless bzcat xzcat zstdcat paste join comm column fold fmt pr expand unexpand uniq "
        "cmp sdiff colordiff delta view look uuencode pv split pbcopy xclip glow": _Use("read"),
        "head tail": _Use("read", "-n -c --lines --bytes"),
        "cut": _Use("read", "-d -f -c -b"),
        "diff": _Use("read", "-x --exclude -I -U", recursive="-r", quiet="-q --brief"),
        "sort shuf iconv": _Use("read", "-k -t -S -T", writes="-o --output"),
        "grep zgrep": _Use(
            "read",
            _SEARCH,
            "-e --regexp -f --file",
            "-r -R --recursive",
            quiet=f"{_SEARCH_QUIET} -L",
        ),
        "rg ag ack": _Use(
            "read",
            f"{_SEARCH} -g --glob --iglob -t --type -T --type-not -r --replace -M -j --max-depth",
            "-e --regexp -f --file --files",
            _ALWAYS,
            quiet=f"{_SEARCH_QUIET} --files",
        ),
        "sed": _Use("read", "-e --expression -f --file", "-e --expression -f", "", "-i --in-place"),
        "awk": _Use("read", "-F -v -f -i", "-f", edits="-i"),
        "jq gojq": _Use("read", "--arg --argjson --indent -f", "-f", reads="--rawfile --slurpfile"),
        "yq dasel sd": _Use("read", "-o -p", "", edits="-i --inplace --in-place"),
        "wc md5sum md5 sha1sum sha256sum sha512sum shasum cksum b2sum file source .": _Use("load"),
        "gzip bzip2 xz zstd gunzip bunzip2 unxz": _Use("read", recursive="-r"),
        "gpg age sops": _Use("read", "-r --recipient -i --identity", writes="-o --output"),
        "mail mailx mutt swaks": _Use(None, reads="-a -A --attach"),
        "croc wormhole ffsend pastebinit": _Use("read", recursive=_ALWAYS),
        "az": _Use(None, reads="-f --file"),
        "aria2c axel fetch": _Use(None, writes="-o --out --output"),
        "rm srm": _Use("delete", recursive=_RECURSIVE),
        "trash trash-put": _Use("move", recursive=_ALWAYS),
        "rimraf del-cli": _Use("delete", recursive=_ALWAYS),
        "unlink rmdir": _Use("delete"),
        "shred wipe": _Use("write", "-n --iterations -s --size", recursive="-r"),
        "truncate": _Use("write", "-s --size -r --reference"),
        "tee sponge": _Use("write", edits="-a --append"),
        "touch": _Use("edit", "-r --reference -d --date -t"),
        "vi vim nvim nano emacs ed ex pico sudoedit dos2unix unix2dos": _Use("edit", "-c"),
        "patch": _Use("edit", "-p -i -d", writes="-o --output"),
        "chmod chown chgrp chattr chflags": _Use("chmod", "", "--reference", "-R --recursive"),
        "setfacl": _Use("chmod", "-m -x --set", recursive="-R --recursive"),
    }
)
_COPY_VALUED: Final = by_program(
    {
        "cp mv ln link ditto ddrescue": "-t --target-directory -S --suffix",
        "install": "-t --target-directory -m --mode -o --owner -g --group",
        "scp": "-i -P -o -F -J -l -c -S",
        "rsync": "-e --rsh --rsync-path --port --timeout --bwlimit --log-file --backup-dir "
        "--files-from --exclude --include --exclude-from --include-from -f --filter --chmod",
    }
)
# Copying is a subcommand of these.
_COPIERS = words("aws gsutil gcloud rclone s3cmd azcopy mc docker kubectl")


def files_of(
    program: str, arguments: Sequence[str], is_folder: Callable[[str], bool]
) -> list[FileAccess]:
    """The paths are as they were written, and `-` is standard input or output."""
    # Anywhere later it may be a flag's value, or to a BSD program a file.
    if arguments and arguments[0] in ("--help", "--version"):
        return []
    arguments = [_spelled_out(each) for each in arguments] if program in _GNU else arguments
    found: Iterable[FileAccess] = ()
    if program in _USES:
        found = _by_table(program, _USES[program], arguments)
    elif program in _COPY_VALUED:
        found = _copied(program, options_of(arguments, _COPY_VALUED[program]), is_folder)
    elif program in _SPECIAL:
        found = _SPECIAL[program](arguments)
    elif program in _COPIERS:
        options = options_of(arguments, "--exclude --include --profile --region -n -c --acl")
        for at, word in enumerate(options.operands[:3]):
            if word in words("cp sync rsync copy copyto put mv"):
                rest = Options(options.flags, options.operands[at + 1 :])
                found = _copied("scp", rest, is_folder)
    return [each for each in found if each.path]


def _spelled_out(argument: str) -> str:
    """GNU programs take any start of a long flag for the whole."""
    name, equals, value = argument.partition("=")
    fitting = (each for each in ("--recursive", "--target-directory") if each.startswith(name))
    return next(fitting, name) + equals + value if len(name) > 2 else argument


def reads_operands(program: str) -> bool:
    return program in _USES and _USES[program].verb == "read"


def _by_table(program: str, use: _Use, arguments: Sequence[str]) -> Iterator[FileAccess]:
    options = options_of(arguments, f"{use.valued} {use.reads} {use.writes}")
    yield from (FileAccess("read", each) for each in options.values(use.reads))
    yield from (FileAccess("write", each) for each in options.values(use.writes))
    if use.verb is None:
        return
    verb = "edit" if options.has(use.edits) else "load" if options.has(use.quiet) else use.verb
    paths = [each for each in options.operands if each or program != "sed"]
    # A mode such as `-x` looks like a flag.
    has_mode = program in ("chmod", "chattr") and options.has("-r -w -x -i")
    if use.first_unless is not None and not options.has(use.first_unless) and not has_mode:
        paths = paths[1:]
    recursive = use.recursive == _ALWAYS or options.has(use.recursive)
    if program in ("grep", "rg") and recursive:
        chosen = [each for each in options.values("--include -g --glob") if each[:1] != "!"]
        yield from (FileAccess(verb, f"./**/{each}") for each in chosen)
        if not paths and program == "rg":
            # It searches its input if it is given any, and otherwise the folder.
            yield from (FileAccess(verb, "-"), FileAccess("load", ".", recursive=True))
        paths = paths or (["."] if program == "grep" else [])
    yield from (FileAccess(verb, each, recursive) for each in paths)


def _copied(
    program: str, options: Options, is_folder: Callable[[str], bool]
) -> Iterator[FileAccess]:
    folders = options.values("-t --target-directory") if program != "rsync" else []
    paths = options.operands + folders[-1:]
    if program == "ln" and len(paths) == 1:
        paths.append(".")
    if len(paths) < 2 or options.has("--dry-run --dryrun -n" if program == "rsync" else "--dryrun"):
        return
    *sources, target = paths
    is_local = program not in ("scp", "rsync")
    recursive = program in ("mv", "ditto") or options.has("-r -R -a --recursive --archive")
    into = not options.has("-T --no-target-directory") and bool(
        folders or sources[1:] or target.endswith("/") or target in (".", "..") or is_folder(target)
    )
    mirrors = program == "rsync" and any(flag.startswith("--del") for flag, _ in options.flags)
    # A hard link is as good as a copy: nothing leads from it back to the file's other name.
    is_symbolic = program == "ln" and options.has("-s --symbolic")
    for source in sources:
        if is_local or not network.is_remote_path(source):
            yield FileAccess("load" if is_symbolic else "read", source, recursive)
            if program == "mv" or options.has("--remove-source-files"):
                yield FileAccess("move", source, recursive=True)
        if is_local or not network.is_remote_path(target):
            is_contents = program == "rsync" and source.endswith("/")
            name = "" if is_contents else posixpath.basename(source.rstrip("/").split(":")[-1])
            path = f"{target}/{name}" if into else target
            if not (is_local and options.has("-n --no-clobber")):
                yield FileAccess("write", path, recursive)
            if mirrors:
                yield FileAccess("delete", f"{path}/*", recursive=True)


def mirrored(arguments: Sequence[str], home: str) -> list[str]:
    """For `rsync --delete` to another machine, the command as that machine sees it."""
    target = "".join(options_of(arguments, _COPY_VALUED["rsync"]).operands[-1:])
    if not network.is_remote_path(target) or not any(each[:5] == "--del" for each in arguments):
        return []
    path = posixpath.join(home, re.sub(r"\A[^:]*:(?:~/?)?", "", target))
    return ["rsync", *(path if each == target else each for each in arguments)]


def _dd(arguments: Sequence[str]) -> Iterator[FileAccess]:
    for name, _, path in (each.partition("=") for each in arguments):
        if name in ("if", "of"):
            yield FileAccess("read" if name == "if" else "write", path)


def _openssl(arguments: Sequence[str]) -> Iterator[FileAccess]:
    options = options_of(arguments, "-in -out -keyout")
    is_public = "-pubout" in arguments or not words("x509 req crl").isdisjoint(arguments[:1])
    yield from (FileAccess("load" if is_public else "read", each) for each in options.values("-in"))
    yield from (FileAccess("write", each) for each in options.values("-out -keyout"))


def _tar(arguments: Sequence[str]) -> Iterator[FileAccess]:
    if arguments and not arguments[0].startswith("-"):
        letters = arguments[0]
        # Without a dash, the archive is the next argument wherever `f` stands.
        arguments = [f"-{letters.replace('f', '')}{'f' if 'f' in letters else ''}", *arguments[1:]]
    options = options_of(arguments, "-f --file -C --directory --exclude -X -T -I")
    folder = options.last("-C --directory") or "."
    members = [posixpath.join(folder, each) for each in options.operands]
    if options.has("-c --create -r --append -u --update"):
        yield from (FileAccess("read", each, recursive=True) for each in members)
        yield from (FileAccess("write", each) for each in options.values("-f --file"))
        if options.has("--remove-files"):
            yield from (FileAccess("delete", each, recursive=True) for each in members)
        return
    yield from (FileAccess("read", each) for each in options.values("-f --file"))
    if options.has("-x --extract --get") and not options.has("-O --to-stdout"):
        yield from (FileAccess("write", each, recursive=True) for each in members or [folder])


def _zip(arguments: Sequence[str]) -> Iterator[FileAccess]:
    kept = arguments[: arguments.index("-x")] if "-x" in arguments else arguments
    options = options_of(kept[1:] if kept and kept[0] == "a" else kept, "-P")
    paths = options.operands
    if options.has("-m --move"):
        yield from (FileAccess("delete", each, options.has("-r")) for each in paths[1:])
    yield from (FileAccess("write", each) for each in paths[:1])
    yield from (FileAccess("read", each, recursive=True) for each in paths[1:])


def _unzip(arguments: Sequence[str]) -> Iterator[FileAccess]:
    options = options_of(arguments, "-d -P")
    yield from (FileAccess("read", each) for each in options.operands[:1])
    yield from (FileAccess("write", each, recursive=True) for each in options.values("-d"))


def _find(arguments: Sequence[str]) -> Iterator[FileAccess]:
    search = search_of("find", arguments)
    yield from (FileAccess("write", each) for each in search.outputs)
    if search.deletes:
        yield from (FileAccess("delete", each, recursive=True) for each in search.found)


_SPECIAL: Final[dict[str, Callable[[Sequence[str]], Iterator[FileAccess]]]] = by_program(
    {
        "dd dcfldd": _dd,
        "openssl": _openssl,
        "tar": _tar,
        "zip 7z 7za": _zip,
        "unzip": _unzip,
        "find": _find,
        "git": git_files,
        "gh": network.gh_files,
        "curl curlie": network.curl_files,
        "wget wget2": network.wget_files,
        "http https xh": network.request_files,
        "socat": network.socat_files,
    }
)
