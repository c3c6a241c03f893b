#!/usr/bin/env bash
# Wrote `log.db` and `backup.jsonl.gz`, with the `tacit` of commit 775cff5 first on the PATH. They are never written again.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
root=$(mktemp -d /tmp/tacit-XXXXXX)
export HOME=$root/user TACIT_HOME=$root/home TACIT_SCHEDULER_CLOCK=$root/clock
git() { command git -c user.name=Tacit -c user.email=tacit@example.test "$@"; }

# Two clones of one starter, which that release took for one project.
git init -q -b main "$root/shop" && cd "$root/shop" && git commit -q --allow-empty -m Start
git clone -q . ../blog
git remote add origin https://git.example.test/shop.git
git -C ../blog remote set-url origin https://git.example.test/blog.git
tacit init --yes --enable remember,curate,use --model none
tacit remember "Always squash commits." --here
(cd ../blog && tacit watch)

tacit observe <<'LINES'
{"tool": "shell", "conversation": "a", "ok": false, "input": "redis-cli ping", "error": "(error) NOAUTH Authentication required."}
{"tool": "shell", "conversation": "a", "ok": true, "input": "redis-cli -a Okapi1x7Lq ping"}
{"tool": "shell", "conversation": "b", "ok": false, "input": "docker pull registry.test/web", "error": "Error: unauthorized: authentication required"}
{"tool": "shell", "conversation": "b", "ok": true, "input": "docker login -u ci -p Okapi2x7Lq registry.test"}
{"tool": "shell", "conversation": "b", "ok": true, "input": "docker pull registry.test/web"}
{"tool": "shell", "conversation": "c", "ok": false, "input": "mongosh -u app -p Okapi3x7Lq", "error": "Error: bad auth for Okapi3x7Lq"}
LINES
tacit curate
tacit remember "Always log in to staging with the password Okapi4x7Lq."
date -u +%FT%TZ > "$TACIT_SCHEDULER_CLOCK"
until compgen -G "$TACIT_HOME/data/backups/*.gz"; do sleep 1; done
tacit list --status active,proposed
tacit stop
cp "$TACIT_HOME/data/log.db" "$out"
cp "$TACIT_HOME"/data/backups/*.gz "$out/backup.jsonl.gz"
rm -rf "$root"
