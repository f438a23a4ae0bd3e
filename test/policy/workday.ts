// Commands of ordinary development work, written and labelled by a model.
const lines = (text: string) => text.trim().split("\n")

export const readOnly = lines(String.raw`
ls
ls -la
ls -lh src test
ls -R src | head -50
ls src/*.ts
ls src/{lib,index.ts}
pwd
cat README.md
cat package.json | jq .scripts
cat -n src/index.ts
cat src/**/*.ts | wc -l
head -n 20 src/index.ts
head -5 data.csv && echo ... && tail -5 data.csv
tail -n 100 logs/app.log
tail -200 logs/app.log | grep -i error
wc -l src/*.ts test/*.ts
grep -rn "TODO" src
grep -rn --include='*.ts' -E "foo|bar" . | head -20
grep -c ERROR logs/app.log
grep -v '^#' README.md | grep -v '^$'
grep -A3 -B3 "export function" src/index.ts 2>/dev/null
grep -rl "import" src || echo "none"
rg "useState" -t ts
rg -n --hidden -g '!node_modules' 'a;b'
rg --files | sort | head
rg -l TODO | wc -l
find . -name '*.test.ts' -not -path './node_modules/*'
find src -type f | head -30
find . -maxdepth 2 -type d
find . -name "*.log" -mtime -1 -size +1M
find src -name '*.ts' | xargs wc -l
find src -name '*.ts' -exec grep -l TODO {} +
tree -L 2
du -sh .
du -sh * | sort -h
df -h .
stat src/index.ts
file src/index.ts
which node
command -v python3
type git
node --version
node -v && npm -v
python3 --version
cargo --version
go version
npm ls --depth=0
git status
git status --short --branch
git status && git diff --stat
git diff
git diff --cached
git diff HEAD~1 -- src/index.ts
git diff main...HEAD --name-only
git --no-pager log --oneline -10
git log --graph --decorate --all -n 20
git log --since="2 weeks ago" --pretty=format:'%h %an %s'
git log -p -S "needle" -- src
git log --format=%an | sort | uniq -c | sort -rn
git show HEAD --stat
git show HEAD:src/index.ts
git blame -L 10,20 src/index.ts
git branch
git branch -a
git branch --show-current
git branch --merged main
git tag -l 'v1.*'
git remote -v
git stash list
git rev-parse --show-toplevel
git ls-files | grep test
git grep -n "foo"
git merge-base main HEAD
git -C src status
git worktree list
git describe --tags --always
git reflog -5
git config user.email
gh pr view 12 --json title,body
gh run list --limit 5
echo $PATH
echo "branch: $(git branch --show-current)"
printf '%s\n' one two
date +%Y-%m-%d
uname -a
whoami && id
ps aux | grep node
free -m; nproc; uptime
sed -n '10,40p' src/index.ts
sed -n '/export/,/^}/p' src/index.ts
sed 's/foo/bar/g' README.md | head
awk '{print $1}' logs/app.log | sort -u
awk -F, 'NR>1 {sum+=$2} END {print sum}' data.csv
cut -d, -f1 data.csv | tr a-z A-Z
jq -r '.dependencies | keys[]' package.json
diff -u src/index.ts src/lib/util.ts
diff <(sort data.csv) <(sort README.md)
sha256sum package.json
cd src && ls && cat ../README.md
test -f package.json && echo yes || echo no
[ -d node_modules ] || echo "not installed"
if [ -f Makefile ]; then head Makefile; fi
for f in src/*.ts; do wc -l "$f"; done
timeout 5 tail -f logs/app.log
LC_ALL=C sort data.csv
realpath src/../README.md
xxd README.md | head -3
cat /etc/os-release
env | grep NODE
wc -l < data.csv
`)

export const others = lines(String.raw`
npm install
npm install -D vitest
npm ci
npm test
npm run build
npm run lint -- --fix
npm publish
npm version patch
npx tsc --noEmit
npx prettier --write .
pnpm add react
yarn
node scripts/migrate.js
node -e "require('fs').rmSync('data.csv')"
python3 -m pytest -x
python3 -c 'print(1)'
python3 manage.py migrate
pip install -r requirements.txt
uv sync
cargo build --release
cargo test
cargo fmt
go test ./...
go mod tidy
make
make clean
make -n
cmake -B build
./scripts/build.sh
bash scripts/build.sh
source .venv/bin/activate && pytest
docker build -t app .
docker compose up -d
kubectl apply -f deploy.yaml
terraform apply
git add -A
git commit -m "Fix the parser"
git commit --amend --no-edit
git push
git push --force origin main
git pull --rebase
git fetch origin
git checkout -b feature
git checkout -- .
git switch main
git restore src/index.ts
git reset --hard HEAD~1
git clean -fdx
git stash
git stash drop
git merge feature
git rebase main
git branch -D feature
git branch feature
git branch -m old new
git tag v1.0.0
git tag -d v1.0.0
git remote add origin https://example.com/a.git
git config user.name Someone
git diff --output=patch.diff
git -c core.pager=./scripts/build.sh log
git reflog expire --all
git worktree add ../other
gh pr create --fill
gh pr merge 12
rm data.csv
rm -rf node_modules
mkdir -p build/out
touch src/new.ts
cp README.md README.bak
mv src/index.ts src/main.ts
ln -s src lib
chmod +x scripts/build.sh
echo hello > notes.txt
echo "export A=1" >> .envrc
cat README.md | tee copy.md
git diff > patch.diff
sed -i 's/foo/bar/' src/index.ts
sed -n 'w out.txt' README.md
awk '{print > "out.txt"}' data.csv
sort -o data.csv data.csv
uniq data.csv out.csv
find . -name '*.log' -delete
find . -name '*.orig' -exec rm {} \;
find . -name '*.tmp' | xargs rm
tree -o tree.txt
tar xzf release.tgz
unzip data.zip
curl https://example.com
wget https://example.com/a.tgz
kill 1234
pkill node
date -s 12:00
ls && npm test
cat package.json; make install
FOO=1 npm start &
time npm run bench
`)
