"""Fake secrets, built at run time so that nothing in the repository looks like a real one."""

import base64
import json
import random
import string

ALNUM = string.ascii_letters + string.digits
URLSAFE = ALNUM + "-_"
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"


def noise(length, alphabet=ALNUM, seed=0):
    """The same random-looking text for the same arguments."""
    return "".join(random.Random(f"{seed}/{length}").choices(alphabet, k=length))


def github_token(seed=0):
    return "ghp_" + noise(36, seed=seed)


def aws_access_key(seed=0):
    return "AKIA" + noise(16, UPPER, seed)


def password(seed=0):
    """Has no format, so it is masked only where a name, flag or URL says what it is."""
    return noise(7, seed=seed) + "7q" + noise(5, seed=seed)


def jwt(seed=0):
    parts = [{"alg": "HS256", "typ": "JWT"}, {"sub": noise(12, seed=seed)}]
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts]
    return ".".join([*(part.rstrip("=") for part in encoded), noise(43, URLSAFE, seed)])


def private_key_lines(seed=0, size=400):
    body = base64.b64encode(random.Random(seed).randbytes(size)).decode()
    return [body[start : start + 64] for start in range(0, len(body), 64)]


def private_key_block(seed=0, label="RSA PRIVATE KEY"):
    """From the opening marker to the closing one, with no final newline."""
    return "\n".join(
        [f"-----BEGIN {label}-----", *private_key_lines(seed), f"-----END {label}-----"]
    )


def _maker(prefix, length, alphabet=ALNUM):
    return lambda seed=0: prefix + noise(length, alphabet, seed)


# Kind -> a function of an optional seed that builds one. Each is recognised with no context.
TOKENS = {
    "github_token": github_token,
    "gitlab_token": _maker("glpat-", 20, URLSAFE),
    "aws_access_key": aws_access_key,
    "aws_bedrock_key": _maker("ABSK", 128),
    "google_api_key": _maker("AIza", 35, URLSAFE),
    "google_oauth_token": _maker("ya29.", 120, URLSAFE),
    "slack_token": _maker("xoxb-" + "1234567890-" * 2, 24),
    "stripe_key": _maker("sk_live_", 24),
    "webhook_secret": _maker("whsec_", 32),
    "anthropic_key": _maker("sk-ant-api03-", 95, URLSAFE),
    "openrouter_key": _maker("sk-or-v1-", 64, HEX),
    "openai_key": _maker("sk-proj-", 156, URLSAFE),
    "groq_key": _maker("gsk_", 52),
    "xai_key": _maker("xai-", 80),
    "perplexity_key": _maker("pplx-", 48),
    "replicate_token": _maker("r8_", 37),
    "langsmith_key": lambda seed=0: f"lsv2_pt_{noise(32, HEX, seed)}_{noise(10, HEX, seed)}",
    "huggingface_token": _maker("hf_", 34, string.ascii_letters),
    "npm_token": _maker("npm_", 36),
    "pypi_token": _maker("pypi-AgE", 150, URLSAFE),
    "rubygems_key": _maker("rubygems_", 48, HEX),
    "docker_token": _maker("dckr_pat_", 27, URLSAFE),
    "sendgrid_key": lambda seed=0: f"SG.{noise(22, URLSAFE, seed)}.{noise(43, URLSAFE, seed)}",
    "twilio_key": _maker("SK", 32, HEX),
    "shopify_token": _maker("shpat_", 32, HEX),
    "square_token": _maker("sq0csp-", 43, URLSAFE),
    "digitalocean_token": _maker("dop_v1_", 64, HEX),
    "databricks_token": _maker("dapi", 32, HEX),
    "vault_token": _maker("hvs.", 90, URLSAFE),
    "doppler_token": _maker("dp.st.dev.", 43),
    "onepassword_token": _maker("ops_eyJ", 260),
    "atlassian_token": _maker("ATATT3", 186, URLSAFE),
    "linear_key": _maker("lin_api_", 40),
    "notion_token": _maker("ntn_", 46),
    "figma_token": _maker("figd_", 40, URLSAFE),
    "postman_key": lambda seed=0: f"PMAK-{noise(24, HEX, seed)}-{noise(34, HEX, seed)}",
    "grafana_token": _maker("glsa_", 41),
    "sentry_token": _maker("sntryu_", 64, HEX),
    "new_relic_key": _maker("NRAK-", 27, UPPER),
    "netlify_token": _maker("nfp_", 36),
    "pulumi_token": _maker("pul-", 40, HEX),
    "planetscale_token": _maker("pscale_tkn_", 43, URLSAFE),
    "supabase_key": _maker("sbp_", 40, HEX),
    "tailscale_key": _maker("tskey-auth-", 50),
    "age_key": _maker("AGE-SECRET-KEY-1", 58, UPPER),
    "vendor_token": _maker("nvapi-7", 63, URLSAFE),
    "jwt": jwt,
    "private_key": lambda seed=0: base64.b64encode(private_key_block(seed).encode()).decode(),
}
