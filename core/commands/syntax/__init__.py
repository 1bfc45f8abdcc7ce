"""Shell text as a tree: words.py and statements.py cut it up, and grammar.py arranges it."""
