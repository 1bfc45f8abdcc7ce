"""Installing, for any host: edits from text to text that touch nothing but our own sections."""
