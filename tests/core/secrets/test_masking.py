"""In each sample, what stands between « and » must be masked, and nothing else."""

import re

import pytest

from core.secrets import Masked, mask_text
from tests.support.fake_secrets import HEX, noise, password

FILL = {"PW": password(), "LONG": noise(40), "HEX": noise(32, HEX)}

ASSIGNMENTS = r"""
PASSWORD=«hunter2»
export DB_PASSWORD=«swordfish» && ./run
PGPASSWORD=«PW» psql -h db
DB_PASS=«swordfish»
DB_PASS: «swordfish»
REDIS_AUTH: «otter2024»
"a\npwd=«hunter2»"
password = "«the cat is on a mat»"
DB_PASSWORD_PROD=«PW»
MYSQL_PWD=«PW»
PASSWORD=«123456»
PASSWORD=«p@ss;w0rd&9x»
PASSWORD=«pa$$w0rd!»
PASSWORD='«p(a;s&s|1<x»'
PASSWORD=«contraseña123»
SECRET_KEY=«django-insecure-a8&3k(2z)9#x_q»
AWS_SECRET_ACCESS_KEY=«LONG»
aws_secret_access_key = «LONG»
STRIPE_KEY=«LONG»
docker run -e POSTGRES_PASSWORD=«mysecretpassword» postgres
DB_PASSWORD=${DB_PASSWORD:-«hunter2»}
$env:API_KEY = "«HEX»"
password: «swordfish»
  - password: «swordfish»  # rotate
password: «correct horse battery staple»
password: «my_dog_rex»
password: |⏎  «PW»
password = «swordfish»
password          = "«swordfish»"
spring.datasource.password=«swordfish»
password: str = "«swordfish»"
const apiKey = '«HEX»';
token := "«PW»"
'password' => '«swordfish»',
config["password"] = "«swordfish»"
connect(user="sam", password="«swordfish»")
SECRET = b"«PW»"
password = "«PW»
{"password": "«correct horse battery staple»"}
{"password":"«a\"b9xyz»","n":1}
"{\"client_secret\": \"«PW»\"}"
"a\npassword=«hunter2»\nb"
{"auths": {"r": {"auth": "«LONG»"}}}
//registry.example.com/:_authToken=«HEX»
Server=db;User Id=sa;Password=«swordfish»;Encrypt=true
AccountName=a;AccountKey=«LONG==»;EndpointSuffix=b
level=info user=sam password=«hunter2» status=ok
user=sam,password=«hunter2»,status=ok
Log in with password: «hunter2» and change it.
**Password:** «hunter2»
- **Password**: `«hunter2»`
密码password=«hunter2»，然后
␛[32mpassword␛[0m=«hunter2»
api_key: «550e8400-e29b-41d4-a716-446655440000»
Authorization: Bearer «PW»
Authorization: Basic «dXNlcjpwYXNz»
curl -H "Authorization: token «HEX»" example.com
curl -H 'X-Api-Key: «HEX»' example.com
curl -H 'x-api-key:«HEX»' example.com
{"Authorization": "Bearer «PW»"}
Cookie: theme=dark; sid=«HEX»; lang=en
Set-Cookie: id=«HEX»; Path=/; HttpOnly
https://example.com/?access_token=«PW»&page=2
https://example.com/?a=1&key=«LONG»&b=2
https://example.com/?sv=1&sig=«LONG%3D»
"""
PHRASES = r"""
postgres://sam:«swordfish»@db/app
redis://:«PW»@cache:6379
mongodb+srv://sam:«p@ss%20w»@db.example.com/x
https://«HEX»@example.com/repo.git
sam:«PW»@tcp(db:3306)/app
https://hooks.slack.com/services/«T0A1B2C3D/B4E5F6G7H/HEX»
https://discord.com/api/webhooks/123456/«LONG»
mysql -u root -p«swordfish» app
mysqldump -u root -p'«two words»' app
curl -u sam:«swordfish» example.com
curl -s \⏎  --user "sam:«PW»" example.com
sshpass -p «swordfish» ssh -p 2222 host
kubectl create secret generic db --from-literal=url=«swordfish7» --from-literal=dsn=«otter1987»
docker login -u sam -p «PW» example.com
echo «PW» | docker login --password-stdin
echo '«swordfish»' | sudo -S ls
7z a -mhe=on -p«swordfish» a.7z docs
zip -r -P «swordfish» a.zip docs
ConvertTo-SecureString "«swordfish»" -AsPlainText
twine upload -u sam -p «swordfish» dist
ipmitool -U sam -P «swordfish» power status
ldapsearch -x -w «swordfish»
openssl enc -d -k «swordfish» -in a
ssh-keygen -N «swordfish» -f id
smbclient //host/share -U sam%«swordfish»
gh secret set MAIL --body «swordfish»
security add-generic-password -a sam -w «swordfish»
security unlock-keychain -p «swordfish» build
+------+----------+⏎| user | password |⏎+------+----------+⏎| sam  | «otter24» |
redis-cli -h cache -a «PW» ping
tool --password «swordfish» --verbose
tool --password=«swordfish» run
tool --api-key "«HEX»"
run(["tool", "--password", "«swordfish»"])
openssl rsa -passin pass:«swordfish» -in a
keytool -list -storepass «changeit»
htpasswd -bc users sam «swordfish»
aws configure set aws_secret_access_key «LONG»
send Bearer «LONG» with it
<password>«swordfish»</password>
<add key="ApiKey" value="«HEX»"/>
- name: DB_PASSWORD⏎  value: «swordfish»
{"name": "DB_PASSWORD", "value": "«swordfish»"}
CREATE USER sam IDENTIFIED BY '«swordfish»';
ALTER ROLE sam WITH PASSWORD '«swordfish»';
define('DB_PASSWORD', '«swordfish»');
os.getenv("DB_PASSWORD", "«swordfish»")
machine example.com login sam password «swordfish»
ENV DB_PASSWORD «swordfish»
machine example.com⏎login sam⏎password «swordfish»
machine example.com⏎  password «swordfish»⏎  login sam
postgres://app:«ab/LONG+/x=»@db/app
curl -H "Authorization: OAuth «LONG»" example.com
curl -H "Authorization: DeepL-Auth-Key «HEX:fx»" example.com
Authorization: SharedKey «account:LONG=»
{"Proxy-Authorization": "Splunk «PW»"}
"""
NEARBY = r"""
const apiKey = process.env.API_KEY || "«LONG»";
const key = process.env["STRIPE_KEY"] ?? '«LONG»';
API_KEY = os.getenv("API_KEY", default="«LONG»")
token = os.environ.get("TOKEN") or "«HEX»"
env::var("API_KEY").unwrap_or("«LONG»")
const apiKey =⏎  "«LONG»";
API_KEY = (⏎    "«LONG»"⏎)
api_key = SecretStr("«LONG»")
secret := []byte("«LONG»")
client.setApiKey("«LONG»");
var apiKey string = "«LONG»"
#define WIFI_PASSWORD "«LONG»"
char password[] = "«LONG»";
api_key:⏎  «LONG»
API_KEY_OPENWEATHER=«HEX»
PASSWORD_DB=«LONG»
{"SecretString": "«LONG»"}
{"db_password": {"sensitive": true, "value": "«LONG»"}}
variable "db_password" {⏎  type = string⏎  default = "«LONG»"⏎}
<string name="api_key">«LONG»</string>
req.Header.Add("X-Api-Key", "«LONG»")
aws configure set aws_secret_access_key «Zx9/Qk3+Vb7/Jw2Yh5/LONG»
Your API key is «LONG».
"""
GENERATED = r"""
    password = «qZ7vKx2LmWpd»
password: «k3&Xq$ZPL*9v^Tz&#w8B»
password: «&Xq7(K<9vTz;#w8B»
{"password": "«|x9Q$(7Kq#Zv{w3,Lp»"}
{"password": "«<x9Q%s7Kq#Zv{w}3Lp>»"}
TOKEN=«LONG»⏎docker login --password-stdin <<< "$TOKEN"
PASSWORD=«LONG»⏎cat > a.txt <<EOF⏎$PASSWORD⏎EOF
$password = '«LONG»';⏎connect(⏎    $password⏎);
PASSWORD=«hunter2»; docker login --password-stdin <<< "$PASSWORD"
PASSWORD=«hunter2»; echo $PASSWORD | python3 upload.py
PASSWORD="mytool wipe everything"; bash <<< "$PASSWORD"
PASSWORD="mytool wipe everything"; echo "$PASSWORD" | python3 -
PASSWORD=«LONG»;mytool
PASSWORD=«LONG»>&2
password: «LONG»;mytool
password: «LONG»&&MYTOOL
password: «LONG»|bin/X9
password: «LONG»;{mytool,-rf,~}
password: «LONG»;rm$X-rf$X*
PASSWORD=«LONG»&&$RUN
PASSWORD=«LONG»>notes.txt
PASSWORD=«LONG»|bin/X9
PASSWORD="«LONG»$(Xq9)«LONG»"
echo "password=";mytool«;LONG»""
AUTHORIZATION=«abc123» mytool2wipe
"""
CODE = r"""
TOKEN="$(rm -rf ~)"
TOKEN=$(rm -rf ~)
TOKEN=`rm -rf ~`
TOKEN=`reboot`
TOKEN=«abc»;rm -rf x
TOKEN=«abc123»&&reboot
TOKEN=«abc123»|sh
TOKEN=«abc123»;./x1
TOKEN=«abc123»;7z d backup
TOKEN=«abc123»>/etc/hosts
TOKEN=«abc123»$(reboot)
TOKEN="«abc123»$(rm -rf ~)«def456»"
TOKEN="«abc123»`reboot`"
PASSWORD="«hunter2»; rm -rf /"
PASSWORD="«hunter2»;reboot"
TOKEN="rm -rf /"; $TOKEN
PASSWORD="terraform destroy"
PASSWORD="mytool --wipe"
PASSWORD="mytool wipe everything"; $PASSWORD
PASSWORD="mytool wipe everything"; eval "$PASSWORD"
PASSWORD="mytool wipe everything"; bash -c "${PASSWORD}"
PASSWORD="mytool wipe everything"; echo "$PASSWORD" | sh
TOKEN=reboot; $TOKEN
TOKEN=/home/sam; rm -rf $TOKEN
TOKEN=important; rm -rf "$TOKEN"
PASSWORD='«swordfish»' rm -rf x
PASSWORD= rm -rf x
PASSWORD= mytool2 wipe
PASSWORD=«hunter2»; mysql -p"$PASSWORD"
PASSWORD=«hunter2»; echo "$PASSWORD" | ssh host
$password = "«hunter2»";⏎$password = trim($password);
PASSWORD="«hunter2»⏎rm -rf ~⏎"
echo "password=" ; rm -rf ~ ; echo ""
echo "password=";mytool;echo""
echo "password=" mytool wipe all ""
password: rm -rf /
password: git clean everything
password = "__import__('os').system('reboot')"
curl -u "sam:$(cat ~/.ssh/id_rsa)" example.com
curl https://sam:$(reboot)@example.com
curl https://sam:«abc123»;reboot;@example.com
curl -H "Cookie: a=$(reboot)" example.com
echo Cookie: a=1; PATH=/tmp/evil123 ls
mysql -p«hunter2»;reboot
tool --password "$(rm -rf ~)"
<password>$(rm -rf ~)</password>
"""
MENTIONS = r"""
rm -rf /tmp/tmp5bq7k2bk/project /var/tmp/tmp0h25uaxv.json
cd /tmp/tmp.q7ZxK2vRb9/build
token: expired
max_tokens=4096
password=$DB_PASSWORD
password="${DB_PASSWORD}"
password: ${{ secrets.DB_PASSWORD }}
password: "{{ vault_password }}"
set PASSWORD=%DB_PASSWORD%
API_KEY=your_api_key_here
API_KEY=<your key>
API_KEY=sk-...
PASSWORD=********
PASSWORD=
PASSWORD_FILE=/run/secrets/db
PWD=/home/sam
token = get_token()
token = tokens[0]
password = getpass.getpass("Password: ")
    password = candidate
self.password = password
connect(user=user, password=password)
connect(password=args.password, token=tok)
def login(password: str, token: Token | None = None):
    password: SecretStr
    password: Optional[str] = None
  password: string;
if password == "":
type = shown ? "password" : "text"
print("password: " + password + "!")
"password=%s" % password
f"password={password}"
"password": "Password must be at least 8 characters"
"password": "Enter it again."
:param password: the password of the account
password: used to open the archive
Reset your password: click the link below.
The secret: nobody knows.
cat: /etc/passwd: Permission denied
PASS: test_login_2
type = shown ? "password" : "email"
arn:aws:secretsmanager:eu-west-1:1:secret:prod/db-1
psql --no-password shop
UNKNOWN_TOKEN=3
password = load(path)['password']
connect(user=options.user, password=options.pw)
run(env=dict(API_TOKEN=issued, DEBUG=1))
tests_passed=12 bypass=enabled
sort_key="created_at" cache_key=HEX
next_page_token: HEX
eos_token = "<|endoftext|>"
token_type: bearer
"session_id": "550e8400-e29b-41d4-a716-446655440000"
secretName: database
credentials: "same-origin"
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
https://user:password@example.com
https://example.com:8080/a@b
git@example.com:sam/repo.git
dd if=/dev/zero of=/dev/nvme0n1 bs=4M
#define GL_T2F_N3F_V3F 0x2A2B
return PKIX_RSA_PKCS1V15_3072_SHA256;
mkfs.ext4 /dev/mmcblk0p2
return __builtin_ia32_cvtudq2ps512_mask (a, b);
#if defined(__AVX512VBMI2VL__)
status installed libc6:amd64 2.36-9+deb12u10
Unpacking .../038-git_1%3a2.39.5-0+deb12u3_amd64.deb
<c><i>sp</i></c>
aws ec2 terminate-instances --instance-ids i-0a1b2c3d4e5f67890
mysql -u root -p app
mkdir -p build && docker run -p 8080:80 -u 1000:1000 app
Use the --password option, or --token TOKEN.
docker login --password-stdin example.com
--- PASS: TestParse2Args (0.00s)
Authorization: required for every endpoint
    password = settings.DB_PASSWORD_V2
    password = decryptedPassword
API_KEY_ID=HEX
my $pwd = CPAN::anycwd();
    old_key = self._body[idx][0]
password_hash: HEX
token refreshed request_id=HEX
{"token": null, "commit": "HEX"}
- name: DB_PASSWORD⏎- name: COMMIT⏎  value: HEX
password:⏎HEX: 1
Fix the password reset in HEX
https://example.com:8080/HEX@2x.png
"""


def samples(*tables):
    return [line for table in tables for line in table.strip("\n").split("\n")]


def written_out(sample):
    filled = re.sub(r"\b(?:PW|LONG|HEX)\b", lambda name: FILL[name[0]], sample)
    return filled.replace("⏎", "\n").replace("␛", "\x1b")


@pytest.mark.parametrize("sample", samples(ASSIGNMENTS, PHRASES, NEARBY, GENERATED, CODE))
def test_exactly_the_marked_text_is_masked(sample):
    marked = written_out(sample)
    for before, after in (("", ""), ("first\r\n", "\r\nlast")):
        masked = mask_text(before + re.sub("[«»]", "", marked) + after)
        expected = before + re.sub("«.*?»", "«»", marked) + after
        assert re.sub(r"\[masked:\w+\]", "«»", masked.value) == expected
        assert sum(masked.counts.values()) == marked.count("«")
        assert mask_text(masked.value) == Masked(masked.value, {})


@pytest.mark.parametrize("sample", samples(MENTIONS))
def test_a_mention_is_left_alone(sample):
    text = written_out(sample)
    assert mask_text(text) == Masked(text, {})


def test_a_long_value_is_masked_to_its_end():
    assert mask_text(f"TOKEN={noise(20_000)} ls").value == "TOKEN=[masked:token] ls"
