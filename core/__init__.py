"""Every decision: values in, `Result` out, with no I/O, clock, environment or randomness."""

__version__ = "0.2.0"
# Tells this package from a program's own `core`.
DISTRIBUTION = "anvil-jev"
