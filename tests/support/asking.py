"""One consented call against the scripted provider, and ways to alter its input."""

import shell
from shell.testing import ScriptedProvider, Spies, enabling

SENTINEL = "sentinel7391"


def ask(capability, source, provider=None, **options):
    defaults = {
        "config": enabling(capability),
        "allow_export": True,
        "effects": Spies(provider or ScriptedProvider()).effects,
    }
    return shell.run(capability, source, **defaults | options)


def everything_shown(annotation):
    """All that a caller might print or log."""
    views = (annotation.to_dict(), annotation.hint, annotation.attribution, annotation.disclosure)
    return repr((annotation, *views))
