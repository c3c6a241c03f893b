// Drives the web page in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";

import { episode, fillMemory, say } from "./support/memory.js";
import { VIEWS, Visit } from "./support/page.js";
import { launch } from "./support/tacit.js";

const browser = await launch();
after(() => browser.close());

const RETRIED = "An upload is retried three times before it fails.";
const CHUNKS = "Uploads are sent in chunks of 8 MiB.";
const full = (t) => Visit.begin(t, browser, { prepare: fillMemory });
const texts = (tacit, ...flags) => tacit.run("list", ...flags).learnings.map(({ text }) => text);

test("saving a cited file shows the learning going stale, with its diff, and it can be confirmed", async (t) => {
  const visit = await full(t);
  const { tacit, page, prepared } = visit;
  const source = readFileSync(join(tacit.cwd, "src/limits.py"), "utf8");
  const outdated = "section:has(h2:text('Out of date'))";
  await visit.sees(CHUNKS, outdated);
  tacit.write("src/limits.py", source.replace("return 3\n", "return 5\n"));
  await visit.sees(RETRIED, outdated);

  await page.locator(outdated).getByText(RETRIED).click();
  await visit.sees("an edit that is not committed");
  assert.deepEqual(await page.locator(".diff :is(del, ins)").allTextContents(), ["-    return 3\n", "+    return 5\n"]);
  await visit.sees("src/limits.py#retries", "section:has(h2:text('Evidence against'))");
  tacit.write("src/limits.py", source);
  await visit.loses("What outdated it");
  await visit.sees("src/limits.py#retries", "section:has(h2:text('Evidence for'))");

  await visit.go(`learning/${prepared.stale}`);
  await visit.sees("Send bigger chunks");
  await visit.click("It still holds");
  await visit.sees("Still holds for src/limits.py#chunk_size", ".timeline");
  assert.deepEqual(texts(tacit, "--stale"), []);
  await visit.wasNotReloaded();
});

test("a guard shows how often it fired, and can be paused", async (t) => {
  const visit = await Visit.begin(t, browser);
  const { tacit } = visit;
  const { id } = tacit.run("remember", "Keep history.", "--never", "git push --force", "--never-edit", "dist/**");
  const paused = () => tacit.run("why", id).guards.map((guard) => guard.paused);
  await visit.go(`learning/${id}`);
  await visit.sees("Stops git push --force");
  await visit.sees("has not fired");
  await visit.isAccessible("a rule with guards");
  await visit.page.getByRole("button", { name: "Pause guard" }).first().click();
  await visit.sees("Resume guard");
  assert.deepEqual(paused(), [true, false]);
  await visit.click("Undo");
  await visit.loses("Resume guard");
  assert.deepEqual(paused(), [false, false]);
});

test("someone with no terminal can add, edit, forget and undo, and a refusal loses nothing", async (t) => {
  const visit = await Visit.begin(t, browser);
  const { tacit, page } = visit;
  await visit.go("rules");
  await page.keyboard.press("n");
  await page.keyboard.type("Sign every release tag.");
  await page.getByLabel("What it rests on").fill("missing.py");
  await page.keyboard.press("Control+Enter");
  await visit.sees("There is no file missing.py. Give a file's path from the root", "dialog [role=alert]");
  await visit.isAccessible("the editor");
  await page.getByLabel("What it rests on").fill("");
  await visit.click("Remember");
  await visit.lists("Sign every release tag.");
  assert.deepEqual(texts(tacit, "--rules", "--channel", "web", "--origin", "person"), ["Sign every release tag."]);

  await visit.click(/^Edit/);
  await page.getByLabel("What should agents know?").fill("Sign every tag.");
  await page.getByLabel("Where it applies").selectOption("Only for some files of app");
  await page.getByRole("textbox", { name: /^Files/ }).fill("release/**");
  await visit.click("Save");
  await visit.sees("in app, for release/**");
  await visit.lists("Sign every tag.");
  await visit.click("Undo");
  await visit.lists("Sign every release tag.");
  await visit.sees("everywhere");

  await visit.click(/^Forget/);
  await visit.sees("No rules yet");
  await visit.sees("Forgotten", "#toast");
  await page.keyboard.press("u");
  await visit.lists("Sign every release tag.");

  await page.getByRole("link", { name: "Sign every release tag." }).click();
  await visit.click("Forget");
  await visit.click("Erase for good");
  await visit.click("Erase");
  await visit.sees("Erased", "#toast");
  assert.deepEqual(texts(tacit, "--status", "forgotten"), []);
});

test("an outdated learning can be revised, and the focus stays in the list when a row goes", async (t) => {
  const visit = await full(t);
  const { tacit, page } = visit;
  tacit.write("src/limits.py", "def chunk_size():\n    return 64\n");
  await visit.go("facts?freshness=outdated");
  await visit.lists(RETRIED, CHUNKS);
  for (const [text, left] of [
    ["An upload is tried once.", [CHUNKS]],
    ["Chunks are 64 bytes.", []],
  ]) {
    await page.getByRole("button", { name: /^Edit/ }).first().click();
    await page.getByLabel("What should agents know?").fill(text);
    await visit.click("Save");
    await visit.lists(...left);
  }
  const revised = tacit.run("list", "--channel", "cli").learnings.filter(({ kind }) => kind === "fact");
  assert.deepEqual(
    revised.map(({ text, cites }) => [text, cites.length]),
    [
      ["Chunks are 64 bytes.", 1],
      ["An upload is tried once.", 0],
    ],
  );

  await visit.go("facts?tier=preference");
  await page
    .getByRole("button", { name: /^Forget/ })
    .first()
    .press("Enter");
  await visit.lists("Chunks are 64 bytes.");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Chunks are 64 bytes.");
});

test("rules are apart from facts, and both can be searched, filtered and paged", async (t) => {
  const visit = await full(t);
  const { tacit, page } = visit;
  await visit.go("rules");
  await visit.lists("From now on, use pnpm, not npm.", "Always use metric units in reports.");
  await page.getByLabel("Tier").selectOption("Standard");
  await visit.lists("Always use metric units in reports.");

  await visit.go("facts");
  await page.keyboard.press("/");
  await page.keyboard.type("uploads chunks retried");
  await page.getByLabel("Freshness").selectOption("Out of date");
  await visit.lists(CHUNKS);
  await page.getByLabel("Bank").selectOption("blender");
  await visit.click("Clear them");
  await page.getByLabel(/^Project/).selectOption("app");
  await page.getByLabel("Tier").selectOption("Preference");
  await visit.lists(RETRIED, CHUNKS);

  const notes = Array.from({ length: 60 }, (_, n) => `Pump ${n} is in hall ${n % 7}.`);
  notes.forEach((text, n) => n >= 50 && tacit.run("remember", text, "--bank", "pumps"));
  tacit.feed(
    notes
      .slice(0, 50)
      .map((text) => JSON.stringify({ text, bank: "pumps" }))
      .join("\n"),
    "remember",
    "--jsonl",
    "-",
  );
  await visit.go("facts?bank=pumps");
  await visit.sees("50 facts on this page");
  await page.getByRole("link", { name: "Older" }).click();
  await visit.lists(...notes.slice(50).reverse());
});

test("the review queue is cleared by keyboard, and an answer can be undone", async (t) => {
  const visit = await full(t);
  const { tacit, page } = visit;
  const offered = tacit.run("review").reviews.map(({ learning }) => learning.text);
  assert.equal(offered.length, 3);
  const answers = async (key, next) => {
    await page.keyboard.press(key);
    await visit.sees(next, "#view .card:first-child");
  };
  await visit.go("review");
  await answers("j", "2 of 3");
  await answers("1", "2 of 2");
  assert.ok(texts(tacit, "--rules").includes(offered[1]));
  await visit.sees("Settled", "#toast");
  await page.keyboard.press("u");
  await visit.sees("Undone", "#toast");
  await answers("1", "1 of 1");
  await answers("2", "Nothing waits for you");
  assert.deepEqual(
    offered.map((text) => texts(tacit, "--rules").includes(text)),
    [false, false, true],
  );
});

test("a receipt appears for each message, and a prompt can be tried", async (t) => {
  const visit = await full(t);
  const { tacit, page } = visit;
  await visit.go("receipts");
  await visit.sees(RETRIED);
  await visit.click(/^No help: An upload/);
  await visit.sees("Marked as no help", "#toast");
  assert.equal(tacit.run("stats").unhelpful.length, 1);
  await visit.click("Undo");
  const before = await page.locator(".receipt").count();
  say(tacit, "three", "Thanks!");
  await page.locator(".receipt").nth(before).waitFor();

  await visit.go("try");
  await page
    .getByLabel("Prompt")
    .fill("Change how many times a failed upload is retried, and the chunks it is sent in");
  await page.keyboard.press("Enter");
  await visit.sees(RETRIED, "section:has(h2:text('References'))");
  await visit.sees("keywords", ".signals");
  await visit.sees("What it rests on has changed", "section:has(h2:text('Left out'))");
  await visit.sees("Always use metric units", "section:has(h2:text('As the agent reads it'))");
  assert.equal(tacit.run("used", "--limit", "99").receipts.length, before + 1);
  await visit.isAccessible("a tried prompt");
});

test("the graph joins causes to resolutions and principles, and the overview has the fix that helped", async (t) => {
  const visit = await full(t);
  const { page } = visit;
  // Once for its error, and in two briefings.
  await visit.sees("Given 3 times, worked in 1");
  await visit.go("graph");
  await visit.sees("Check and prepare the input before a boolean operation.", ".principles");
  await visit.click(/^Unprepared input 3 fixes/);
  await visit.sees("fill_holes");
  assert.equal(await page.locator("path.near").count(), 4);
  assert.equal(await page.locator("#view .row").count(), 4);
  await visit.isAccessible("a chosen node");
  await page.getByLabel("Bank").selectOption("blender");
  await visit.loses("Port in use");
});

test("the overview counts a lesson's mistake before and since, and what guards stopped", async (t) => {
  const prepare = (tacit) => {
    fillMemory(tacit);
    tacit.feed(JSON.stringify({ tool: "shell", ok: true, input: "pytest", conversation: "later" }), "observe");
    tacit.run("remember", "Keep history.", "--never", "git push --force");
    const call = { tool_name: "Bash", tool_input: { command: "git push --force" } };
    const event = { hook_event_name: "PreToolUse", session_id: "three", cwd: tacit.cwd, ...call };
    tacit.feed(JSON.stringify(event), "hook", "claude");
  };
  const visit = await Visit.begin(t, browser, { prepare });
  const { page, tacit } = visit;
  await visit.sees("Before: 1 conversation. Since: 1 of the 2 that ran the command.", ".worth");
  await visit.sees("Stopped 1 call.", ".worth");
  const { tokens, lessons } = tacit.run("stats");
  const figures = await page.locator(".figures dd").allTextContents();
  assert.deepEqual(figures, ["1", "0", tokens.toLocaleString("en")]);
  await page.locator(".worth summary").click();
  assert.equal(await page.locator(".worth .record:visible").count(), lessons.length + 1);
  await visit.isAccessible("the overview's counts");
});

test("the settings change consent only after its terms, and capture, folders and the model", async (t) => {
  const visit = await Visit.begin(t, browser, { switches: [] });
  const { tacit, page } = visit;
  await visit.sees("Tacit is partly off");
  await visit.go("settings");
  const use = page.getByRole("switch", { name: "Use" });
  await use.click();
  await page.keyboard.press("Escape");
  assert.equal(tacit.run("status").consent.use, false);
  await use.click();
  await visit.isAccessible("the terms");
  await visit.click("Turn it on");
  await page.getByRole("switch", { name: "Use", checked: true }).waitFor();
  assert.equal(tacit.run("status").consent.use, true);
  await use.click();
  await visit.sees("cannot be pulled back", "#toast");
  assert.equal(tacit.run("status").consent.use, false);

  await visit.click("Opt a tool in");
  await page.keyboard.type("deploy");
  await page.getByLabel("Arguments to keep").fill("target");
  await visit.click("Keep that");
  await visit.sees("The argument target, the lines of an error.");
  assert.deepEqual(tacit.run("capture").captures[0].input, ["target"]);

  const notes = join(tacit.cwd, "../notes");
  mkdirSync(notes);
  tacit.write("../notes/README.md", "# Pumps\n\nThe east pump is serviced every second Monday by the night shift.\n");
  await visit.click("Watch a folder");
  await page.getByLabel("Its whole path").fill(notes);
  await visit.click("Watch it");
  await visit.click(`Study its documents: ${notes}`);
  await visit.click("Study");
  await visit.sees("Learned 1 new fact", "#toast");
  await page.getByLabel(`Privacy of ${notes}`).selectOption("Private");
  await visit.sees("Nothing from here crosses", "#view");
  assert.equal(tacit.run("status").checkouts[0].privacy, "private");

  await visit.click("Use it: English");
  await visit.sees(/download of \d+ MB/, "dialog");
  await visit.click("Cancel");
  assert.equal(existsSync(join(tacit.env.HOME, ".cache")), false);
});

test("the model can be chosen on the page", async (t) => {
  const visit = await Visit.begin(t, browser, {
    prepare(tacit) {
      const passed = Object.entries(process.env).filter(([name]) => /^(HF_|SSL_CERT_)|_proxy$/i.test(name));
      Object.assign(tacit.env, Object.fromEntries(passed), { HF_HUB_CACHE: process.env.TACIT_TEST_MODELS });
      tacit.run("stop");
      tacit.run("start");
    },
  });
  await visit.go("settings");
  await visit.click("Use it: English");
  await visit.click(/switch$/i);
  await visit.sees("in use", "li:has(strong:text-is('English'))");
  assert.match(visit.tacit.run("status").model, /MiniLM/);
});

test("every view is accessible, empty and full", async (t) => {
  const visit = await Visit.begin(t, browser);
  for (const view of VIEWS) {
    await visit.go(view);
    await visit.isAccessible(`empty ${view}`);
  }
  const { stale } = fillMemory(visit.tacit);
  const fix = visit.tacit.run("search", "alembic").results[0].id;
  for (const view of [...VIEWS, `learning/${stale}`, `learning/${fix}`, "learning/zzzz"]) {
    await visit.go(view);
    await visit.isAccessible(`full ${view}`);
  }
  await visit.page.evaluate(() => document.querySelector("main").append(document.createElement("input")));
  await assert.rejects(visit.isAccessible("a field with no label"), /label: <input>/);
});

test("a stored text that holds HTML, a script or a link stays text", async (t) => {
  const hostile = `<img src=x onerror="window.ran=1"><script>window.ran=1</script> [run](command:x) <a href="javascript:window.ran=1">pump</a> 🦀 数据`;
  const visit = await Visit.begin(t, browser, {
    prepare(tacit) {
      tacit.write("<b>.txt", hostile);
      tacit.commit("Add it");
      episode(tacit, "one", ["shell", "node a.js", `Error: Cannot find module '${hostile}'`, "npm install pump"]);
      tacit.run("curate");
      const { id } = tacit.run("remember", `Never ${hostile}`, "--rule", "--cite", "<b>.txt");
      tacit.run("remember", hostile, "--fact");
      tacit.write("<b>.txt", `${hostile} again`);
      tacit.commit(hostile);
      say(tacit, "two", "pump script onerror window ran");
      return id;
    },
  });
  const fix = visit.tacit.run("search", "npm install").results[0].id;
  for (const view of ["", "rules", "facts", "review", "receipts", `learning/${visit.prepared}`, `learning/${fix}`]) {
    await visit.go(view);
    await visit.sees(view.endsWith(fix) ? "<img src=x" : hostile, "#view");
    assert.equal(await visit.page.locator("#view :is(img, script, b, a:not([href^='#/']))").count(), 0);
  }
  assert.equal(await visit.page.evaluate(() => window.ran), undefined);
  await assert.rejects(
    visit.page.evaluate(() => (document.body.innerHTML = "<b>")),
    /TrustedHTML/,
  );
});

test("when the daemon stops the page says so, keeps what was typed, and reconnects by itself", async (t) => {
  const visit = await Visit.begin(t, browser);
  const { tacit, page } = visit;
  await visit.click("Remember something");
  await page.keyboard.type("The east pump is loud.");
  tacit.run("stop");
  await visit.sees("Tacit is not running", "#connection");
  await visit.click("Remember");
  await visit.sees("nothing was changed", "dialog");

  // Whoever takes the port meanwhile is not sent the token.
  const heard = [];
  const squatter = createServer((request, response) => {
    heard.push(request.headers.authorization);
    response.end("anything");
  });
  await once(squatter.listen(new URL(visit.origin).port, "127.0.0.1"), "listening");
  await page.locator("[data-state=locked]").waitFor();
  await visit.click("Remember");
  squatter.close().closeAllConnections();
  assert.deepEqual(new Set(heard), new Set([undefined]));

  tacit.run("start");
  await page.locator("[data-state=live]").waitFor();
  await visit.click("Remember");
  await visit.sees("The east pump is loud.", "#view");
  await visit.wasNotReloaded();
});

test("a link lets in one browser, which stays in until the page is closed", async (t) => {
  const visit = await Visit.begin(t, browser);
  assert.equal(visit.page.url(), `${visit.origin}/#/`);
  const stranger = await browser.newPage();
  t.after(() => stranger.close());
  await stranger.goto(visit.link);
  await stranger.getByText("This page needs a link from Tacit").waitFor();
  await stranger.goto(visit.tacit.run("ui").url);
  await stranger.getByText("Learned lately").waitFor();

  await visit.page.reload();
  await visit.go("settings");
  await visit.click("Close the page");
  await visit.click("Close it");
  await visit.sees("The page is closed", "#toast");
  await stranger.getByText("Not connected").waitFor();
  visit.tacit.run("ui", "--port", new URL(visit.origin).port);
  await visit.sees("This page needs a link from Tacit");
  await visit.isAccessible("locked");
});
