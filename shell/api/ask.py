"""`ask`: the `judge` capability, with questions that a class declares and answers typed by it."""

from core.protocol.declared import Q, questions_of
from core.results.asked import Asked, typed_result
from shell.api.run import run
from shell.effects import Effects
from shell.pipeline.admission import Generation
from shell.pipeline.observing import Observer
from shell.pipeline.sources import judge_input
from shell.settings.config_file import Config


def ask(
    questions: type[Q],
    state: object,
    *,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
) -> Asked[Q]:
    """Ask Jev every question of a class about `state`, in one request.

    Args:
        questions: Your subclass of `Questions`. Anything else is a `TypeError`, and nothing else is
            ever raised: without a usable answer, the result's `answers` is None.
        state: Text, an object or a list, a `Path` to a text, or a function that returns the state.
            The other arguments are `run`'s.
    """
    annotation = run(
        "judge",
        judge_input(state, questions_of(questions)),
        config=config,
        allow_export=allow_export,
        disabled=disabled,
        timeout_seconds=timeout_seconds,
        generation=generation,
        effects=effects,
        observer=observer,
    )
    return typed_result(questions, annotation)


async def ask_async(
    questions: type[Q],
    state: object,
    *,
    config: Config = None,
    allow_export: bool = False,
    disabled: bool = False,
    timeout_seconds: float | None = None,
    generation: Generation | None = None,
    effects: Effects | None = None,
    observer: Observer | None = None,
) -> Asked[Q]:
    """As `ask`, and it can be cancelled as `run_async` can."""
    # A program that only calls `ask` does not pay for importing asyncio.
    from shell.api.run_async import run_async

    annotation = await run_async(
        "judge",
        judge_input(state, questions_of(questions)),
        config=config,
        allow_export=allow_export,
        disabled=disabled,
        timeout_seconds=timeout_seconds,
        generation=generation,
        effects=effects,
        observer=observer,
    )
    return typed_result(questions, annotation)
