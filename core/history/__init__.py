"""What is kept of a call, which is never text, and the sums over it."""
