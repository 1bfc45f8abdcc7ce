"""`verify`: whether a result is still current. It reads what it is given, and no key."""

from collections import defaultdict
from functools import partial

from msgspec import Struct
from returns.result import Failure, Result, Success

from core.gate import policy
from core.parsing.jsondata import Json
from core.reasons import Refusal, is_successful, recover
from core.results import saved_batches
from core.results.annotation import Annotation, WireAnnotation
from core.results.audit import Audit, Item, parse_items
from core.results.saved_batches import (
    NOT_IN_THE_INPUT,
    SavedBatch,
    SavedCriterion,
    SavedItem,
    VerifiedItem,
    verified,
)
from core.results.verification import Verification, compare, parse_saved
from core.settings import Settings
from shell.pipeline import sources
from shell.pipeline.admission import Generation, Questions, check_generation
from shell.pipeline.planning import plan_locally
from shell.settings import config_file
from shell.settings.config_file import Config, Loaded
from shell.settings.overrides import active_override


def verify(
    annotation: object,
    source: object,
    *,
    questions: Questions = None,
    config: Config = None,
    generation: Generation | None = None,
) -> Verification:
    """Compare an annotation with `source` and the settings as they are now.

    `annotation` is an `Annotation`, its `to_dict()`, or a `Path` to either that or the output of
    `--json`. An `Annotation` also knows whether the settings were changed and changed back, and
    which generation it belongs to, so pass the `config` and `generation` that made it, and any
    `questions` of your own.

    An audit or an assessment is taken in the same forms, and its result has `items`.
    """
    loaded = config_file.load(config)
    found: Result[Verification, Refusal] = Result.do(
        verification
        for settings in loaded.settings
        for held in _find(annotation, settings)
        for verification in _Verifier(loaded, settings, generation, questions).check(held, source)
    )
    return recover(found, lambda refusal: Verification(refusal=refusal))


def _find(given: object, settings: Settings) -> Result[WireAnnotation | SavedBatch, Refusal]:
    if isinstance(given, Annotation):
        return Success(given)
    if isinstance(given, Audit):
        return Success(SavedBatch(_items_of(given)))
    if isinstance(given, Struct):
        from core.prd.assessment import Assessment

        if isinstance(given, Assessment):
            criteria = (SavedCriterion(c.id, c.line, c.text, c.request) for c in given.criteria)
            named = given.coverage.named_sections
            return Success(SavedBatch(_items_of(given.audit), tuple(criteria), named))
    saved = sources.read_locally(given, settings, saved_batches.SAVED_BYTES)
    # Two files are read, and the reader's own words do not say which one this is.
    named_file = saved.alt(lambda why: Refusal(why.reason, f"The annotation: {why.detail}"))
    return named_file.map(saved_batches.without_envelope).bind(_parse)


def _items_of(audit: Audit) -> tuple[SavedItem, ...]:
    return tuple(SavedItem(item.id, item.annotation) for item in audit.items)


def _parse(saved: Json) -> Result[WireAnnotation | SavedBatch, Refusal]:
    return saved_batches.parse_batch(saved) if saved_batches.is_batch(saved) else parse_saved(saved)


class _Verifier(Struct, frozen=True):
    loaded: Loaded
    settings: Settings
    generation: Generation | None
    questions: Questions

    def check(
        self, held: WireAnnotation | SavedBatch, source: object
    ) -> Result[Verification, Refusal]:
        if isinstance(held, WireAnnotation):
            return self._annotation(held, source)
        if held.criteria is not None:
            return self._assessment(held, source)
        items = sources.read_locally(source, self.settings).bind(parse_items)
        return items.map(partial(self._audit, held))

    def _annotation(self, held: WireAnnotation, source: object) -> Result[Verification, Refusal]:
        # Consent to export was given for the call itself, and is not asked for again.
        intent = policy.intend(held.capability, allow_export=False)
        if intent.capability is None:
            return Success(Verification({"completed": False}))
        settings, loaded = self.settings, self.loaded
        plan = plan_locally(intent.capability, source, settings, questions=self.questions)
        if plan.input_digest is None:
            return Failure(plan.requests.failure())
        checks = compare(held, plan.input_digest, plan.requests.value_or(()), settings.jev.model)
        switches = policy.check_switches(loaded.settings, intent, active_override())
        checks["enabled"] = is_successful(switches)
        if isinstance(held, Annotation) and (snapshot := held.snapshot):
            checks["settings"] = (snapshot.settings, snapshot.stamp) == (settings, loaded.stamp)
            checks["generation"] = is_successful(check_generation(snapshot, self.generation))
        return Success(Verification(checks))

    def _item(self, held: WireAnnotation, now: Item | None) -> Verification:
        """One bad input leaves the other items whole, as in the audit itself."""
        if not held.used:
            return Verification({"completed": False})
        if now is None or now.capability != held.capability:
            return NOT_IN_THE_INPUT
        return self._annotation(held, now.input).value_or(NOT_IN_THE_INPUT)

    def _audit(self, held: SavedBatch, items: tuple[Item, ...]) -> Verification:
        now, asked = {item.id: item for item in items}, {item.id for item in held.items}
        return verified(
            (VerifiedItem(i.id, self._item(i.annotation, now.get(i.id))) for i in held.items),
            (VerifiedItem(name, NOT_IN_THE_INPUT) for name in now if name not in asked),
        )

    def _assessment(self, held: SavedBatch, source: object) -> Result[Verification, Refusal]:
        from core.prd.assessment import CAPABILITY, Selection, select

        saved = held.criteria or ()

        def check(selection: Selection) -> Verification:
            ids = saved_batches.pair_criteria(saved, {c.id: c.text for c in selection.criteria})
            texts = {c["id"]: c["text"] for r in selection.requests for c in r.input["criteria"]}
            # Jev saw a request's criteria together, so they stand or fall together.
            requests: defaultdict[str, list[Json]] = defaultdict(list)
            for each in saved:
                if each.id in ids:
                    requests[each.request].append({"id": each.id, "text": texts[ids[each.id]]})
            found = {
                i.id: self._item(i.annotation, Item(i.id, CAPABILITY, {"criteria": requests[i.id]}))
                for i in held.items
            }
            asked = set(ids.values())
            lines = {each.id: each.line for each in selection.criteria}
            moved = {name: lines[now] for name, now in ids.items()}
            new = (each for each in selection.criteria if each.id not in asked)
            return verified(
                (
                    VerifiedItem(
                        c.id, found.get(c.request, NOT_IN_THE_INPUT), moved.get(c.id, c.line)
                    )
                    for c in saved
                ),
                (VerifiedItem(each.id, NOT_IN_THE_INPUT, each.line) for each in new),
            )

        content = sources.fetch_locally(source, self.settings)
        model, named = self.settings.jev.model, held.named_sections
        return content.bind(lambda prd: select(prd, model, named)).map(check)
