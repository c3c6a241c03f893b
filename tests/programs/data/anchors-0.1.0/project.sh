#!/usr/bin/env bash
# Makes the current folder the project that `log.db` cites. Its commit is the same every time.
set -euo pipefail
git init -q -b main && git remote add origin https://git.example.test/uploader.git
printf 'TRIES = 3\n' >config.py
printf '# /// script\n# dependencies = ["a"]\n# ///\nfrom config import TRIES\n\nWAIT = 5\n\n\ndef f():\n    return TRIES, WAIT\n' >a.py
printf 'const WAIT: u8 = 5;\nfn f() -> u8 {\n    WAIT\n}\n' >a.rs
printf 'const WAIT = 5;\nfunction f() {\n  // @ts-ignore\n  return WAIT;\n}\n' | tee a.js a.ts >a.tsx
printf 'package a\n\n//go:embed 5.txt\nvar wait string\n\nfunc f() string {\n\treturn wait\n}\n' >a.go
printf 'class A {\n  static final int WAIT = 5;\n  int f() { return WAIT; }\n}\n' >A.java
printf '#define WAIT 5\nint f() { return WAIT; }\n' | tee a.c >a.cc
printf 'class A {\n  const int Wait = 5;\n  int f() => Wait;\n}\n' >A.cs
printf '# frozen_string_literal: true\nWAIT = 5\ndef f\n  WAIT\nend\n' >a.rb
printf 'WAIT = 5\nf:\n\tsleep %s\n' "\$(WAIT)" >Makefile
printf '# renovate: depName=5\nf: a\n' >a.yml
git add .
export GIT_AUTHOR_DATE=2026-01-01T00:00:00Z GIT_COMMITTER_DATE=2026-01-01T00:00:00Z
git -c user.name=Tacit -c user.email=tacit@example.test commit -qm Start
