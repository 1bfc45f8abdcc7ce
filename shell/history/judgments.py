"""Looks up an entry of the history: its rules, its call, and what would quieten it."""

import os

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.history.judgment import FoundCall, Judgment, Quietening
from core.history.quietening import Part, quietening_for, sentence_of
from core.history.record import HistoryEntry, Record
from core.history.selection import is_flagged
from core.hosts import HOSTS, host_named
from core.hosts.archive import PastCall
from core.hosts.host import Host
from core.reasons import recover
from shell.history import transcripts
from shell.history.past_calls import GUARD, parts_of, text_for
from shell.history.times import in_local_time, in_utc
from shell.settings import config_file
from shell.settings.config_file import Config


class _Found(Struct, frozen=True):
    host: Host
    transcript: str
    call: PastCall


def look_up(entry: HistoryEntry, config: Config) -> Judgment:
    record, settings = entry.record, config_file.load_leniently(config)
    located = _locate(record)
    call = project = None
    parts: tuple[Part, ...] = ()
    if found := located.value_or(None):
        is_exact = found.call.id == record.call_id
        # `rule add` takes no project that is gone.
        project = found.call.project if os.path.isdir(found.call.project) else None
        read = parts_of(found.host, found.call, settings)
        texts = read.map(lambda each: "\n".join(text_for(part, settings) for part in each))
        text = recover(texts, lambda why: f"(not shown) {why.detail}")
        call = FoundCall(found.transcript, found.call.cwd, text, is_exact)
        parts = read.value_or(()) if is_exact else ()
    quietening = Quietening()
    if record.capability == GUARD and is_flagged(record):
        by_jev = record.decision is not None and record.decision.basis == "jev"
        own = getattr(settings.jev, GUARD)
        quietening = quietening_for(record.rules, parts, project, own, by_jev=by_jev)
    return Judgment(
        entry=entry,
        when=f"{in_local_time(record.at):%a %Y-%m-%d %H:%M:%S %Z}",
        rules={rule: sentence_of(rule) for rule in record.rules},
        call=call,
        missing=located.swap().value_or(""),
        quietening=quietening,
    )


def _locate(record: Record) -> Result[_Found, str]:
    """A failure says why the call cannot be shown."""
    host = host_named(record.host) if record.host in HOSTS else None
    if host and not host.archive:
        return Failure(f"The history keeps no text, and {host.title}'s transcripts are not read.")
    if not (host and host.archive and record.session_id and (record.call_id or record.tool)):
        return Failure("This entry is not an agent's tool call, and the history keeps no text.")
    archive, ended = host.archive(), in_utc(record.at)
    running: list[_Found] = []
    paths = []
    for path in transcripts.files_of_session(archive, record.session_id):
        paths.append(path)
        latest = None
        for _, call in transcripts.calls_in(path, transcripts.Gaps()):
            if call.id == record.call_id:
                return Success(_Found(host, path, call))
            if call.at <= ended:
                latest = call
        if latest and latest.is_wrapper:
            running.append(_Found(host, path, latest))
    if running:
        return Success(max(running, key=lambda each: each.call.at))
    if paths:
        return Failure(f"The call is not in its session's transcript, {paths[0]}.")
    folder, *_ = transcripts.folders_of(archive)
    return Failure(
        f"The transcript is gone: {host.title} has none of session {record.session_id} in {folder}."
    )
