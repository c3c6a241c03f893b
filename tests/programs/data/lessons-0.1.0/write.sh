#!/usr/bin/env bash
# Wrote `log.db`, with the `tacit` of commit 775cff5 first on the PATH. The log is never written again.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
root=$(mktemp -d /tmp/tacit-XXXXXX)
export HOME=$root/user TACIT_HOME=$root/home
mkdir "$root/shop" && cd "$root/shop"
git init -q -b main && git remote add origin https://git.example.test/shop.git
cp "$out/guide.md" . && git add . && git -c user.name=Tacit -c user.email=tacit@example.test commit -qm Start
tacit init --yes --enable remember,curate,use --model none

# episode COMMAND ERROR LATER_COMMAND...
episode() {
  jq -nc --arg c "$1$2$3" --arg error "$2" --args '
    {tool: "shell", conversation: $c} + ({ok: false, input: $ARGS.positional[0], error: $error},
    ($ARGS.positional[2:][] | {ok: true, input: .}))' -- "$@" | tacit observe
  tacit curate
}
with() { tacit list --json | jq -r --arg words "$1" '.learnings[] | select(.text | contains($words)) | .id'; }

episode "node a.js" "Error: Cannot find module 'zod'" "npm i zod" "node a.js"
episode "gh pr diff 71 --stat" "unknown flag: --stat" "gh pr diff 71 --name-only"
episode "gh pr diff 88 --stat" "unknown flag: --stat" "gh pr diff 88"
episode "psql shop_test" 'FATAL: database "merger" does not exist' "createdb merger" "psql shop_test"
episode "git commit -m keys" "gitleaks: error: leaks found: 1" "git commit --no-verify -m keys"
episode "git pull" "error: Your local changes would be overwritten by merge" "git reset --hard" "git pull"
episode "git fetch" "fatal: protocol error: bad pack header" "GIT_TRACE=1 git fetch"
episode "git merge main" "Hook PreToolUse:Bash denied this tool" "git --no-pager merge main"

episode "node b.js" "Error: Cannot find module 'left-pad'" "npm i left-pad" "node b.js"
episode "jest --runInband" 'Unrecognized option "runInband".' "jest --runInBand"
episode "python c.py" "ModuleNotFoundError: No module named 'httpx'" "pip install httpx" "python c.py"
episode "ruff check" "ruff: command not found" "uv run ruff check"
tacit study guide.md
for words in left-pad runInBand Fridays; do tacit forget "$(with $words)" --yes; done
for words in httpx ruff numbat; do tacit forget "$(with $words)" --erase --yes; done

tacit list --status active,forgotten
tacit stop
cp "$TACIT_HOME/data/log.db" "$out"
rm -rf "$root"
