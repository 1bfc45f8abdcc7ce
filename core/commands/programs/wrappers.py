"""Programs that run another program, and how to find it among their arguments."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from core.commands.budget import Budget
from core.commands.marks import UNKNOWN
from core.commands.programs.options import by_program, options_of, quoted, words


class _Wrapper(Struct, frozen=True):
    valued: str = ""
    # How many operands come before the command, as the duration does for `timeout`.
    skips: int = 0
    # The flags that name the folder to run in, that give a script, and that mean nothing is run.
    folder: str = ""
    script: str = ""
    inert: str = ""
    # Whether the command's words are joined and given to a shell.
    joins: bool = False
    remote: bool = False
    # Whether it starts a shell when it is given no command.
    opens_shell: bool = False


class Wrapped(Struct, frozen=True):
    words: Sequence[str]
    folder: str = ""
    remote: bool = False


_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --net "
    "--mount --entrypoint --platform -l --label -m --memory --cpus -h --hostname --add-host "
    "--cap-add --cap-drop --device --gpus --pull --restart --security-opt --tmpfs --index --pid"
)
_UV = (
    "-p --python -w --with --with-requirements --with-editable --from --project --directory "
    "--package --extra --group --env-file --index --index-url --spec"
)
SSH_VALUED: Final = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
# A key such as `uv/run` is a program and its subcommand.
_WRAPPERS: Final = by_program(
    {
        "sudo sudo-rs doas pkexec run0": _Wrapper(
            "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -r -t -T -U",
            folder="-D --chdir",
            inert="-l --list -v --validate -K -V -e",
        ),
        "su runuser sg": _Wrapper(
            "-c --command --session-command -s --shell -g -G -u",
            script="-c --command --session-command",
            opens_shell=True,
        ),
        "env": _Wrapper(
            "-u --unset -C --chdir -S --split-string -P -a --argv0",
            folder="-C --chdir",
            script="-S --split-string",
        ),
        "command": _Wrapper(inert="-v -V"),
        "builtin nohup setsid busybox toybox unbuffer noglob nocorrect chronic eatmydata fakeroot "
        "torsocks proxychains proxychains4 valgrind firejail winpty wsl rtk arch "
        "cross-env shx": _Wrapper(),
        "exec": _Wrapper("-a"),
        "time": _Wrapper("-f --format -o --output"),
        "timeout gtimeout": _Wrapper("-s --signal -k --kill-after", skips=1),
        "nice ionice": _Wrapper("-n --adjustment -c --class --classdata"),
        "stdbuf": _Wrapper("-i -o -e"),
        "caffeinate": _Wrapper("-t -w"),
        "strace ltrace": _Wrapper("-e -o -p -s -u -E -P"),
        "taskset chrt chroot gosu su-exec setarch direnv/exec aws-vault/exec": _Wrapper(skips=1),
        "unshare": _Wrapper("-R --root -w --wd -S -G --setuid --setgid --map-user --map-group"),
        "nsenter": _Wrapper("-t --target -S -G --setuid --setgid"),
        "setpriv": _Wrapper("--reuid --regid --groups --inh-caps --bounding-set --pdeathsig"),
        "systemd-run": _Wrapper("-u --unit -p --property -E --setenv --uid --gid -M --slice"),
        "xvfb-run": _Wrapper("-n -s -e -f -w"),
        "prlimit numactl dbus-run-session systemd-inhibit linux32 linux64 catchsegv": _Wrapper(),
        "flock": _Wrapper("-w --timeout -E -c --command", skips=1, script="-c --command"),
        "script": _Wrapper("-c --command", skips=1, script="-c --command", opens_shell=True),
        "nix-shell": _Wrapper("--run --command -p", script="--run --command", opens_shell=True),
        "watch hyperfine concurrently": _Wrapper("-n --interval -q -r -w --warmup", joins=True),
        "sshpass": _Wrapper("-p -f -d -P"),
        "dotenv dotenvx/run op/run doppler/run": _Wrapper("-e -f --env-file -p -c"),
        "uv/run uvx uv/tool/run pipx/run": _Wrapper(_UV, folder="--directory"),
        "poetry/run pdm/run pipenv/run hatch/run rye/run pixi/run bundle/exec rbenv/exec "
        "pyenv/exec asdf/exec mise/exec composer/exec": _Wrapper(),
        "conda/run mamba/run micromamba/run": _Wrapper("-n --name -p --prefix --cwd"),
        "npx bunx pnpx npm/exec npm/x pnpm/exec pnpm/dlx yarn/exec yarn/dlx bun/x": _Wrapper(
            "-p --package -c --call -w --workspace", script="-c --call"
        ),
        "tmux/new tmux/new-session tmux/new-window tmux/split-window": _Wrapper(
            "-s -n -t -c -x -y -e", folder="-c", joins=True
        ),
        "screen": _Wrapper("-S -c -p -t", inert="-l -r -x -X -v"),
        "ssh autossh mosh": _Wrapper(
            SSH_VALUED, 1, inert="-N -V -G -O -Q -T -W", joins=True, remote=True, opens_shell=True
        ),
        "docker/exec docker/run docker/container/exec docker/container/run docker/compose/exec "
        "docker/compose/run": _Wrapper(_CONTAINER, skips=1, remote=True),
        "kubectl/exec kubectl/run kubectl/debug": _Wrapper(
            "-n --namespace -c --container --context --image --kubeconfig", skips=1, remote=True
        ),
    }
)
_WITH_SUBCOMMANDS = frozenset(key.partition("/")[0] for key in _WRAPPERS if "/" in key)
_GLOBAL = "-n --namespace --context --kubeconfig -H --host -f --file -p --project-name --profile"
_SCRIPT_FLAGS: Final = {
    "tar": "--to-command --use-compress-program -I --info-script --checkpoint-action",
    "git": "--upload-pack --receive-pack --extcmd --tree-filter",
}
_RISKY = (
    r"rm\0-(?:\w*[rR]|-rec)|git\0(?:reset|clean|checkout|restore|push|stash|branch)\Z"
    r"|(?:ba|z)?sh\0-\w*c\Z|dd\0[io]f=|mkfs[.\w]*\0|rimraf\0[/.]|ch(?:mod|own)\0-R"
)
_TAKES_TEXT = words(
    "echo printf yes : true false set test [ [[ case command which type man tldr help git gh find "
    "fd rm cp mv anvil-jev apt apt-get brew npm pip hdfs hadoop gsutil mc s3cmd gcloud aws"
)
_SAME_AS: Final = by_program(
    {
        "podman nerdctl": "docker",
        "oc": "kubectl",
        "tofu terragrunt": "terraform",
        "nodejs": "node",
        "pypy ipython py": "python",
        "gawk mawk nawk": "awk",
        "egrep fgrep ggrep": "grep",
        "ncat netcat": "nc",
        "bsdtar gtar": "tar",
        "gsed": "sed",
        "gfind": "find",
        "grm": "rm",
    }
)


def program_name(word: str) -> str:
    """`/usr/bin/Python3.12` is `python`, and `prisma@5` is `prisma`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").partition("@")[0]
    unversioned = name.rstrip("0123456789.")
    if unversioned in words("python pypy ipython pip perl ruby php lua"):
        name = unversioned
    return _SAME_AS.get(name, name)


def unwrapped(program: str, arguments: Sequence[str]) -> Wrapped | None:
    """The command that `program` runs, if it is a wrapper and runs one."""
    if program in ("docker-compose", "podman-compose"):
        program, arguments = "docker", ["compose", *arguments]
    if program.startswith("git-"):
        return Wrapped(["git", program[4:], *arguments])
    if program == "python" and arguments[1:] and arguments[0] == "-m":
        is_program = arguments[1] in words("pip pipx uv awscli anvil_jev_launcher")
        return Wrapped(arguments[1:]) if is_program else None
    if program in _WITH_SUBCOMMANDS:
        for _ in range(2):
            rest = options_of(arguments, f"{_GLOBAL} --directory", leading=True).operands
            if program in _WRAPPERS or not rest:
                break
            program, arguments = f"{program}/{rest[0]}", rest[1:]
    wrapper = _WRAPPERS.get(program)
    return _command_of(program, wrapper, arguments) if wrapper else None


def _command_of(program: str, wrapper: _Wrapper, arguments: Sequence[str]) -> Wrapped | None:
    is_su = program in words("su runuser sg") and words("-- -u").isdisjoint(arguments)
    options = options_of(arguments, wrapper.valued, leading=not is_su)
    rest = options.operands[wrapper.skips :]
    if is_su:
        # `sg` alone takes its command as an operand.
        rest = ["sh", "-c", *rest[1:]] if program == "sg" and rest[1:] else []
    if wrapper.skips or rest[:1] == ["-"]:
        later = options_of(rest[1:] if rest[:1] == ["-"] else rest, wrapper.valued, leading=True)
        options.flags.extend(later.flags)
        rest = later.operands
    if program == "su" and not is_su and rest[1:]:
        rest = ["sh", *(each for each in rest[1:] if each != "--")]
    if program in words("mise/exec aws-vault/exec") and "--" in rest:
        rest = rest[rest.index("--") + 1 :]
    if options.has("--help --version") or (
        options.has(wrapper.inert) and not (wrapper.remote and rest)
    ):
        return None
    if scripts := options.values(wrapper.script):
        rest = ["sh", "-c", " ".join((scripts[-1], *rest))]
    elif wrapper.joins and rest and not (program == "watch" and options.has("-x --exec")):
        rest = ["sh", "-c", " ".join(rest)]
    elif entry := options.values("--entrypoint"):
        rest = [entry[-1], *rest]
    elif not rest and (wrapper.opens_shell or (program == "sudo" and options.has("-i -s"))):
        rest = ["sh"]
    folder = options.last(wrapper.folder)
    return Wrapped(rest, folder, wrapper.remote) if rest else None


def scripts_of(program: str, arguments: Sequence[str]) -> list[str]:
    """The shell commands that are given to a program as the values of its flags."""
    flags = _SCRIPT_FLAGS.get(program)
    values = options_of(arguments, flags).values(flags) if flags else []
    return [each.removeprefix("exec=") for each in values]


def embedded(program: str, arguments: Sequence[str]) -> Sequence[str]:
    """A plainly risky command among the arguments of what may be a wrapper that is not listed."""
    if program not in _TAKES_TEXT:
        for at, word in enumerate(arguments):
            if re.match(_RISKY, "\0".join((word.rpartition("/")[2], *arguments[at + 1 : at + 2]))):
                return arguments[at:]
    return ()


def per_item(
    program: str, arguments: Sequence[str], stdin: str, budget: Budget
) -> Iterator[list[str]]:
    """The commands that `xargs` or `parallel` makes of its input."""
    valued = (
        "-I -J -n -P -L -s -d -E -a -j -R -S -N --jobs --max-args --max-procs --max-chars "
        "--delimiter --arg-file --timeout --delay --colsep --joblog --halt --results"
    )
    options = options_of(arguments, valued, leading=True)
    template, hole = options.operands, options.last("-I -J --replace") or "{}"
    items = re.findall(r"[^\n\0]+", UNKNOWN if options.has("-a --arg-file") else stdin)
    if program == "parallel":
        if at := next((at + 1 for at, each in enumerate(template) if each[:3] == ":::"), 0):
            items = [UNKNOWN] if "::::" in template else template[at:]
            template = template[: at - 1]
        line = " ".join(map(quoted, template) if options.has("-q --quote") else template)
        line = re.sub(r"\{\d*[./]*\}", "{}", line)
        # With no command, each item is one.
        items = [quoted(each) for each in items] if line and line != hole else items
        template = ["sh", "-c", line if hole in line else f"{line} {hole}"]
    elif not options.has("-I -J -i --replace"):
        if not options.has("-0 --null -d --delimiter"):
            items = [*map("".join, re.findall(r"'([^']*)'|\"([^\"]*)\"|(\S+)", " ".join(items)))]
        yield [*(template or ["echo"]), *items]
        return
    for item in items:
        yield filled(template, hole, item, budget)


def filled(template: Sequence[str], hole: str, item: str, budget: Budget) -> list[str]:
    budget.spend(sum(len(word) + word.count(hole) * len(item) for word in template))
    return [word.replace(hole, item) for word in template]
