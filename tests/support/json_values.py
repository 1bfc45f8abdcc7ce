"""Ways to walk and alter a JSON value."""

import copy


def places(value, path=()):
    """Every (path, value) in a JSON value, the root first."""
    yield path, value
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


def changed(value, path, new):
    """A copy of `value` with `new` at `path`."""
    if not path:
        return new
    value = holder = copy.deepcopy(value)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = new
    return value
