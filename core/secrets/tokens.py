"""Tokens that say what they are by their prefix, and so are certain with no name beside them."""

from collections.abc import Iterable, Iterator
from typing import Final

from core.secrets.literals import is_filler
from core.secrets.spans import Span, compiled

# Kind, prefixes, and the pattern of what follows the prefix.
FORMATS: Final = (
    ("github_token", "ghp_ gho_ ghu_ ghr_", r"[A-Za-z0-9]{30,}+"),
    ("github_token", "ghs_", r"\w{30,}+(?:\.[\w-]{10,}+){0,2}"),
    ("github_token", "github_pat_", r"\w{36,}+"),
    (
        "gitlab_token",
        "glpat- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- gloas- glsoat- GR1348941",
        r"[\w-]{20,}+(?:\.\w\w\.\w{9})?",
    ),
    ("aws_access_key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("aws_bedrock_key", "ABSK bedrock-api-key-", r"[A-Za-z0-9+/]{100,}+={0,2}"),
    ("google_api_key", "AIza", r"[\w-]{35,}+"),
    ("google_oauth_token", "ya29. ya29.c. GOCSPX-", r"[\w-]{24,}+"),
    ("slack_token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-", r"\d[A-Za-z0-9-]{15,}+"),
    ("stripe_key", "sk_live_ sk_test_ rk_live_ rk_test_", r"[A-Za-z0-9]{16,}+"),
    ("webhook_secret", "whsec_", r"[A-Za-z0-9+/]{24,}+={0,2}"),
    ("anthropic_key", "sk-ant-", r"[\w-]{24,}+"),
    ("openrouter_key", "sk-or-", r"[\w-]{32,}+"),
    ("openai_key", "sk-proj- sk-svcacct- sk-admin- sk-None-", r"[\w-]{20,}+"),
    ("openai_key", "sk-", r"[A-Za-z0-9]{20,}+"),
    ("groq_key", "gsk_", r"[A-Za-z0-9]{40,}+"),
    ("xai_key", "xai-", r"[A-Za-z0-9]{40,}+"),
    ("perplexity_key", "pplx-", r"[A-Za-z0-9]{40,}+"),
    ("replicate_token", "r8_", r"[A-Za-z0-9]{37,}+"),
    ("langsmith_key", "lsv2_pt_ lsv2_sk_", r"[a-f0-9]{32}_[a-f0-9]{10}"),
    ("huggingface_token", "hf_ api_org_", r"[A-Za-z0-9]{30,}+"),
    ("npm_token", "npm_", r"[A-Za-z0-9]{36,}+"),
    ("pypi_token", "pypi-", r"AgE[\w-]{40,}+"),
    ("rubygems_key", "rubygems_", r"[a-f0-9]{48,}+"),
    ("docker_token", "dckr_pat_ dckr_oat_", r"[\w-]{24,}+"),
    ("sendgrid_key", "SG.", r"[\w-]{20,24}\.[\w-]{39,}+"),
    ("twilio_key", " ".join(f"SK{digit:x}" for digit in range(16)), r"[a-f0-9]{31}(?![A-Za-z0-9])"),
    ("shopify_token", "shpat_ shpca_ shppa_ shpss_", r"[a-fA-F0-9]{32,}+"),
    ("square_token", "sq0atp- sq0csp-", r"[\w-]{22,}+"),
    ("digitalocean_token", "dop_v1_ doo_v1_ dor_v1_", r"[a-f0-9]{64,}+"),
    ("databricks_token", "dapi", r"[a-f0-9]{32,}+(?:-\d)?"),
    ("vault_token", "hvs. hvb. hvr.", r"[\w-]{24,}+"),
    ("doppler_token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{2,35}\.)?[A-Za-z0-9]{40,}+"),
    ("onepassword_token", "ops_eyJ", r"[\w+/-]{100,}+={0,2}"),
    ("atlassian_token", "ATATT3 ATCTT3", r"[\w=-]{100,}+"),
    ("linear_key", "lin_api_", r"[A-Za-z0-9]{40,}+"),
    ("notion_token", "ntn_", r"[A-Za-z0-9]{40,}+"),
    ("figma_token", "figd_", r"[\w-]{40,}+"),
    ("postman_key", "PMAK-", r"[a-f0-9]{24}-[a-f0-9]{34}"),
    ("grafana_token", "glsa_ glc_", r"[\w+/]{32,}+={0,2}"),
    ("sentry_token", "sntrys_ sntryu_", r"[\w+/=]{60,}+"),
    ("new_relic_key", "NRAK-", r"[A-Z0-9]{27,}+"),
    ("netlify_token", "nfp_", r"[A-Za-z0-9]{36,}+"),
    ("pulumi_token", "pul-", r"[a-f0-9]{40,}+"),
    ("planetscale_token", "pscale_tkn_ pscale_pw_ pscale_oauth_", r"[\w-]{32,}+"),
    ("supabase_key", "sbp_ sb_secret_", r"[\w-]{30,}+"),
    ("tailscale_key", "tskey-", r"[A-Za-z0-9-]{30,}+"),
    ("age_key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58,}+"),
    (
        "vendor_token",
        "aio_ AKCp apify_api_ atlasv1. bkua_ CCIPAT_ cfat_ cfut_ CLOJARS_ cmVmdGtu csk- dt0c01."
        " duffel_live_ EZAK EZTK fio-u- FLWSECK- FLWSECK_TEST- fm1a_ fm1r_ fm2_ fo1_ HRKU- jina_"
        " LTAI NRAA- NRII- nvapi- p8e- pat-eu1- pat-na1- pcsk_ phx_ pnu_ rdme_ rpa_ sgp_ sha256~"
        " shippo_live_ sk.eyJ sk_car_ sl.u. sqa_ sqp_ squ_ tfp_ tgp_v1_ tvly- xkeysib- xoxd-"
        " xsmtpsib-",
        r"(?=[\w+/.-]{0,40}\d)[\w+/-]{20,}+(?:\.[\w-]{8,}+){0,2}={0,2}",
    ),
    ("jwt", "eyJ", r"[\w-]{12,1024}+={0,2}\.[\w-]{0,16384}+={0,2}(?:\.[\w-]{8,}+){1,3}"),
    # A PEM key in base64 once more, as Kubernetes keeps it: RSA, EC, OpenSSH and PKCS #8.
    (
        "private_key",
        "LS0tLS1CRUdJTiB",
        r"(?:SU0EgUFJJ|FQyBQUkl|PUEVOU1NI|QUklWQVRF)[A-Za-z0-9+/]{40,}+={0,2}",
    ),
)
PREFIXES: Final = {prefix: (kind, rest) for kind, row, rest in FORMATS for prefix in row.split()}

# A token starts a word, or follows `\n`, `%20`, `\u00e9` or a colour code, which end in a letter.
_STARTS_WORD: Final = (
    r"(?<![A-Za-z0-9])|(?<=\\[a-z])|(?<=%\w\w)|(?<=\\x\w\w)|(?<=\\u\w{4})|(?<=[\d\[][mK])"
)


def find(text: str, prefixes: Iterable[tuple[int, str]]) -> Iterator[Span]:
    """The tokens that start at `prefixes`, which were found without regard to case."""
    read_to = 0
    for start, prefix in sorted(prefixes, key=lambda found: (found[0], -len(found[1]))):
        if start < read_to or not text.startswith(prefix, start):
            continue
        kind, pattern = PREFIXES[prefix]
        if compiled(_STARTS_WORD).match(text, start) and (
            rest := compiled(pattern).match(text, start + len(prefix))
        ):
            read_to = rest.end()
            if compiled("[A-Z0-9]").search(rest[0]) and not is_filler(rest[0]):
                yield start, read_to, kind
