"""Whether a call may send: the one gate, the key, and whether an answer is still current."""
