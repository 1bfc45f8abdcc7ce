"""Who vouches for the provider's certificate. It loads nothing, so that `status` can say."""

import os
import sys


def named_bundle() -> str | None:
    return os.environ.get("SSL_CERT_FILE") or None


def is_left_to_the_system() -> bool:
    """macOS and Windows have a verifier of their own. Elsewhere the system's is OpenSSL."""
    return sys.platform in ("darwin", "win32") and not named_bundle()
