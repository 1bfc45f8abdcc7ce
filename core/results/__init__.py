"""What a caller gets back, and the words that explain it."""
