"""Prints docs/annotation.schema.json: `python -m tests.support.annotation_schema`."""

import json

import msgspec

from core.results.annotation import WireAnnotation


def schema():
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | msgspec.json.schema(WireAnnotation)


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
