"""Which files nobody writes as prose: data, lock files and what a program generates."""

import re
from typing import Final

_ENDINGS: Final = (
    # Data. YAML and TOML are left out, because people write comments in them.
    "json jsonl ndjson geojson csv tsv psv arff dat log har sarif svg plist pbxproj",
    "lock lockb lockfile sum resolved",
    "map snap ambr golden min.js min.mjs min.css bundle.js pb.go pb.cc pb.h g.dart designer.cs",
)
_GENERATED_NAME: Final = (
    r"[.-]lock\.(?:ya?ml|hcl|toml)\Z|/pylock\.[^/]*\Z|_pb2(?:_grpc)?\.pyi?\Z"
    r"|[._](?:gen|generated)\.\w+\Z|/(?:node_modules|__generated__|__snapshots__)/"
)
# A comment among the first lines, as generators write it. A sentence about one is not.
_GENERATED_HEADER: Final = (
    r"(?im)^[ \t]*(?:#|//|/?\*|<!--|--|;)"
    r".*(?:@generated\b|generated\b.*\bdo not (?:edit|modify)|\bdo not edit\b.*generated)"
)
_HEADER_CHARACTERS: Final = 400


def is_data_or_generated(path: str, text: str = "") -> bool:
    """`text` is the start of the file, or of what is added to it."""
    name = "/" + path.lower().replace("\\", "/")
    return (
        name.endswith(tuple(f".{each}" for group in _ENDINGS for each in group.split()))
        or re.search(_GENERATED_NAME, name) is not None
        or re.search(_GENERATED_HEADER, text[:_HEADER_CHARACTERS]) is not None
    )
