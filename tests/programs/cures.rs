//! Which success is the cure of a failed command, and how its lesson reads.

use serde_json::json;

use crate::support::{NONE, Tacit};

type Calls<'a> = &'a [(&'a str, &'a str)];

const ONE_EPISODE: &[(Calls, &str)] = &[
    (
        &[
            ("python -m pytest tests/a.py -q", "(eval):1: command not found: python"),
            ("python3 -m pytest tests/a.py -q", ""),
        ],
        "`python` is not found here; use `python3`.",
    ),
    (
        &[("timeout 60 swift test 2>&1", "(eval):1: command not found: timeout"), ("swift test 2>&1", "")],
        "`timeout` is not found here; run the command without it.",
    ),
    (
        &[
            (
                "pytest tests/a.py",
                "tests/a.py:1: in <module>\n    import attrs\nE   ModuleNotFoundError: No module named 'attrs'\n1 error in 0.1s",
            ),
            ("cat pyproject.toml", ""),
            ("uv run pytest tests/a.py", ""),
        ],
        "When `pytest` fails with \"ModuleNotFoundError: No module named 'attrs'\", run it through `uv run`.",
    ),
    (
        &[
            ("sed -i 's/a/b/' notes.md", "sed: 1: \"notes.md\": extra characters at the end of n command"),
            ("sed -i '' 's/a/b/' notes.md", ""),
        ],
        "When `sed` fails with \"sed: 1: \"<file>\": extra characters at the end of n command\", write `-i ''`.",
    ),
    (
        &[
            ("grep -rn x --include=*.go .", "(eval):1: no matches found: --include=*.go"),
            ("grep -rn x --include='*.go' .", ""),
        ],
        "An unquoted `*`, `?` or `[` in an argument fails with \"no matches found: <argument>\"; put the argument in quotes.",
    ),
    (
        &[
            ("cargo test", "error: could not find `Cargo.toml` in `/work/app` or any parent directory"),
            ("ls", ""),
            ("cd backend && cargo test", ""),
        ],
        "Run `cargo test` in `backend`; elsewhere it fails with \"error: could not find `Cargo.toml` in `<path>` or any parent directory\".",
    ),
    (
        &[
            (
                "cargo test parse lex",
                "error: unexpected argument 'lex' found\n\nUsage: cargo test [OPTIONS] [TESTNAME] [-- [ARGS]...]",
            ),
            ("cargo test -- parse lex", ""),
        ],
        "When `cargo test` fails with \"error: unexpected argument '<argument>' found\", put `--` before the arguments.",
    ),
    (
        &[
            ("cargo test -p shop --lib cart", "error: no library targets found in package `shop`"),
            ("cargo test -p shop --bin shop cart", ""),
        ],
        "`cargo test` fails with \"error: no library targets found in package `shop`\"; use `--bin shop` instead of `--lib`.",
    ),
    (
        &[
            ("cargo fmt --check", "Diff in /work/app/src/a.rs:3:\n-fn a(){}\n+fn a() {}"),
            ("cargo fmt", ""),
            ("cargo fmt --check", ""),
        ],
        "Run `cargo fmt` before `cargo fmt --check`, to fix what the check would otherwise fail on.",
    ),
    (
        &[
            (
                "go test ./e2e/...",
                "package shop/e2e: build constraints exclude all Go files in /work/app/e2e\nFAIL\tshop/e2e [setup failed]\nFAIL",
            ),
            ("head -3 e2e/a_test.go", ""),
            ("go test -tags=e2e ./e2e/...", ""),
        ],
        "When `go test` fails with \"package shop/e2e: build constraints exclude all Go files in <path>\", add `-tags=e2e`.",
    ),
    (
        &[
            ("go build ./...", "go: updates to go.mod needed; to update it:\n\tgo mod tidy"),
            ("go mod tidy && go build ./...", ""),
        ],
        "When `go build` fails with \"go: updates to go.mod needed; to update it:\", run `go mod tidy` first.",
    ),
    (
        &[
            (
                "mise run lint",
                "mise ERROR error parsing config file: ~/app/mise.toml\nmise ERROR Config files in ~/app/mise.toml are not trusted.\nTrust them with `mise trust`.",
            ),
            ("mise trust && mise run lint", ""),
        ],
        "When `mise run lint` fails with \"mise ERROR Config files in <file> are not trusted.\", run `mise trust` first.",
    ),
    (
        &[
            (
                "xcodebuild test -scheme Shop -destination 'platform=iOS Simulator,name=iPhone 15'",
                "xcodebuild: error: Unable to find a device matching the provided destination specifier:\n\t\t{ platform:iOS Simulator, OS:latest, name:iPhone 15 }",
            ),
            ("xcrun simctl list devices", ""),
            ("xcodebuild test -scheme Shop -destination 'platform=iOS Simulator,name=iPhone 17'", ""),
        ],
        "`xcodebuild` fails with \"xcodebuild: error: Unable to find a device matching the provided destination specifier:\"; use `-destination 'platform=iOS Simulator,name=iPhone 17'` instead of `-destination 'platform=iOS Simulator,name=iPhone 15'`.",
    ),
    (
        &[
            ("swift build", "error: no such module 'XCTest'"),
            ("DEVELOPER_DIR=/Applications/Xcode.app/Contents/Developer swift build", ""),
        ],
        "When `swift build` fails with \"error: no such module 'XCTest'\", set `DEVELOPER_DIR=/Applications/Xcode.app/Contents/Developer`.",
    ),
    (
        &[
            (
                "gh pr view 12 --json title,merged",
                "Unknown JSON field: \"merged\"\nAvailable fields:\n  mergedAt\n  title",
            ),
            ("gh pr view 12 --json title,mergedAt", ""),
        ],
        "`gh pr view` fails with \"Unknown JSON field: \"merged\"\"; use `mergedAt` instead of `merged`.",
    ),
    (
        &[
            ("git add app/[id]/page.tsx", "(eval):1: no matches found: app/[id]/page.tsx"),
            ("git add 'app/[id]/page.tsx'", ""),
        ],
        "An unquoted `*`, `?` or `[` in an argument fails with \"no matches found: <argument>\"; put the argument in quotes.",
    ),
    (
        &[
            (
                "git push",
                "fatal: The current branch okapi-7 has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n    git push --set-upstream origin okapi-7",
            ),
            ("git push -u origin okapi-7", ""),
        ],
        "When `git push` fails with \"fatal: The current branch <branch> has no upstream branch.\", add `-u origin <branch>`.",
    ),
    (
        &[
            (
                "git push origin okapi-7",
                " ! [rejected]        okapi-7 -> okapi-7 (fetch first)\nerror: failed to push some refs to 'a'",
            ),
            ("git pull --rebase origin okapi-7 && git push origin okapi-7", ""),
        ],
        "When `git push` fails with \"[rejected] <branch> -> <branch> (fetch first)\", run `git pull --rebase origin <branch>` first.",
    ),
    (
        &[
            (
                "npm run typecheck",
                "npm error Missing script: \"typecheck\"\nnpm error\nnpm error To see a list of scripts, run:\nnpm error   npm run",
            ),
            ("npm run type-check", ""),
        ],
        "There is no script `typecheck`; use `npm run type-check`.",
    ),
    (
        &[
            ("pnpm test", "Error: DATABASE_URL is not set\n ELIFECYCLE  Test failed."),
            ("DATABASE_URL=file:test.db pnpm test", ""),
        ],
        "When `pnpm test` fails with \"Error: DATABASE_URL is not set\", set `DATABASE_URL=file:test.db`.",
    ),
    (
        &[
            (
                "ruff check .",
                "a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n[*] 1 fixable with the `--fix` option.",
            ),
            ("ruff check --fix .", ""),
        ],
        "Run `ruff check --fix .` before `ruff check`, to fix what the check would otherwise fail on.",
    ),
    (
        &[
            ("golangci-lint run", "(eval):1: command not found: golangci-lint"),
            ("ls ~/go/bin", ""),
            ("~/go/bin/golangci-lint run", ""),
        ],
        "`golangci-lint` is not found here; use `~/go/bin/golangci-lint`.",
    ),
    (
        &[("cat -A a.txt", "cat: illegal option -- A\nusage: cat [-belnstuv] [file ...]"), ("cat -vet a.txt", "")],
        "`cat` has no `-A` here; use `cat -vet`.",
    ),
    (
        &[("pip install rich", "(eval):1: command not found: pip"), ("uv pip install rich", "")],
        "`pip` is not found here; use `uv pip`.",
    ),
    (
        &[("gh pr diff 7 -- a.go", "accepts at most 1 arg(s), received 2"), ("gh pr diff 7 | grep -A9 a.go", "")],
        "`gh pr diff` fails with \"accepts at most 1 arg(s), received 2\"; give it only one argument.",
    ),
    (
        &[
            (
                "git push",
                "fatal: The upstream branch of your current branch does not match\n\n    git push origin HEAD",
            ),
            ("git push origin HEAD", ""),
        ],
        "When `git push` fails with \"fatal: The upstream branch of your current branch does not match\", add `origin HEAD`.",
    ),
    (
        &[("tsc --noEmit src/a.ts", "src/a.ts(1,17): error TS2307: Cannot find module '@/b'."), ("tsc --noEmit", "")],
        "`tsc` fails on single files that pass together; run it on the whole folder.",
    ),
    (
        &[("yarn check-types", "error Command \"check-types\" not found."), ("yarn exec tsc --noEmit", "")],
        "There is no script `check-types`; use `yarn exec tsc --noEmit`.",
    ),
    (
        &[
            ("node -e 'if (!a) b()'", "[eval]:1\nif (\\!a) b()\nSyntaxError: Invalid or unexpected token"),
            ("node -e 'a || b()'", ""),
        ],
        "This shell turns `!` into `\\!`, even inside quotes; write a filter or a script without `!` or `!=`.",
    ),
    (
        &[("ls | head -3\necho done", "head: echo: No such file or directory"), ("ls | head -3 && echo done", "")],
        "A command of several lines can lose its line ends in this shell; write it on one line, or run its parts separately.",
    ),
    (
        &[
            ("glab api projects/4/issues/7/notes/19", "glab: 404 Not Found (HTTP 404)"),
            ("glab api projects/4/notes/19", ""),
        ],
        "`glab api` fails with \"glab: 404 Not Found (HTTP 404)\" for `projects/<id>/issues/<id>/notes/<id>`; use `projects/<id>/notes/<id>`.",
    ),
    (
        &[
            ("psql -c 'select id from billing.users limit 1'", "ERROR: schema \"billing\" does not exist"),
            ("psql -c 'select id from shop.users limit 1'", ""),
        ],
        "`psql` fails with \"ERROR: schema \"<name>\" does not exist\" when the name is guessed; it is `shop`.",
    ),
    (
        &[
            ("pytest --jobs 2", "pytest: error: unrecognized arguments: --jobs"),
            ("pytest", "E   AssertionError: assert 1 == 2\n1 failed"),
        ],
        "`pytest` has no `--jobs`; leave it out.",
    ),
];

#[test]
fn one_plain_episode_gives_one_plain_sentence() {
    let mut tacit = Tacit::for_agents(&[]);
    let mut learned = Vec::new();
    for (n, (calls, _)) in ONE_EPISODE.iter().enumerate() {
        // So that no lesson is taken for another's.
        tacit.enter(&format!("project-{n}"));
        tacit.repository(&[("main.txt", &n.to_string())]);
        tacit.text(&["project", "private"]);
        learned.push(tacit.work(&n.to_string(), calls).join("\n"));
    }
    assert!(learned.iter().eq(ONE_EPISODE.iter().map(|(_, lesson)| lesson)), "{learned:#?}");
}

#[test]
fn a_narrower_test_a_lucky_retry_and_other_work_are_no_cures() {
    let tacit = Tacit::for_agents(&[("main.txt", "")]);
    let (bug, reset) = ("--- FAIL: TestCart\nFAIL", "fatal: unable to access the remote: connection reset");
    let stories: [Calls; 7] = [
        &[("go test ./...", bug), ("go test ./... -run TestUser", "")],
        &[("go test ./...", bug), ("go test ./api/", "")],
        &[("go test ./...", bug), ("git status", ""), ("go test ./...", "")],
        &[("go test ./...", bug), ("go vet ./...", "")],
        &[("git fetch", reset), ("GIT_TRACE=1 git fetch", "")],
        &[("gh pr checks 3", "no checks reported on the branch"), ("sleep 20 && gh pr checks 3", "")],
        &[("npm test", "sh: vitest: command not found"), ("git status", "")],
    ];
    for round in 0..3 {
        for (n, calls) in stories.iter().enumerate() {
            assert_eq!(tacit.work(&format!("{round}-{n}"), calls), NONE, "{calls:?}");
        }
    }
}

#[test]
fn a_cure_may_come_much_later_from_a_subagent_or_in_another_conversation() {
    let tacit = Tacit::for_agents(&[("main.txt", "")]);
    let detour = [[("EDIT", ""), ("git diff", ""), ("make docs", "")]; 15].concat();
    let late = [&[("python a.py", "bash: python: command not found")], &detour[..], &[("python3 b.py", "")]].concat();
    assert_eq!(tacit.work("late", &late), ["`python` is not found here; use `python3`."]);

    let no_zod = "Error: Cannot find module 'zod'";
    let mut chat = tacit.chat("claude", "parent");
    chat.did(&[("node a.js", no_zod)]).start();
    chat.common["agent_id"] = "helper".into();
    chat.did(&[("npm i zod", ""), ("node a.js", "")]);
    tacit.text(&["curate"]);
    assert_eq!(tacit.fixes(no_zod)[0]["steps"], json!(["npm i zod"]));

    // The runs that work have what those that fail lack.
    let no_key = "Error: SHOP_REGION is not set";
    for conversation in ["gives-up", "gives-up-too"] {
        assert_eq!(tacit.work(conversation, &[("make e2e", no_key)]), NONE);
    }
    assert_eq!(
        tacit.work("knows", &[("vault run -- make e2e", "")]),
        ["When `make e2e` fails with \"Error: SHOP_REGION is not set\", run it through `vault run --`."]
    );
    for stage in ["ci", "test"] {
        let wrapper = format!("vault run --stage {stage} --");
        tacit.work(stage, &[("make e2e", no_key), (&format!("{wrapper} make e2e"), "")]);
        assert!(tacit.fixes(no_key)[0]["text"].as_str().unwrap().contains(&wrapper));
    }
}

#[test]
fn a_path_that_two_conversations_look_for_is_named_until_it_is_there() {
    let tacit = Tacit::for_agents(&[("app/main.py", "")]);
    let absent = |program| format!("{program}: app/models: No such file or directory");
    assert_eq!(tacit.work("one", &[("ls app/models", &absent("ls")), ("ls app/", "")]), NONE);
    let line = "There is no `app/models`; look in `app`.";
    // The agent may report a failed search as a success.
    tacit.chat("claude", "two").ran("find app/models -type f", 0, &absent("find"));
    assert_eq!(tacit.work("two", &[("cat app/main.py", "")]), [line]);
    tacit.chat("claude", "three").start().gives(&[line], &[]);
    tacit.write("app/models/user.py", "");
    tacit.chat("claude", "four").start().is_silent();
}

#[test]
fn one_mistake_has_one_lesson_however_it_is_spelled_or_cured() {
    let tacit = Tacit::for_agents(&[]);
    for (n, right) in ["--name-only", "", "--name-only | head", "--patch", "--name-only"].iter().enumerate() {
        let (wrong, right) = (format!("cd . && gh pr diff {n}1 --stat"), format!("gh pr diff {n}1 {right}"));
        tacit.work(&n.to_string(), &[(&wrong, "unknown flag: --stat"), (&right, "")]);
    }
    assert_eq!(tacit.texts(), ["`gh pr diff` has no `--stat`; use `--name-only`."]);
    assert_eq!(tacit.fixes("unknown flag: --stat")[0]["confidence"], "established");
    let chat = tacit.chat("claude", "other");
    chat.start();
    chat.ran("docker ps --stat", 1, "unknown flag: --stat").is_silent();
}
