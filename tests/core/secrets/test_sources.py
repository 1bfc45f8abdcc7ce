import pytest

from core.secrets.sources import is_secret_source

SECRET = r"""
.env
app/.env.production
.ENV.local
.env.local.bak
deploy/prod.env
.env-staging
C:\Users\Sam\.ssh\id_ed25519
C:\app\.env.
C:\app\.env::$DATA
/home/sam/.ssh/work
/home/sam/.ssh/
/home/sam/.ssh/example
/home/sam//.aws/./x/../credentials
tls/server.key
tls/example.com.key
tls/api.example.com.pem
/home/sam/.config/gcloud/credentials.db
.azure/msal_token_cache.json
.kube/config
.docker/config.json
.netrc
.npmrc
.pypirc
.git-credentials
.pgpass
.gnupg/private-keys-v1.d/a
/Users/sam/Library/Keychains/login.keychain-db
.claude/.credentials.json
.codex/auth.json
.envrc.local
.dev.vars.production
secrets.prod.yaml
.claude.json.backup.17
.claude/.config.json
serviceAccountKey.json
moved/auth.json
/etc/shadow
/proc/self/environ
/proc/1/task/1/environ
terraform.tfstate.backup
/home/sam/.config/anvil-jev/config.toml
/home/sam/.local/state/anvil-jev/api-key
/home/sam/.local/state/anvil-jev/api-key-0a1b
.anvil/config.yaml
.anvil/workspaces/a/config.yaml
CREDENTIALS/mail/notes.txt
secrets/db.txt
deploy/.secrets/db_password
config/credentials/production.yml.enc
/home/sam/.config/anvil/config.yaml
"""
ORDINARY = r"""
.env.example
.env.local.sample
.env.template
example.env
src/secrets.py
credentials.py
keys.ts
environment.md
.environment
.env/lib/site.py
.ssh/id_rsa.pub
.ssh/config
.ssh/known_hosts.old
.ssh/authorized_keys
.ssh/../notes.txt
docs/id_rsa.md
config.toml
anvil/config.yaml
.anvil/prd.md
.azure/pipelines/build.yml
src/shadow
secrets.example.yaml
.envrc.sample
locales/en/auth.json
notes.txt.1
core/secrets/names.py
src/credentials/store.js
secrets/README.md
secrets/.gitignore
secrets/db.txt.example
"""


@pytest.mark.parametrize(
    "path", [*SECRET.split(), ".env copy", ".netrc (2)", "secrets - Copy.json"]
)
def test_a_secret_source(path):
    assert is_secret_source(path)


@pytest.mark.parametrize("path", [*ORDINARY.split(), "", "\x00\ud800"], ids=ascii)
def test_an_ordinary_file(path):
    assert not is_secret_source(path)
