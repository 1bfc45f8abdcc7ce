"""Whatever a host's files hold, install adds only ours and uninstall gives back every byte."""

import json
import tomllib

import tomlkit
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from returns.result import Failure

from core.hosts import host_named
from core.install.hooks import hooks_in
from core.install.installer import HostConfig
from core.install.launch import Launch
from core.install.locations import Environment
from core.reasons import collect
from core.settings import parse_settings

NAME, OTHER_NAME = "anvil-jev-0123abcd", "anvil-jev-99999999"
AWKWARD = st.text(st.sampled_from("a\"'\\[]{}#=,:. \n\té\u2028"), max_size=6)
VALUES = st.recursive(
    st.booleans() | st.integers(-9, 9) | AWKWARD,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(AWKWARD, inner, max_size=2),
    max_leaves=4,
)
TABLES = st.dictionaries(AWKWARD, VALUES, max_size=2)
GROUPS = st.lists(
    st.fixed_dictionaries({}, optional={"hooks": st.lists(TABLES, max_size=2)}), max_size=2
)
EVENTS = st.dictionaries(st.sampled_from(["PreToolUse", "UserPromptSubmit", "Other"]), GROUPS)
SERVERS = st.dictionaries(AWKWARD, TABLES, max_size=2)
TOML_LINES = st.sampled_from(
    ["", "# it's [x]", 'k{} = """\n[t]\\"""\n"""""', "k{} = '''\n#'''''", "k{} = [\n[1], # ']\n]"]
)
# What goes at a file's start, and at its end.
FEATURES = st.sampled_from(
    [
        ("", ""),
        ("", "[features]\n"),
        ("", "[features] # mine\nplugins = false\n"),
        ("", "[features.inner]\non = true\n"),
        ("", "[features]\n  'daemon_auto_start'=true # mine\nplugins = false\n"),
        ("", "[features]\ndaemon_auto_start = false\n"),
        ("features.plugins = false\n", ""),
        ("features.daemon_auto_start = true\n", ""),
        ("features = {}\n", ""),
        ("features = { plugins = false } # mine\n", ""),
        ("features = {a = true, daemon_auto_start = true}\n", ""),
    ]
)
LAUNCHES = st.builds(
    Launch, st.sampled_from(["/p", "C:\\a b\\é.exe"]), *[st.sampled_from([None, "/it's"])] * 2
)


@st.composite
def saved(draw, text):
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    text = text.rstrip("\n") + draw(st.sampled_from(["", "\n", "\n\n"]))
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", line_end)


@st.composite
def json_files(draw, key, values):
    document = draw(st.fixed_dictionaries({}, optional={"a": VALUES, key: values, "z": VALUES}))
    style = {
        "indent": draw(st.sampled_from([None, 0, 2, "\t"])),
        "separators": draw(st.sampled_from([None, (",", ":"), (" , ", " : ")])),
        "ensure_ascii": draw(st.booleans()),
    }
    return draw(st.none() | saved(json.dumps(document, **style)))


@st.composite
def toml_files(draw):
    lines = [line.format(n) + "\n" for n, line in enumerate(draw(st.lists(TOML_LINES, max_size=3)))]
    document = draw(st.fixed_dictionaries({}, optional={"a": VALUES, "mcp_servers": SERVERS}))
    first, last = draw(FEATURES)
    return draw(st.none() | saved(first + "".join(lines) + tomlkit.dumps(document) + last))


HOOK_FILES = json_files("hooks", EVENTS)
HOMES = st.tuples(
    st.just("claude-code"), json_files("mcpServers", SERVERS), HOOK_FILES
) | st.tuples(st.just("codex"), toml_files(), HOOK_FILES)


# No disk, and each file goes by its bare name.
NOWHERE = Environment(
    variables={},
    home="",
    platform="linux",
    path=lambda *parts: parts[-1],
    exists=lambda _: False,
    real_path=str,
    names_in=lambda _: [],
    is_listening=lambda _: False,
)


def holding(config, texts):
    files = collect(file.holding(text) for file, text in zip(config.files, texts, strict=True))
    return files.map(lambda files: replace(config, files=files))


def texts_of(config):
    return [file.text for file in config.files]


def carry_out(config, edits):
    changes = {edit.file.path: edit.apply(edit.file.text).unwrap() for edit in edits}
    after = holding(config, [changes[file.path].after for file in config.files])
    return after.unwrap(), lambda path: changes[path].empties


def jev(on_failure):
    return parse_settings({"jev": {"tool_guard": {"on_failure": on_failure}}}).unwrap().jev


def parse(host, *texts):
    installer = host_named(host).installer()
    server, hooks = installer.files(NOWHERE)
    files = replace(server, path="server"), replace(hooks, path="hooks")
    return holding(HostConfig(host, host, installer, NOWHERE, files), texts)


@given(HOMES, LAUNCHES, LAUNCHES)
def test_install_reinstall_and_uninstall_restore_the_files(files, first, second):
    original = parse(*files).unwrap()
    found, empties = carry_out(original, original.installing(first, jev("warn"), NAME))
    again = found.installing(first, jev("warn"), OTHER_NAME)
    assert texts_of(carry_out(found, again)[0]) == texts_of(found)
    found, _ = carry_out(found, found.installing(second, jev("block"), OTHER_NAME))

    assert found.files[0].installed(NAME)["command"] == second.python
    before, after = (dict(hooks_in(each.files[1].document)) for each in (original, found))
    assert before.items() <= after.items()
    assert texts_of(carry_out(found, found.uninstalling(empties))[0]) == texts_of(original)


@given(HOMES, LAUNCHES, st.lists(st.booleans(), min_size=1, max_size=4))
def test_switching_between_server_and_process_hooks_restores_the_files(files, launch, choices):
    found = original = parse(*files).unwrap()
    receipts = {"server": {}, "hooks": {}}
    for served in choices:
        edits = found.installing(launch, jev("block"), NAME, receipts.get, allow_optional=served)
        found, empties = carry_out(found, edits)
        receipts = {path: {**kept, **empties(path)} for path, kept in receipts.items()}
        assert (found.server is not None, found.launch) == (served, launch)
        assert (NAME in "".join(filter(None, texts_of(found)))) == served
    assert texts_of(carry_out(found, found.uninstalling(receipts.get))[0]) == texts_of(original)


@given(toml_files().filter(bool), LAUNCHES)
def test_the_rest_of_codexs_config_means_what_it_did(text, launch):
    original = parse("codex", text, None).unwrap()
    found, _ = carry_out(original, original.installing(launch, jev("warn"), NAME))
    document = found.files[0].document
    del document["mcp_servers"][NAME]
    theirs = tomllib.loads(text.removeprefix("\ufeff"))
    features = theirs.get("features", {}) | {"daemon_auto_start": False}
    assert document == {"mcp_servers": {}} | theirs | {"features": features}


@given(st.sampled_from(["claude-code", "codex"]), AWKWARD, AWKWARD | json_files("hooks", VALUES))
def test_any_text_is_edited_or_refused_by_name(host, server, hooks):
    found = parse(host, server, hooks)
    if isinstance(found, Failure):
        assert found.failure().detail.startswith(("server: ", "hooks: "))
    else:
        edits = found.unwrap().installing(Launch("/p"), jev("warn"), NAME)
        assert carry_out(found.unwrap(), edits)[0].files[1].installed(NAME)
