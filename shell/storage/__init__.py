"""Our own files: where they are, how they are written safely, the history and the cache."""
