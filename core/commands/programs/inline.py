"""What code given to Python, Node, Perl, Ruby and their like does, as far as its calls show.

This is no parser. It finds well-known calls outside strings and comments, and reads the paths and
commands that are written in them, or in a variable that was set to one.
"""

import re
from typing import Final

from msgspec import Struct

from core.commands import marks
from core.commands.budget import Budget
from core.commands.description import FileAccess
from core.commands.expansion import is_secret_variable
from core.commands.marks import UNKNOWN, derived_from
from core.commands.programs.options import by_program, quoted, words
from core.parsing.paths import from_home

_CALLS: Final = by_program(
    {
        "rmtree rm_rf rm_r remove_tree remove_dir remove_entry remove_entry_secure removeSync "
        "rimraf rimrafSync emptyDirSync": "delete tree",
        "remove unlink unlinkSync rm rmSync rmdir rmdirSync rm_f delete removedirs": "delete",
        "open openSync fopen": "open",
        "read_text read_bytes readFile readFileSync readTextFile readTextFileSync read readlines "
        "createReadStream file_get_contents readfile": "read",
        "write_text write_bytes writeFile writeFileSync writeTextFile writeTextFileSync write "
        "appendFile appendFileSync createWriteStream file_put_contents "
        "truncate truncateSync": "write",
        "rename renameSync move mv": "move",
        "copy copy2 copyfile copyFile copyFileSync copytree cp cpSync": "copy",
        "chmod chmodSync": "chmod",
        "system popen Popen run call check_call check_output getoutput getstatusoutput execSync "
        "execFile execFileSync spawn spawnSync shell_exec passthru execute execvp execv "
        "execl execlp": "run",
        "exec eval Function instance_eval runInThisContext": "evaluate",
    }
)
# Too common as the names of other things to count, except on one of `_FILE_MODULES`.
_AMBIGUOUS = words("remove delete read write readlines copy move rename truncate run call execute")
_FILE_MODULES = words("os shutil subprocess sp File IO FileUtils fs fse Deno Bun promises")
_STRING = r"""'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|(['"`])(?>[^\\]|\\.?)*?(?:\1|\Z)"""
_HOME = (
    r"Path\.home\(\)|(?:os\.|require\(\0\d+\0\)\.)?homedir\(\)|Dir\.home|process\.env\.HOME\b"
    r"|\$ENV\{HOME\}"
)
_DOWNLOADS = (
    r"urlopen|requests\.get|httpx\.get|\bfetch\(|https?\.get|Net::HTTP|LWP::|URI\.open|\.recv\("
)
_DECODES = r"b(?:16|32|64|85)decode|atob|decode64|base64_decode|decode_base64|fromhex|unhexlify"
_READS_STDIN = r"(?i)stdin|\binput\(|<>|\$_\b|readFileSync\(0|open\(0|\$[01]\b"
_ENVIRONMENT = (
    r"(?:os\.environ|process\.env)(?!\[|\.(?!items|copy))|%ENV\b|\bENV\.(?:to_h|each|inspect)"
)
_FORK_LOOP = (
    r"\bfork(?:\(\))? while\b|\b(?:while ?\(?(?:True|true|1)\)?|loop)[\s:{]{1,20}(?:os\.)?fork\b"
)
_LONGEST_CALL = 400


class Effects(Struct, frozen=True):
    files: list[FileAccess]
    # Shell commands that it runs.
    scripts: list[str]
    # The origins of the text that it evaluates as code, and of the text that it prints.
    evaluates: str
    origins: str


class _Code:
    """Code with its comments gone, and each string replaced by its number between NULs."""

    def __init__(self, language: str, text: str, home: str) -> None:
        self.home, self.language = home, language
        self.strings: list[str] = []
        self.scripts: list[str] = []
        self.variables: dict[str, str] = {}
        comment = (
            r"//[^\n]*" if language in words("node bun deno tsx ts-node") else r"(?<!\$)#[^\n]*"
        )
        quoted = r"|(?:%x|\bqx)[({][^)}]{0,400}[)}]" if language in ("ruby", "perl") else ""
        self.text = re.sub(f"(?s){_STRING}|{comment}{quoted}", self._lift, text.replace("\0", ""))
        for name, alias in re.findall(r"import (\w+) as (\w+)", self.text)[:8]:
            self.text = re.sub(rf"(?<![\w.\0]){alias}(?=[.(])", name[:20], self.text)
        self.scripts += self.strings_in("".join(re.findall(r"\0\d+\0 ?\| ?getline", self.text)))
        for found in re.finditer(r"(?<![\w.])(\w+) ?= ?([^=;\n][^;\n]{0,200})", self.text):
            self.variables[found[1]] = self.path_in(found[2])

    def _lift(self, found: re.Match[str]) -> str:
        text = found[0]
        if text[0] in "#/":
            return ""
        if text[0] in "%q" or (text[0] == "`" and self.language in words("ruby perl php")):
            self.scripts.append(text[1:-1] if text[0] == "`" else text[3:-1])
        quotes = 3 if text[:3] in ("'''", '"""') else 1
        self.strings.append(re.sub(r"\\(['\"\\])", r"\1", text[quotes:-quotes]))
        return f"\0{len(self.strings) - 1}\0"

    def strings_in(self, expression: str) -> list[str]:
        return [self.strings[int(number)] for number in re.findall(r"\0(\d+)\0", expression)]

    def path_in(self, expression: str) -> str:
        """The pieces that are written in an expression, joined. Empty if it starts with none."""
        pieces = []
        for found in re.finditer(rf"({_HOME})|\0(\d+)\0|(?<![\w.])(\w+)\b(?![(.\0\[])", expression):
            if found[2]:
                text = self.strings[int(found[2])]
                is_home = text == "HOME" and "env" in expression.lower()
                pieces.append("~" if is_home else "" if text in ("fs", "os", "path") else text)
            else:
                pieces.append("~" if found[1] else self.variables.get(found[3]) or UNKNOWN)
        path = "/".join(filter(None, pieces))[:_LONGEST_CALL]
        if path.startswith(UNKNOWN):
            return ""
        return from_home(path, self.home)

    def arguments_at(self, start: int) -> list[str]:
        """Those of the call whose name ends at `start`, with or without parentheses."""
        text = self.text[start : start + _LONGEST_CALL].lstrip(" ").removeprefix("(")
        found, depth, begun = [], 0, 0
        for sign in re.finditer(r"[][(){},;]|\Z", text):
            depth += 1 if sign[0] in ("(", "[", "{") else -1 if sign[0] in (")", "]", "}") else 0
            if depth < 0 or sign[0] in (";", "") or (depth == 0 and sign[0] == ","):
                found.append(text[begun : sign.start()])
                begun = sign.end()
                if sign[0] != ",":
                    break
        return found

    def receiver_at(self, end: int) -> str:
        """The path of `Path(...)` in `Path(...).unlink()`, or of a variable in that place."""
        before = self.text[max(0, end - 120) : end]
        if made := re.search(r"\(?(?:pathlib\.)?Path(?:name\.new|\.home)?\([^;\n=]*\)\.\Z", before):
            return self.path_in(made[0])
        named = re.search(r"(?<!\w)(\w+)\.\Z", before)
        return self.variables.get(named[1], "") if named else ""


def effects_of(language: str, text: str, stdin: str, home: str, budget: Budget) -> Effects:
    budget.spend(len(text))
    code = _Code(language, text, home)
    files: list[FileAccess] = []
    is_fetched = re.search(_DOWNLOADS, code.text) or (
        "file_get_contents" in code.text and any("://" in each for each in code.strings)
    )
    is_decoded = re.search(_DECODES, code.text) or "base64" in code.strings
    origins = (marks.DOWNLOADED if is_fetched else "") + (marks.DECODED if is_decoded else "")
    inputs = origins + (stdin if re.search(_READS_STDIN, code.text) else "")
    # A socket joined to a process's input.
    is_joined = re.search(r"(?i)socket|fsockopen|net\.connect", code.text) and any(
        each.startswith(("/bin/sh", "/bin/bash")) or each in ("sh", "bash") for each in code.strings
    )
    evaluates = derived_from(code.text, marks.DOWNLOADED if is_joined else "")
    if re.search(_FORK_LOOP, code.text):
        code.scripts.append("while true; do fork & done")
    if re.search(_ENVIRONMENT, code.text):
        origins += marks.ENVIRONMENT
    elif "env" in code.text.lower() and any(
        map(is_secret_variable, re.findall(r"\b[A-Z_]+\b", text))
    ):
        origins += marks.SECRET_VARIABLE
    for call in re.finditer(
        r"(?<!\w)(?:(\w+)(?:\.|::))??(\w+)\b(?= ?[(\0]| [$<]|\)|\s*\Z)", code.text
    ):
        owner, name = call[1], call[2]
        action = _CALLS.get(name)
        if not action or (name in _AMBIGUOUS and owner and owner not in _FILE_MODULES):
            continue
        budget.spend(_LONGEST_CALL // 4)
        arguments = code.arguments_at(call.end())
        if action in ("run", "evaluate"):
            command = _command(code, arguments)
            # `model.eval()` and `pattern.exec(text)` run no code.
            is_method = code.text.endswith(".", 0, call.start(2)) and owner != "vm"
            if command and (action == "run" or (name == "exec" and language != "python")):
                code.scripts.append(command)
            elif command and not is_method:
                with budget:
                    inner = effects_of(language, command, stdin, home, budget)
                files += inner.files
                code.scripts += inner.scripts
                evaluates = derived_from(evaluates, inner.evaluates)
            elif (action == "evaluate" and not is_method) or name in ("system", "execSync"):
                evaluates = derived_from(evaluates, inputs)
            continue
        paths = [code.path_in(each) for each in arguments[:2]]
        if language == "python" and (receiver := code.receiver_at(call.start(2))):
            paths, arguments = [receiver, *paths], ["", *arguments]
        elif name in _AMBIGUOUS and not owner and language != "perl":
            continue
        files += _accesses(action, [*paths, "", ""], code, arguments)
    return Effects([each for each in files if each.path], code.scripts, evaluates, origins)


def _command(code: _Code, arguments: list[str]) -> str:
    """A string is a command line, and several are its words."""
    arguments = [each.removeprefix("args=") for each in arguments]
    listed = [each for each in arguments if not re.match(r"\s*(?:\w+\s*=|\{)", each)]
    if not listed or not re.match(r"\s*[\[(]?\s*[a-z]?\0", listed[0]):
        return code.variables.get(listed[0].strip(), "") if listed else ""
    strings = code.strings_in(",".join(listed))
    if len(listed) == 1 and "[" not in listed[0]:
        return "".join(strings) + (UNKNOWN if re.search(r"\+\s*[^\0\s]", listed[0]) else "")
    return " ".join(map(quoted, strings))


def _accesses(action: str, paths: list[str], code: _Code, arguments: list[str]) -> list[FileAccess]:
    first, second = paths[:2]
    match action:
        case "delete" | "delete tree":
            recursive = action == "delete tree" or "recursive" in "".join(arguments)
            return [FileAccess("delete", first, recursive)]
        case "open":
            modes = code.strings_in(",".join(arguments[1:2]))
            if code.language == "perl":
                text = "".join(code.strings_in(",".join(arguments)))
                return [FileAccess("write" if text[:1] == ">" else "read", text.lstrip("<> "))]
            writes = any(re.fullmatch(r"[rbt]*[wax+][bt+]*", mode) for mode in modes)
            return [FileAccess("write" if writes else "read", first)]
        case "move" | "copy":
            taken = FileAccess("move" if action == "move" else "read", first, recursive=True)
            return [taken, FileAccess("write", second)]
        case "chmod":
            return [FileAccess("chmod", first or second)]
    return [FileAccess("read" if action == "read" else "write", first)]
