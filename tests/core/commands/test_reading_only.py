import pytest

from tests.support.machines import is_read

READS = """
ls -la ~ 2>/dev/null
cd src && cat app.py | head -20
grep -rn 'rm -rf' src --include='*.py' 2>&1 | sort | uniq -c
rg -t py TODO
sed -n '1,20p;/end/q' README.md
find . -name '*.py' -not -path './.venv/*' | xargs wc -l
git -C src --no-pager log --oneline -5 -- .claude
git status -sb; git diff --cached --stat; git branch -vv; git stash list
jq -r .name package.json
for f in a b; do wc -l "$f"; done
[ -f a ] && echo "$HOME" || timeout 5 /bin/ls
uname -a; git --version; date +%F; date -d yesterday; hostname -f; command -v git
test -f a; [[ -f a ]]; printf '%s and %s' a b; printf %sd a; printf %b a
nice -n 5 ls *.py; timeout -s KILL 5 ls; command ls; ls | xargs -0 -n 1 ls
cut -d: -f1 a | paste -s | od -c; uniq -c a; diff -u a b; file -b a; tree -L 2
find . -readable; find . -name
git stash show stash@{1}; git -P log -n 3
git reflog; git blame -L 1,5 a; git grep -n a; git ls-files; git remote -v
git rev-parse --short HEAD; git describe --tags; git branch --list 'fix*'; git tag -l v1
"""
NOT_READS = """
ls > list
ls; make
ls $(make)
cat <(make)
A=1 ls
PATH=.; ls
for PATH in .; do ls; done
./ls
/tmp/cat a
LS
sudo ls
ssh web ls
sh -c ls
ls() { make; }; ls
find . -exec ls {} +
find . -fprint list
find . -name '*.pyc' -delete
sort -o a b
sort --compress-program=x a
uniq a b
sort *
find * -print
echo a | xargs --process-slot-var=PATH ls
rg --pre x a
sed -i s/a/b/ f
sed -n 'w f' a
sed 's/a/b/e' f
sed -n 1p -f script a
git -c core.pager=x log
git diff --output=f
git diff --ext-diff
git grep -Ox a
git branch new
git tag v1
git stash
git remote add a b
git reflog expire
date -s now
date 010100
hostname other
tree -o f
file -C
printf -v PATH .
test -v 'a[$(make)]'
[[ 'a[$(make)]' -eq 1 ]]
echo $((a))
echo ${a@P}
echo ${a:=b}
ls *(e:make:)
ls {PATH}>/dev/null
cat $FILE
cat .env
cat keys/*
wc -c .env
cat < .env
grep -r key ~
grep -r key /etc
cd ~ && rg key
cd ~/.ssh && grep -r key
git show HEAD:.env
cat < /dev/tcp/example.com/9
echo $API_TOKEN
echo $api_token
ls "$AWS_SECRET_ACCESS_KEY"
env
printenv
set
jq -n env
xargs cat < list
arch -x86_64 make
xxd -ps a b
tree -Lo 1 f
jq -n --arg a b env
du --files0-from=.env
git log -L1,5:.env
git diff ~ /tmp/empty
diff -r . /tmp/empty
diff -N . src
grep -r key documents/
grep -r --after-context 3 key
grep -r --include='*env' key .
rg -g '*' key
find . -type f | xargs cat
find . -printf .env | xargs cat
$(echo 'ls make' | tail -c +4)
timeout $LIMIT ls
tr a b < ./$FILE
cat /dev/sda
sed 'w f' -e p
sort [-]o*
ls =(make)
printf %d PATH=0
coproc PATH { ls; }; ls
rustc --version
printf '%*s' PATH=0 a
rg x keys
cd keys && rg x
while true; do ls & done
[[ PATH=0 -eq 1 ]]
printf %X PATH=0
printf %d 1
test -v PATH
test -R PATH
test 'a[`make`]'
diff -r /etc /srv
diff /etc /srv
cat -n "-$FLAGS"
sort "--$FLAG" a
jq -n '$ENV'
sort *.csv
sort ?.txt
git log *.csv
uniq a*
hostname +a
git remote prune
git -p log
git -c core.abbrev=4 log
git --exec-path=. log
echo a | xargs sort
echo a | xargs uniq b
nice -n $LEVEL ls
find . -unknown
find ?a
find [-]a
"""


@pytest.mark.parametrize("command", READS.strip().splitlines())
def test_a_read(command):
    assert is_read(command)


@pytest.mark.parametrize("command", [*NOT_READS.strip().splitlines(), "", "ls 'a"])
def test_in_doubt_it_is_no_read(command):
    assert not is_read(command)
