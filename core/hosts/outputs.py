"""A tool's output as text: everything that a model could read in it, and no encoded media.

Only a content block is media. Base64 anywhere else reaches the model as text, and can spell words.
"""

import json
import re
from typing import Final

from core import limits
from core.hosts.events import decoded
from core.jsondata import Json, with_valid_unicode

_MEDIA_TYPES: Final = ("image", "audio", "resource", "document", "pdf", "notebook")
_MEDIA_KEYS: Final = frozenset({"data", "base64", "blob", "image_data"})
_BASE64: Final = re.compile(r"[A-Za-z0-9+/]{256,}+={0,2}")
# The protocols' own fields, which say nothing when they are empty. Any other name is the tool's.
_BOILERPLATE: Final = frozenset(
    {"_meta", "annotations", "cache_control", "citations", "isError", "structuredContent"}
)


def text_of(output: Json) -> str:
    """A list holds content blocks."""
    match output:
        case None:
            return ""
        case list():
            return "\n".join(map(_block_text, output))
        # JSON's escapes would hide a secret from masking, whoever wrote them.
        case str() if "\\" in output and not isinstance(fields := decoded(output), str):
            return _fields_text(fields)
        case str():
            return output
    return _fields_text(output)


def result_text(result: Json) -> str:
    """For a whole MCP result. Codex's code mode hands every field to the model's script."""
    match result:
        case {"content": list(blocks)}:
            others = _others(result, "content")
            return "\n".join(map(text_of, [blocks, others] if others else [blocks]))
    return text_of(result)


def _block_text(block: Json) -> str:
    match block:
        case {"type": "text" | "Text", "text": str(text)} if not _others(block, "type", "text"):
            return text_of(text)
        case {"type": kind} if kind in _MEDIA_TYPES:
            return _fields_text(_without_media(block))
    return text_of(block)


def _others(value: Json, *taken: str) -> dict[str, Json]:
    fields = value.items() if isinstance(value, dict) else ()
    return {
        key: item for key, item in fields if key not in taken and (item or key not in _BOILERPLATE)
    }


def _without_media(value: Json) -> Json:
    if isinstance(value, list):
        return [_without_media(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _without_media(item)
        for key, item in value.items()
        if not (key in _MEDIA_KEYS and isinstance(item, str) and _BASE64.fullmatch(item))
    }


def _fields_text(value: Json) -> str:
    from core.secrets import Masker, mask_fields

    value = with_valid_unicode(value)
    text = _unescaped(value)
    if len(text) > limits.INPUT_BYTES:
        return text
    return left_to_the_guard(text, _unescaped(mask_fields(value, Masker())))


def _unescaped(value: Json) -> str:
    """Like JSON, with its keys, because a name can be all that shows a value to be a secret."""
    match value:
        case dict():
            fields = (f'"{key}": {_unescaped(item)}' for key, item in value.items())
            return f"{{{', '.join(fields)}}}"
        case list():
            return f"[{', '.join(map(_unescaped, value))}]"
        case str():
            return f'"{value}"'
    return json.dumps(value)


def left_to_the_guard(text: str, masked_in_context: str) -> str:
    """`text`, so that the guard reports what it masks, unless it would then mask differently."""
    from core.secrets import mask_text

    is_enough = text == masked_in_context or _bare(mask_text(text).value) == _bare(
        masked_in_context
    )
    return text if is_enough else masked_in_context


def _bare(masked: str) -> str:
    """Without the placeholders' numbers, which depend on what else was masked."""
    return re.sub(r"(\[masked:[a-z_]+?)_\d+\]", r"\1]", masked)
