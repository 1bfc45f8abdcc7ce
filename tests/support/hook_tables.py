"""The hooks that `install` writes, for each host that has any."""

from core.hosts.claude_code import install as claude_code
from core.hosts.codex import install as codex

HOOKS = {"claude-code": claude_code.HOOKS, "codex": codex.HOOKS}
