"""TypeSafe's wire format: questions and requests out, replies and answers in."""
