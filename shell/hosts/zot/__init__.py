"""The extension process that zot starts."""
