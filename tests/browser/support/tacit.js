// The real programs in a scratch home, with a scratch repository to work in.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual, promisify } from "node:util";

import { chromium } from "playwright-core";

/** Generous, since it only bounds how long a broken build takes to fail. */
export const PATIENCE = 60_000;

function required(name) {
  if (!process.env[name]) throw new Error(`${name} is not set; run scripts/test-with-tools`);
  return process.env[name];
}

/** A program that `scripts/install-test-tools` has installed. */
export function tool(name) {
  return join(required("TACIT_TEST_TOOLS"), "bin", name);
}

export function launch() {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
  return chromium.launch({ executablePath: tool("chromium"), args });
}

/** Waits until `read` gives what is expected. */
export async function eventually(read, expected) {
  for (const end = Date.now() + PATIENCE; Date.now() < end; await sleep(50)) {
    if (isDeepStrictEqual(await read(), expected)) return;
  }
  assert.deepEqual(await read(), expected);
}

export class Tacit {
  /** A running daemon with no model. `switches` are those to turn on. */
  constructor(switches = ["remember", "curate", "use"], config = "") {
    this.program = required("TACIT");
    this.root = realpathSync(mkdtempSync(join(tmpdir(), "tacit-")));
    this.home = join(this.root, "home");
    this.cwd = join(this.root, "app");
    this.env = {
      PATH: "/usr/local/bin:/usr/bin:/bin",
      HOME: join(this.root, "user"),
      TACIT_HOME: this.home,
      GIT_CONFIG_GLOBAL: "/dev/null",
      TZ: "UTC",
    };
    mkdirSync(this.cwd);
    mkdirSync(this.env.HOME);
    if (config) {
      mkdirSync(this.home, { mode: 0o700 });
      writeFileSync(join(this.home, "config.toml"), config);
    }
    this.git("init", "--quiet", "--initial-branch", "main");
    this.run("init", "--yes", "--model", "none", ...(switches.length ? ["--enable", switches.join()] : []));
  }

  /** The JSON result of a command that must succeed. */
  run(...args) {
    return this.feed("", ...args);
  }

  feed(input, command, ...args) {
    const options = { cwd: this.cwd, env: this.env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
    return JSON.parse(execFileSync(this.program, [command, "--json", ...args], options));
  }

  /** For a command that needs this process to go on answering. */
  spawn(...args) {
    return promisify(execFile)(this.program, args, { cwd: this.cwd, env: this.env });
  }

  /** The texts of the learnings that `tacit list` gives. */
  texts(...flags) {
    return this.run("list", ...flags).learnings.map(({ text }) => text);
  }

  /** All that is known of a learning, but for the record of what was done to it. */
  state(id) {
    const why = this.run("why", id);
    for (const name of ["history", "updated", "revision"]) delete why[name];
    return why;
  }

  /** Ends the daemon with no chance to finish anything. */
  async kill() {
    const { pid } = this.run("status");
    process.kill(pid, "SIGKILL");
    const answers = () =>
      new Promise((resolve) => {
        const socket = connect(join(this.home, "tacitd.sock"), () => resolve(!!socket.destroy()));
        socket.on("error", () => resolve(false));
      });
    await eventually(answers, false);
  }

  write(path, content) {
    mkdirSync(dirname(join(this.cwd, path)), { recursive: true });
    writeFileSync(join(this.cwd, path), content);
  }

  git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.cwd, env: this.env, encoding: "utf8" });
  }

  commit(message) {
    this.git("add", "--all");
    this.git("commit", "--quiet", "--message", message);
  }

  end() {
    this.run("stop");
    rmSync(this.root, { recursive: true });
  }
}
