"""Bytes and untrusted values into typed ones. No error quotes what it was given."""
