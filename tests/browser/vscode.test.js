// The VS Code extension, installed from its package in code-server, with the real daemon and language server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";

import { Editor, shows, texts, until } from "./support/editor.js";
import { PATIENCE, Tacit } from "./support/tacit.js";

const LIMITS = "def pause():\n    return 0.5\n\n\ndef retries():\n    return 3\n";
const HOSTILE =
  "$(zap) [run](command:workbench.action.terminal.new) <img src=x onerror=alert(1)> **b** <script>1</script>";

let tacit, editor, keyboard;

const remember = (text, ...flags) => tacit.run("remember", text, ...flags).id;
const learnings = () => tacit.run("list").learnings;

/** A committed file, and a fact about its `retries`. */
function cited(name, text, content = LIMITS) {
  tacit.write(name, content);
  tacit.commit(`Add ${name}`);
  return remember(text, "--fact", "--cite", `${name}#retries`);
}

async function staysText(place, text = HOSTILE) {
  await shows(place, text);
  assert.equal(await place.locator("img, script, .codicon-zap").count(), 0);
  assert.equal(await place.locator("a", { hasText: /^run$/ }).count(), 0);
}

before(async () => {
  tacit = new Tacit();
  tacit.write("main.py", "print('hello')\n");
  // A repository does not get to choose the program.
  tacit.write(".vscode/settings.json", JSON.stringify({ "tacit.path": "/nowhere/tacit" }));
  tacit.commit("Begin");
  tacit.write("../site/index.txt", "Welcome\n");
  const workspace = { folders: [{ path: "app" }, { path: "site" }], settings: { "tacit.path": "/nowhere/tacit" } };
  tacit.write("../both.code-workspace", JSON.stringify(workspace));
  editor = new Editor(tacit);
  await editor.start(join(tacit.root, "both.code-workspace"));
  keyboard = editor.page.keyboard;
});

afterEach(async () => {
  await keyboard.press("Escape");
  tacit.run("start");
  for (const { id } of learnings()) tacit.run("forget", id, "--yes");
  await shows(editor.status, "Tacit: 0 learnings");
  await editor.command("Notifications: Clear All Notifications");
});

after(async () => {
  await editor?.end();
  tacit?.end();
});

test("an empty memory invites a first rule, and keeps rules apart from facts", async () => {
  await shows(editor.sidebar, "Nothing is remembered yet.");
  await editor.sidebar.getByRole("button", { name: "Remember something" }).click();
  await editor.answer("Remember something", "Always run the tests before committing");
  await shows(editor.toasts, "Remembered as a rule, in app.");
  await editor.lists("Rules", ["Always run the tests before committing"]);
  await shows(editor.section("Out of date"), "Nothing is out of date.");

  await editor.section("Facts").getByRole("button", { name: "Add a fact" }).last().click();
  await editor.box.getByRole("button", { name: /every project/ }).click();
  await shows(editor.box, "It will apply in every project.");
  await editor.answer("Add a fact", "Staging is reset every night");
  await editor.lists("Facts", ["Staging is reset every night"]);
  await shows(editor.status, "Tacit: 2 learnings");
  const kept = learnings().map(({ kind, reach, origin }) => [kind, reach, origin.caller, origin.channel]);
  assert.deepEqual(kept, [
    ["rule", "project", "person", "editor"],
    ["fact", "everywhere", "person", "editor"],
  ]);
});

test("saving a cited file outdates its learning everywhere, and confirming heals it", async () => {
  const text = "The gateway gives up after three tries";
  const id = cited("limits.py", text);
  await editor.open("limits.py");
  await editor.goTo(5, 7);
  await editor.hover(text);

  await editor.goTo(6, 13);
  await keyboard.type("0");
  await keyboard.press("Control+s");
  await editor.lists("Out of date", [text]);
  await shows(editor.status, "Tacit: 1 out of date");
  await editor.squiggles.first().waitFor();

  await editor.row("Out of date", text).click();
  await shows(editor.document, "Fact, out of date");
  for (const line of ["-    return 3", "+    return 30", "an edit that is not committed", "History"]) {
    await shows(editor.document, line);
  }

  await editor.press(editor.row("Out of date", text), "Go to the cited code");
  await shows(editor.cursor, "Ln 5, Col 5");
  await editor.act("Tacit: confirm");
  await editor.lists("Out of date", []);
  await shows(editor.status, "Tacit: 1 learning");
  await editor.squiggles.first().waitFor({ state: "detached" });
  assert.equal(tacit.run("why", id).freshness, "fresh");
});

test("the panel confirms and rewords what is out of date", async () => {
  const kept = cited("kept.py", "Uploads are tried again");
  const reworded = cited("reworded.py", "Downloads get three tries");
  for (const name of ["kept.py", "reworded.py"]) tacit.write(name, LIMITS.replace("3", "5"));
  await editor.lists("Out of date", ["Downloads get three tries", "Uploads are tried again"]);

  await editor.press(editor.row("Out of date", "Uploads"), "Confirm that it still holds");
  await editor.lists("Out of date", ["Downloads get three tries"]);
  await editor.press(editor.row("Out of date", "Downloads"), "Edit");
  await editor.answer("Edit the fact", "Downloads get five tries");
  await editor.lists("Facts", ["Downloads get five tries", "Uploads are tried again"]);
  assert.deepEqual(
    [kept, reworded].map((id) => tacit.run("why", id).freshness),
    ["fresh", "fresh"],
  );
});

test("a learning whose file is gone says so, and can be reworded to stand alone", async () => {
  const id = cited("gone.py", "Exports are tried again", LIMITS.replace("3", "77"));
  rmSync(join(tacit.cwd, "gone.py"));
  await editor.press(editor.row("Out of date", "Exports"), "Go to the cited code");
  await shows(editor.toasts, "gone.py is not there any more.");
  await editor.press(editor.row("Out of date", "Exports"), "Edit");
  await editor.answer("Edit the fact", "Exports are tried once");
  await editor.lists("Out of date", []);
  const { text, cites } = tacit.run("why", id);
  assert.deepEqual({ text, cites }, { text: "Exports are tried once", cites: [] });
});

test("forgetting can be undone, from the panel and from a code action", async () => {
  const id = cited("queue.py", "Jobs are dropped in the end");
  await editor.press(editor.row("Facts", "Jobs"), "Forget");
  await shows(editor.toasts, "Forgot “Jobs are dropped in the end”");
  assert.equal(tacit.run("why", id).status, "forgotten");
  await editor.toasts.filter({ hasText: "Forgot" }).getByRole("button", { name: "Undo" }).click();
  await editor.lists("Facts", ["Jobs are dropped in the end"]);

  tacit.write("queue.py", LIMITS.replace("3", "4"));
  await editor.open("queue.py");
  await editor.goTo(5, 7);
  await editor.act("Tacit: forget");
  await shows(editor.status, "Tacit: 0 learnings");
  await editor.command("Tacit: Undo the last change");
  await editor.toasts.filter({ hasText: "Last, you forgot" }).getByRole("button", { name: "Undo" }).click();
  await editor.lists("Out of date", ["Jobs are dropped in the end"]);
});

test("positions are right with emoji, CJK text and CRLF", async () => {
  const lines = ["🙂🙂 first", "再试三次 🎉 second", "第三行 third", "👩‍💻 fourth", ""];
  tacit.write("notes.txt", lines.join("\r\n"));
  await editor.open("notes.txt");
  await editor.goTo(2, 1);
  await keyboard.press("Shift+ArrowDown");
  await keyboard.press("Shift+ArrowDown");
  await keyboard.press("Shift+F10");
  await editor.page.getByRole("menuitem", { name: "Remember something about the selection" }).hover();
  await keyboard.press("Enter");
  await editor.answer("notes.txt, lines 2–3", "重试 is about retries 🎉");
  await editor.lists("Facts", ["重试 is about retries 🎉"]);
  assert.deepEqual(
    learnings()[0].cites.map(({ citation }) => citation),
    ["notes.txt:2-3"],
  );

  tacit.write("notes.txt", ["新的一行 🚀", ...lines].join("\r\n"));
  await shows(editor.document, "新的一行");
  await editor.goTo(1, 1);
  await editor.press(editor.row("Facts", "retries"), "Go to the cited code");
  await shows(editor.cursor, "Ln 3, Col 1");
  await editor.goTo(4, 3);
  await editor.hover("重试 is about retries 🎉");
});

test("the code action that remembers asks for the words", async () => {
  tacit.write("asked.py", LIMITS);
  await editor.open("asked.py");
  await editor.goTo(2, 1);
  await keyboard.press("Shift+End");
  await editor.act("Tacit: remember");
  await editor.answer("asked.py, line 2", "Half a second suits the gateway");
  await shows(editor.toasts, "a fact that cites asked.py");
  await editor.lists("Facts", ["Half a second suits the gateway"]);
  assert.equal(learnings()[0].cites[0].path, "asked.py");
});

test("a selection with unsaved edits is remembered once it is saved", async () => {
  tacit.write("unsaved.py", LIMITS);
  await editor.open("unsaved.py");
  await editor.goTo(6, 13);
  await keyboard.type("0");
  await editor.command("Tacit: Remember something about the selection");
  await editor.answer("unsaved.py, line 6", "Thirty tries cover a restart");
  await shows(editor.box, "save or reload the file");
  await keyboard.press("Control+s");
  await editor.page.locator(".tab.dirty").waitFor({ state: "detached" });
  await editor.input.press("Enter");
  await editor.lists("Facts", ["Thirty tries cover a restart"]);
  assert.equal(learnings()[0].freshness, "fresh");
});

test("a text that is refused or dismissed is not lost, nor are its line ends", async () => {
  const id = remember("To release:\ntag it", "--fact");
  const long = "word ".repeat(1000);
  await editor.press(editor.row("Facts", "To release"), "Edit");
  await editor.answer("Edit the fact", long);
  await shows(editor.box, "Keep a learning to one point");
  assert.equal(await editor.input.inputValue(), long);

  await editor.input.fill("To release:↵tag it↵push the tag");
  await editor.box.getByText("Keep a learning to one point").waitFor({ state: "hidden" });
  await editor.dismiss();
  await editor.press(editor.row("Facts", "To release"), "Edit");
  await until(async () => assert.equal(await editor.input.inputValue(), "To release:↵tag it↵push the tag"));
  await editor.input.press("Enter");
  await until(() => assert.equal(tacit.run("why", id).text, "To release:\ntag it\npush the tag"));
});

test("search answers as you type, in the daemon's order", async () => {
  remember("Invoices are rounded half up", "--fact");
  remember("The invoice job runs nightly, and rounding happens last", "--fact");
  remember("Never deploy on a Friday", "--rule");
  const labels = editor.box.locator(".quick-input-list-row:first-child .label-name");
  await editor.command("Tacit: Search");
  await shows(labels, "Never deploy on a Friday");

  await editor.input.pressSequentially("rounding invoices");
  const best = tacit.run("search", "rounding invoices").results.map(({ text }) => text);
  assert.equal(best.length, 2);
  await until(async () => assert.deepEqual((await texts(labels)).slice(0, 2), best));
  await editor.input.fill("zebra");
  await shows(labels, "Nothing matches.");
  await editor.input.fill("friday");
  await shows(labels.first(), "Never deploy on a Friday");
  await keyboard.press("Enter");
  await shows(editor.document, "Never deploy on a Friday");
});

test("HTML, links and icons in a stored text stay text", async () => {
  const name = "$(zap)[run](command:x).py";
  cited(name, HOSTILE);
  await staysText(editor.row("Facts", "zap"));
  await editor
    .row("Facts", "zap")
    .locator(".label-name")
    .hover({ position: { x: 5, y: 5 } });
  await staysText(editor.page.locator(".monaco-hover:visible"));

  await editor.command("Tacit: Search");
  await staysText(editor.box.locator(".monaco-list-row"));
  await editor.box.locator(".monaco-list-row", { hasText: "zap" }).click();
  await staysText(editor.document, "$(zap) [run](command:workbench.action.terminal.new)");

  await editor.press(editor.row("Facts", "zap"), "Go to the cited code");
  await shows(editor.cursor, "Ln 5, Col 5");
  await staysText(await editor.hover("zap"));
  await staysText(await editor.action("Tacit: forget"), HOSTILE.slice(0, 12));
  await keyboard.press("Escape");
  await editor.command("Tacit: Remember something about the selection");
  await staysText(editor.box, name);
  await editor.dismiss();

  await editor.press(editor.row("Facts", "zap"), "Forget");
  await staysText(editor.toasts, HOSTILE.slice(0, 70));
});

test("the panel follows the folder of the active file", async () => {
  remember("The app is written in Python", "--fact", "--here");
  remember("Dates are in UTC", "--fact");
  const site = { cwd: join(tacit.root, "site"), env: tacit.env, stdio: "pipe" };
  execFileSync(tacit.program, ["remember", "The site is static", "--fact", "--here"], site);
  await editor.open("../site/index.txt");
  await editor.lists("Facts", ["The site is static", "Dates are in UTC"]);
  await editor.open("main.py");
  await editor.lists("Facts", ["Dates are in UTC", "The app is written in Python"]);
});

test("a long list comes a page at a time", async () => {
  const lines = Array.from({ length: 60 }, (_, n) => JSON.stringify({ text: `Server ${n} is spare`, kind: "fact" }));
  tacit.feed(lines.join("\n"), "remember", "--jsonl", "-");
  const facts = editor.section("Facts");
  await shows(facts.locator(".pane-header"), "50+");
  await facts.getByRole("tree").press("End");
  await editor.row("Facts", "Show more").click();
  await until(async () => assert.deepEqual(await texts(facts.locator(".pane-header .description")), ["60"]));
});

test("the address of the web page lets a browser in", async () => {
  remember("Backups are kept for a month", "--fact");
  await editor.command("Tacit: Open the web page");
  await editor.toasts.getByRole("button", { name: "Copy the address" }).click();
  const address = await until(async () => new URL(await editor.page.evaluate(() => navigator.clipboard.readText())));
  const page = await editor.browser.newPage();
  await page.goto(address.href, { timeout: PATIENCE });
  await shows(page.locator("body"), "Backups are kept for a month");
  await page.close();
});

test("it says when the daemon stops, leaves it stopped, and comes back with it", async () => {
  const text = "Payments are tried three times";
  cited("pay.py", text);
  await editor.open("pay.py");
  await editor.command("Tacit: Add a fact");
  await shows(editor.box, "Add a fact");
  tacit.run("stop");
  await shows(editor.status, "Tacit: stopped");
  await shows(editor.sidebar, "Tacit's daemon is not running");
  await editor.answer("Add a fact", "Refunds take a week");
  await shows(editor.box, "The daemon is not running.");
  assert.deepEqual(await texts(editor.toasts), []);
  assert.throws(() => tacit.run("status"), /`tacit stop` stopped it/);

  tacit.run("start");
  await shows(editor.status, "Tacit: 1 learning");
  await editor.input.press("Enter");
  await editor.lists("Facts", ["Refunds take a week", text]);

  tacit.run("stop");
  await shows(editor.status, "Tacit: stopped");
  // A change of settings makes it begin afresh, as in a new window.
  editor.configure({ "tacit.path": "tacit" });
  await shows(editor.toasts, "is not a full path");
  editor.configure({});
  await shows(editor.status, "Tacit: stopped");
  assert.throws(() => tacit.run("status"), /`tacit stop` stopped it/);
  await editor.sidebar.getByRole("button", { name: "Start" }).click();
  await editor.lists("Facts", ["Refunds take a week", text]);
  await editor.open("pay.py");
  await editor.goTo(5, 7);
  await editor.hover(text);
  assert.doesNotMatch((await texts(editor.toasts)).join(), /daemon/);
});

test("it follows the next daemon after a crash", async () => {
  process.kill(tacit.run("status").pid, "SIGKILL");
  await until(() => remember("Logs are kept for a week", "--fact"));
  await editor.lists("Facts", ["Logs are kept for a week"]);
});

test("a problem of the daemon's is shown, as text", async () => {
  const file = join(tacit.home, "config.toml");
  const earlier = readFileSync(file, "utf8");
  const restart = (configuration) => {
    tacit.run("stop");
    writeFileSync(file, configuration);
    tacit.run("start");
  };
  try {
    restart('[model]\nname = "/nowhere/$(zap)[run](command:x)"\n');
    await shows(editor.status, "Tacit: 1 problem");
    await staysText(editor.section("Out of date"), "$(zap)[run](command:x)");
    await editor.status.hover();
    await staysText(editor.page.locator(".monaco-hover:visible"), "$(zap)[run](command:x)");
  } finally {
    restart(earlier);
  }
});

test("the settings choose the program and the home, and say when either is missing", async () => {
  // Too long for a socket, which is then kept elsewhere.
  const home = join(tacit.root, "far".repeat(40));
  const there = (...args) =>
    execFileSync(tacit.program, args, { env: { ...tacit.env, TACIT_HOME: home }, stdio: "pipe" });
  try {
    editor.configure({ "tacit.path": join(tacit.root, "absent") });
    await shows(editor.status, "Tacit: not found");
    await shows(editor.toasts, "Correct the setting tacit.path");
    await shows(editor.sidebar, "The tacit program was not found.");

    editor.configure({ "tacit.path": tacit.program, "tacit.home": home });
    await shows(editor.status, "Tacit: not set up");
    await shows(editor.sidebar, "tacit init");
    there("init", "--yes", "--model", "none");
    there("remember", "This is another memory", "--fact");
    await editor.lists("Facts", ["This is another memory"]);
  } finally {
    there("stop");
    editor.configure({});
  }
});
