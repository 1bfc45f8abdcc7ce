"""What programs do with their arguments, as tables."""
