"""The one path from a caller's input to an annotation, and the only way to the network."""
