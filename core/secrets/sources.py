"""Which files exist to hold secrets, told from the text of a path alone. They are never read."""

import posixpath
from fnmatch import fnmatchcase

from core.secrets.spans import compiled, words

# A word in a file's name that marks it as made for sharing, as in `.env.example`.
_TEMPLATE_WORDS = frozenset(
    ("example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema")
)
# In the names of these, such a word may stand anywhere.
_NAMED_BY_STAGE = frozenset(("env", "envrc", "secrets"))
# `.env.ts` and `id_rsa.md` are code and prose about secrets. `.pub` is a key's public half.
_ORDINARY_ENDINGS = (".pub", ".md", ".rst", ".py", ".ts", ".go", ".rs", ".c", ".h", ".java")
# What SSH keeps beside its keys: public keys, and where to connect.
_PUBLIC_SSH = r"/\.ssh/(?:config(?:\.d(?:/[^/]*)?)?|known_hosts2?|authorized_keys2?)\Z"
# In one of these folders a file of data is a secret source, and source code is not.
_SECRET_FOLDER = (
    r"[._]?(?:(?:app|api|dev|prod|local|my)[_-])?(?:secrets?|credentials?|creds|passwords)"
)
_DATA_ENDINGS = words("""
    txt text json jsonl yaml yml toml ini cfg conf config properties xml csv tsv plist dat db sqlite
    bin b64 enc gpg asc age crt der token secret password pass pw pwd jwt log xlsx
""")
_BUILD_FILES = words("makefile dockerfile license readme package.json tsconfig.json cargo.toml")
_TRANSLATIONS = frozenset(("locale", "locales", "i18n", "lang", "translations", "messages"))
# What editors, file managers and people add to the name of a copy.
_COPY = r"(?:~|[._-](?:bak|backup|old|orig|save|swp|tmp)(?:[._-]?\d[\dt_-]{0,24})?|\.\d{1,16})"
_DUPLICATE = r"(?: -)? (?:copy(?: \d{1,4})?|\(\d{1,4}\))"


def _table(start: str, patterns: str) -> list[tuple[str, str]]:
    """Each pattern beside its longest literal, so that few are ever compiled."""
    return [(max(each.split("*"), key=len), start + each) for each in patterns.split()]


# Matched against the end of the path, from the start of a name. `*` crosses folders.
_PATHS = _table(
    "*/",
    """
    .ssh .aws .gnupg .ssh/* etc/ssh/ssh_host_*_key .gnupg/* .password-store/* etc/ssl/private/*
    .aws/credentials .aws/config .aws/sso/cache/* .aws/cli/cache/* .azure/*token* .azure/*principal*
    .config/gcloud/* appdata/roaming/gcloud/* .oci/config .config/doctl/config.yaml
    .kube/config .kube/config.* .kube/config-* etc/kubernetes/*.conf k3s/k3s.yaml
    .docker/config.json run/secrets/*
    gh/hosts.yml github*cli/hosts.yml glab-cli/config.yml .config/hub .config/git/credentials
    .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml
    .gradle/gradle.properties pypoetry/auth.toml
    huggingface/token huggingface/stored_tokens .huggingface/token .kaggle/kaggle.json
    rclone/rclone.conf sops/age/keys.txt .pulumi/credentials.json
    library/keychains/* .local/share/keyrings/* microsoft/credentials/* microsoft/protect/*
    .claude/.config.json .gemini/oauth_creds.json
    github-copilot/hosts.json github-copilot/apps.json
    etc/shadow etc/shadow- etc/gshadow etc/gshadow- etc/master.passwd proc/*/environ
    anvil-jev/config.toml anvil-jev/api-key* .anvil/config.yaml .anvil/*/config.yaml
    .config/anvil/config.yaml application*support/anvil/config.yaml appdata/*/anvil/config.yaml
""",
)
# Matched against the file's name.
_NAMES = _table(
    "",
    """
    .env .env.* .env-* .env_* *.env .envrc .envrc.* .flaskenv .dev.vars .dev.vars.*
    .secrets .secrets.*
    id_rsa* id_dsa* id_ecdsa* id_ed25519*
    *.pem *.key *.p8 *.p12 *.pfx *.pkcs12 *.ppk *.jks *.keystore *.keytab *.kdbx *.ovpn
    *.keychain *.keychain-db secring.gpg
    .netrc _netrc .authinfo .npmrc .pypirc .git-credentials .pgpass pgpass.conf .my.cnf
    .mylogin.cnf .htpasswd .s3cfg .boto .dockercfg .databrickscfg .vault-token .vault_pass*
    auth.json .credentials.json .claude.json credentials.json credentials.tfrc.json .terraformrc
    application_default_credentials.json client_secret*.json
    *service-account*.json *service_account*.json *serviceaccount*.json
    *firebase-adminsdk*.json
    secrets.json secrets.yaml secrets.yml secrets.toml
    secrets.*.json secrets.*.yaml secrets.*.yml secrets.*.toml kubeconfig *.kubeconfig
    *.tfstate *.tfvars *.tfvars.json key4.db logins.json
""",
)


def is_secret_source(path: str) -> bool:
    """Whether `path` names a secret source. The caller resolves links and asks of each name."""
    path = "/" + posixpath.normpath(path.lower().replace("\\", "/"))
    # Windows opens the same file with these after its name.
    path = path.removesuffix("::$data").rstrip(". ")
    path = compiled(f"(?:{_COPY}|{_DUPLICATE}){{1,4}}$|{_DUPLICATE}(?=\\.\\w{{1,16}}$)").sub(
        "", path
    )
    name = path.rpartition("/")[2]
    if name.endswith(_ORDINARY_ENDINGS) or _is_template(name):
        return False
    if "/.ssh/" in path and compiled(_PUBLIC_SSH).search(path):
        return False
    # Translations of a sign-in page, and not an agent host's login.
    if name == "auth.json" and not _TRANSLATIONS.isdisjoint(path.split("/")):
        return False
    return _matches(name, _NAMES) or _matches(path, _PATHS) or _is_data_among_secrets(path)


def _is_data_among_secrets(path: str) -> bool:
    *folders, name = path.split("/")
    stem, _, ending = name.rpartition(".")
    is_data = ending in _DATA_ENDINGS if stem else not name.startswith(".git")
    # Only the nearest folders count, or a whole project could be one by where it is kept.
    is_among = any(map(compiled(_SECRET_FOLDER).fullmatch, folders[-3:]))
    return is_data and is_among and name not in _BUILD_FILES


def _is_template(name: str) -> bool:
    """`.env.example` and `example.env` are. `example.com.key` is not."""
    parts = name.split(".")
    return not _TEMPLATE_WORDS.isdisjoint(
        parts if _NAMED_BY_STAGE.intersection(parts) else parts[1:][-1:]
    )


def _matches(text: str, table: list[tuple[str, str]]) -> bool:
    return any(fnmatchcase(text, pattern) for literal, pattern in table if literal in text)
