"""The library's public functions. Each is a thin front end over the pipeline."""
