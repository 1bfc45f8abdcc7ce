"""Files that some program runs or obeys unasked. A change to one is never excused."""

import re
from typing import Final

# Tools keep what they run by themselves under hidden names: .git/hooks, .github, .envrc, .claude.
_HIDDEN: Final = r"/\.(?!\w*ignore\Z|[\w.]*\block\b[\w.]*\Z)"
_NAMES: Final = (
    # Git hooks, wherever core.hooksPath or a link puts them, and their managers.
    r"(?:pre|post)-(?:applypatch|checkout|commit|merge|push|rebase|receive|rewrite|update)[^/]*",
    r"(?:prepare-)?commit-msg[^/]*|pre-merge-commit|lefthook[^/]*",
    r"(?:git-?hooks|(?:ci|profile|cron|init|conf)\.d|ci|buildkite)/.*",
    r"hooks/[^/.]*(?:\.(?:sh|bash|ps1|json))?",
    # Continuous integration.
    r"jenkinsfile[^/]*|[^/]*pipelines?\.ya?ml|(?:appveyor|buildspec|cloudbuild|codemagic)\.[^/]*",
    # Shell start-up, as a dotfiles repository names it.
    r"(?:dot_)?(?:bashrc|bash_\w+|profile|z(?:shrc|shenv|profile|login))|config\.fish",
    r"[^/]*profile\.ps1|crontab|mise\.toml",
    # Run on installing, building, testing or starting an interpreter.
    r"package\.json|setup\.py|build\.rs|conftest\.py|(?:site|user)customize\.py|[^/]*\.pth",
    # Read by an agent at the start of each session.
    r"(?:claude|agents|gemini)(?:\.\w+)?\.md",
)


def runs_by_itself(path: str) -> bool:
    """`path` starts at the project's root, with a slash."""
    return re.search(rf"{_HIDDEN}|/(?:{'|'.join(_NAMES)})\Z", path.lower()) is not None
