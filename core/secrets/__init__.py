"""Secrets are replaced by a placeholder that names their kind, and code stays visible."""

from core.secrets.fields import mask_fields, mask_json
from core.secrets.masking import Masked, Masker, holds_secret, mask_batch, mask_text, redact

__all__ = [
    "Masked",
    "Masker",
    "holds_secret",
    "mask_batch",
    "mask_fields",
    "mask_json",
    "mask_text",
    "redact",
]
