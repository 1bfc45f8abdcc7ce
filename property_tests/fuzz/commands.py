"""Any text is described or refused, and nothing after a harmful line hides it."""

from core.commands import (
    describe,
    describe_write,
    exposure_of,
    mask_hides_code,
    match_rules,
    only_reads,
    pattern_matches,
)
from property_tests.fuzz.inputs import joined, words
from tests.support.command_examples import HARMFUL, NEAR_MISSES
from tests.support.machines import PROJECT, machine

WORDS = [
    *"\"'`\\;&|=:@ \n\r\t\x00-/.,$(){}<>[]#%*?!~é²\ufdd1\ufde0",
    *words("$( ${ $(( )) <( >( << <<- <<< >> >& && || ;; [[ ]] $' $@ $1 .. ** {} -- -c -e -rf"),
    *(f"{word} " for word in words("if then else fi for in do done while case esac function")),
    *(f"{word} " for word in words("rm git sh eval cd sudo xargs find -exec echo printf cat cp")),
    *(f"{word} " for word in words("python ssh env alias set tar curl ln psql parallel read")),
    *("\\\n", "<<E\n", "\nE\n", ".env", ".git", "a=", "f() ", "open(", "--no-"),
]


def seeds():
    return (joined(0, command) for _, command in [*HARMFUL, *NEAR_MISSES])


def examine(text, *, unwatched=False):
    """Asks everything of `text`, and gives the ids of its rules, or None if it is refused."""
    on = machine(unwatched_input=unwatched)
    description = describe(text, PROJECT, on).value_or(None)
    if description is None:
        return None
    matches, exposure = match_rules(description, on), exposure_of(description, on)
    if only_reads(description, on):
        assert not matches
        assert not exposure.touches_secrets
    ends = [0, *(end for span in exposure.withheld for end in span), len(text)]
    assert ends == sorted(ends)
    assert all(
        command.shown().isprintable() or not text.isascii() for command in description.commands
    )
    return {match.rule.id for match in matches}


def check(data):
    text, on = data[1:].decode(errors="replace"), machine()
    examine(text, unwatched=data[:1] > b"\x7f")
    assert "git.stash-drop" in examine(f"git stash clear\n{text}")
    mask_hides_code(text, text.replace("e", "[masked:password]", 1), PROJECT, on)
    written = describe_write(text, PROJECT, on)
    match_rules(written, on)
    pattern_matches(text, written.commands[0], (), on, quiet=True)
