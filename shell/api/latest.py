"""Advice on the newest input only, for a voice pipeline that must never wait.

At most one call runs and one waits. There is no thread while Jev is off or idle.
"""

import threading
from typing import Self

from msgspec.structs import replace
from returns.result import Failure, Success

from core.catalog import CapabilityName
from core.gate.freshness import SUPERSEDED
from core.gate.policy import intend
from core.results.annotation import Annotation
from shell.api.run import ask_admitted
from shell.deadline import Cancellation
from shell.effects import REAL, Effects
from shell.pipeline.admission import Admission, Call, admit
from shell.pipeline.observing import Observer, report
from shell.settings.config_file import Config


class LatestAdvisor:
    """Takes `run`'s arguments, for every input that it is given. Use it as a context manager."""

    def __init__(
        self,
        capability: CapabilityName = "voice_intent",
        *,
        config: Config = None,
        allow_export: bool = False,
        timeout_seconds: float | None = None,
        effects: Effects | None = None,
        observer: Observer | None = None,
    ) -> None:
        intent = intend(capability, allow_export=allow_export)
        self._call = Call(intent, config, timeout_seconds, None, effects or REAL, observer)
        self._changed = threading.Condition()
        self._worker: threading.Thread | None = None
        self._working = self._closed = False
        self._cancellation = Cancellation()
        self._waiting: tuple[Admission, object] | None = None
        self._admission: Admission | None = None
        self._annotation: Annotation | None = None

    def submit(self, source: object) -> None:
        """Supersede whatever came before. This reads the settings, and waits for nothing else."""
        cancellation = Cancellation()
        admitted = admit(replace(self._call, cancellation=cancellation))
        with self._changed:
            if self._closed:
                return
            self._supersede()
            self._cancellation = cancellation
            match admitted:
                case Success(admission):
                    self._admission, self._waiting = admission, (admission, source)
                case Failure(annotation):
                    self._annotation = annotation
                    self._changed.notify_all()
                    return
            # A thread does not survive a fork.
            if not (self._working and self._worker and self._worker.is_alive()):
                self._working = True
                self._worker = threading.Thread(target=self._work, name="anvil-jev")
                self._worker.start()

    def latest(self, wait: float = 0.0) -> Annotation | None:
        """The newest input's annotation, or None if it is not ready within `wait` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._annotation or not self._admission, wait)
            annotation, admission = self._annotation, self._admission
        if annotation and annotation.used and admission:
            annotation = annotation.provided(admission.check_current())
            # Kept, so that switching on again does not revive it.
            self._publish(admission, annotation)
        return annotation

    def close(self) -> None:
        """Stop the call in flight, and wait for its thread to end. Later input is ignored."""
        with self._changed:
            self._closed = True
            self._supersede()
            self._changed.notify_all()
            worker = self._worker
        if worker and worker is not threading.current_thread():
            worker.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _supersede(self) -> None:
        self._cancellation.cancel()
        self._waiting = self._admission = self._annotation = None

    def _next_job(self) -> tuple[Admission, object] | None:
        with self._changed:
            job, self._waiting = self._waiting, None
            self._working = job is not None
            return job

    def _publish(self, admission: Admission, annotation: Annotation) -> bool:
        """False when a newer input has come."""
        with self._changed:
            if admission is not self._admission:
                return False
            self._annotation = annotation
            self._changed.notify_all()
            return True

    def _work(self) -> None:
        while job := self._next_job():
            admission, source = job
            annotation = ask_admitted(admission, source)
            newest = self._publish(admission, annotation)
            report(self._call.observer, annotation if newest else annotation.refused(SUPERSEDED))
