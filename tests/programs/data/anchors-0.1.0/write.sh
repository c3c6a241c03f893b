#!/usr/bin/env bash
# Wrote `log.db`, with the `tacit` of commit 775cff5 first on the PATH. The log is never written again.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
root=$(mktemp -d /tmp/tacit-XXXXXX)
export HOME=$root/user TACIT_HOME=$root/home
mkdir "$root/uploader" && cd "$root/uploader"
bash "$out/project.sh"
# Every switch but `use` is off, and the upgrade must not need one.
tacit init --yes --enable use --model none

for cited in a.{py,rs,js,ts,tsx,go,c,cc,rb,yml}#f A.{java,cs}#f Makefile#f a.py:10 a.py; do
  jq -nc --arg cited "$cited" '{key: $cited, text: "A note on \($cited).", cites: [$cited]}'
done | tacit remember --jsonl -

tacit list
tacit stop
cp "$TACIT_HOME/data/log.db" "$out"
rm -rf "$root"
