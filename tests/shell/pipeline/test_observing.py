import msgspec
import pytest

import shell
from shell.testing import ScriptedProvider, Spies, enabling
from tests.support.fake_secrets import github_token
from tests.support.samples import sample

WORD = "zqxprivate"
NAME = "skill_suggestion"
ON = {"config": enabling(NAME), "allow_export": True}


def private_input():
    candidates = [{"id": WORD, "description": WORD}]
    return {"intent": f"{WORD} {github_token()}", "candidates": candidates}


@pytest.mark.parametrize(
    "provider",
    [
        ScriptedProvider({"selection": WORD}),
        ScriptedProvider(status=500, body=WORD.encode()),
        ScriptedProvider(body=f'{{"model": "{WORD}"}}'.encode()),
    ],
)
def test_a_record_says_what_left_and_holds_no_text(provider):
    records = []
    annotation = shell.run(
        NAME,
        private_input(),
        **ON,
        generation=lambda: WORD,
        effects=Spies(provider, key=f"key-{WORD}-0000").effects,
        observer=records.append,
    )
    (record,) = records
    assert (record.capability, record.reason, record.requests) == (NAME, annotation.reason, 1)
    assert record.bytes_sent == shell.preview(NAME, private_input()).size
    assert (record.masked, record.input_digest) == ({"github_token": 1}, None)
    assert WORD not in repr(record) + msgspec.json.encode(record).decode()


@pytest.mark.parametrize("observer", [lambda record: record.masked.clear(), lambda _: 1 / 0, str])
def test_an_observer_cannot_change_a_result(observer):
    annotation = shell.run(NAME, private_input(), **ON, effects=Spies().effects, observer=observer)
    assert (annotation.used, annotation.masked) == (True, {"github_token": 1})


def test_a_blocked_call_is_recorded_and_one_that_is_off_is_not():
    records = []
    shell.run(NAME, sample(NAME), config={}, observer=records.append)
    shell.run(NAME, sample(NAME), config=enabling(NAME), observer=records.append)
    assert [(each.reason, each.requests) for each in records] == [("export_permission_required", 0)]


def test_a_call_ended_by_ctrl_c_is_recorded_as_sent():
    def interrupt():
        raise KeyboardInterrupt

    records, effects = [], Spies(ScriptedProvider(during=interrupt)).effects
    with pytest.raises(KeyboardInterrupt):
        shell.run(NAME, sample(NAME), **ON, effects=effects, observer=records.append)
    assert [(each.reason, each.requests) for each in records] == [("superseded", 1)]
