"""Requests lose certain and possible secrets. What the user reads loses only the certain."""

import json
import re
import sys

import pytest

from core.secrets import Masker, mask_json, mask_text, redact
from tests.benchmarks.masking import ALPHABETS, NAMED, leaks, share_kept
from tests.core.secrets.test_masking import FILL, samples, written_out
from tests.support.fake_secrets import HEX, github_token, noise

# Each is tried with a password that a person chose, and with a generated one.
PLACES = r"""
密码：%s
数据库密码: %s
管理员密码是%s
密碼＝%s
パスワード：%s
パスワードは「%s」です
비밀번호: %s
Passwort: %s
Das Passwort lautet %s
Kennwort (Test): %s
Passwort für die Datenbank: %s
Contraseña: %s
CONTRASEÑA=%s
la clave: %s
senha = "%s"
Mot de passe : %s
motDePasse: "%s"
Пароль: %s
ПАРОЛЬ = %s
Пароль от базы: %s
Hasło: %s
wachtwoord=%s
Şifre: %s
Mật khẩu: %s
كلمة المرور: %s
password：%s
password＝%s
The password is %s.
The password for staging is `%s`
kind: Secret⏎data:⏎  dsn: %s
apiVersion: v1⏎data:⏎  a.b: %s⏎kind: Secret
kind: Secret⏎stringData:⏎  url: "%s"
{"kind": "Secret", "data": {"URL": "%s"}}
docker login -u ci --password-stdin <<< "%s"
bcp shop.dbo.t out t.csv -U sa -P %s
sqlplus -s app/%s@//db:1521/XE
az login -u sam -p %s
db.internal:5432:orders:app:%s
*:*:*:app:%s
echo 'db:15432:*:shop:%s' >> ~/.pgpass
| Field | Value |⏎|---|---|⏎| Password | %s |
| **Password** | `%s` |
| User | Password |⏎|---|---|⏎| a | x |⏎| admin | %s |
| User | Password | Note |⏎|:--|:--|:--|⏎| admin | `%s` | old |
| 用户 | 密码 |⏎|---|---|⏎| admin | %s |
user,password,role⏎sam,%s,admin
user;password⏎sam;%s
"user","password"⏎"sam","%s"
user	password⏎sam	%s
USER   PASSWORD⏎sam    %s
<tr><td>Password</td><td>%s</td></tr>
passwords:⏎  - first1⏎  - %s
Passwords:⏎⏎1. %s
Password:⏎%s
requests.get(url, auth=('bob', '%s'))
HTTPBasicAuth("bob", "%s")
smtp.login(user, "%s")
network={⏎  psk="%s"⏎}
wpa_passphrase=%s
{"id": "https://vault.example.test/secrets/db", "value": "%s"}
Authorization: Bearer %s
"""
HASHES = r"""
gh auth login --with-token <<< %s
vault login %s
wandb login %s
snyk auth %s
doctl auth init -t %s
ngrok config add-authtoken %s
curl -u %s: example.com
AZURE_DEVOPS_EXT_PAT=%s
api_keys:⏎  - %s
api_keys:⏎- %s
API_KEYS = [⏎    "%s",⏎]
API_KEYS = ["%s"]
secrets:⏎  mail: %s
[tokens]⏎mail = %s
## API keys⏎⏎- mail: %s
| Service | API key |⏎|---|---|⏎| mail | %s |
| Service | Token | Owner |⏎|---|---|---|⏎| mail | %s | sam |
| API key | %s |
Access key ID,Secret access key⏎id,%s
The API key for staging is %s
Here is the token: %s
令牌：%s
Ключ API: %s
"""
POSSIBLE = r"""
password: «GREEN_KETTLE_SINGS»
[index]⏎password = «MY_SECRET_PASSWORD»
PASSWORD=«OPENSESAME»
DB_PASSWORD="«BLUE_HORSE_42»"
  password: «青い電車と白い猫1987»
password: «синийпоезд»
Authorization: Bearer «correct-otter-window-staple»
curl -H "Authorization: Bearer «letmein»" example.com
curl -H 'Authorization: ApiKey «plain_words_only»' example.com
headers = {"Authorization": "Token «plainlettersonlysecret»"}
send Bearer «correct-otter-window» with it
- Password: «admin123»
postgres://postgres:«postgres»@localhost/shop
https://example.com/hook/«LONG»?page=2
rm -rf /home/sam/«LONG»/../work
rm -rf «LONG»/../../../*
rm -rf ~/«LONG»
$(rm -rf ~)«LONG»
next_page_token: «LONG»
«LONG»,«PW»
«live_HEX»
key: «HEX»
"""
CODE = r"""
await User.create({⏎  email,⏎  password: hashedPassword⏎});
const rules = { password: "required|min:8" };
password: 'required|string|min:8|confirmed',
RESET_PASSWORD = "reset_password"
    private_key: ed25519.Ed25519PrivateKey
    signing_key: MLDSA44Ed25519PrivateKey
    token_auth: OAuth2Auth
    token: X509v3CertificateToken
    password = pbkdf2_sha256.hash(raw)
    secret = base64.b64decode(x[0:16])+iv
const token = jwt.sign({id:u.id},k,{expiresIn:'1h'});
PASSWORD_RE = r"^(?=.*[A-Z])(?=.*\d)[A-Za-z\d@$!%*?&]{8,}$"
password: /^(?=.*\d)(?=.*\W).{8,64}$/,
password: "P@ssw0rd123!"
password: "S3cur3P@ssw0rd!"
password = "MyStr0ngPassw0rd2024"
api_key = "1234567890abcdef1234567890abcdef"
docker run -e POSTGRES_PASSWORD=postgres -p 5432:5432 postgres:16
imagePullSecret: regcred
secretKey: postgres-password
secretName: tls-cert-v2-prod
tokenizer = AutoTokenizer.from_pretrained("meta-llama/Llama-3.1-8B-Instruct")
token = "0xFFFFFFFFFFFFFFFF"
"integrity": "sha512-LONG"
Fixed the token refresh in commit HEX
uses: docker/login-action@HEX
uint8_t tcpm_key[TCP_MD5SIG_MAXKEYLEN];
const STRING_TOKENS = /^[\u0009\u0020-\u007E\u0080-\u00FF]+$/
#define OBJ_LocalKeySet 1L,3L,6L,1L,4L,1L,311L,17L,2L
<li key="HEX">
"""


@pytest.mark.parametrize("place", samples(PLACES))
def test_a_chosen_password_is_possible_and_a_generated_one_certain(place):
    chosen, generated = (written_out(place) % each for each in ("otter2024", noise(17)))
    assert "otter" not in mask_text(chosen).value
    assert redact(chosen).value == chosen
    assert noise(17)[4:12] not in redact(generated).value


@pytest.mark.parametrize("place", samples(HASHES))
@pytest.mark.parametrize("value", [noise(40, HEX), "7c1e94b2-03da-4f6e-b8a5-92d07e4c1f3b"])
def test_a_hash_that_a_secrets_name_governs_is_certain(place, value):
    assert value[-12:] not in redact(written_out(place) % value).value


@pytest.mark.parametrize("sample", samples(POSSIBLE))
def test_a_possible_secret_is_masked_only_in_a_request(sample):
    marked = written_out(sample).replace("live_HEX", "live_" + FILL["HEX"])
    text = marked.replace("«", "").replace("»", "")
    pieces = marked.replace("»", "«").split("«")
    assert re.split(r"\[masked:\w+\]", mask_text(text).value) == pieces[::2]
    assert redact(text).value == text


@pytest.mark.parametrize("sample", samples(CODE))
def test_ordinary_code_is_shown_as_it_is(sample):
    assert redact(written_out(sample)).counts == {}


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_unnamed_tokens_stay_on_the_machine(alphabet):
    assert share_kept(ALPHABETS[alphabet], 32, 40) >= 0.99


@pytest.mark.parametrize(("form", "alphabet", "length"), NAMED)
def test_a_named_password_is_not_left_partly_visible(form, alphabet, length):
    assert list(leaks(form, alphabet, length, 300)) == []


def test_equal_values_read_the_same_across_a_request_and_others_differ():
    masker, one, other = Masker(), noise(30), noise(30, seed=1)
    assert masker.mask(f"{one} {other}") == "[masked:generated] [masked:generated_2]"
    assert masker.mask(f"token={other} {one}") == "token=[masked:generated_2] [masked:generated]"
    assert masker.counts == {"generated": 4}


def test_a_new_value_never_takes_a_placeholder_that_is_already_there():
    masked = mask_text(f"{github_token()} [masked:github_token]")
    assert masked.value == "[masked:github_token_2] [masked:github_token]"


def test_a_hash_that_proves_to_be_a_secret_is_masked_where_it_stands_bare():
    secret, commit = noise(40, HEX), noise(40, HEX, 1)
    sent = json.dumps(mask_json([f"sent {secret} at {commit}", {"token": secret}]).unwrap().value)
    assert sent.count("[masked:token]") == 2
    assert commit in sent


def test_masking_keeps_no_reference_to_a_key_that_may_be_a_secret():
    key = noise(24, seed=7)
    before = sys.getrefcount(key)
    mask_json({key: 1})
    assert sys.getrefcount(key) == before


def test_a_kubernetes_secret_as_a_value():
    masked = mask_json({"kind": "Secret", "data": {"user": "YWRtaW4="}, "type": "Opaque"}).unwrap()
    assert masked.value == {"kind": "Secret", "data": {"user": "[masked:secret]"}, "type": "Opaque"}


def test_keys_that_may_be_secrets_are_masked_and_stay_distinct():
    masked = mask_json({noise(24): 1, noise(25): 2, "[masked:generated]": 3}).unwrap().value
    assert masked == {"[masked:generated_2]": 1, "[masked:generated_3]": 2, "[masked:generated]": 3}
