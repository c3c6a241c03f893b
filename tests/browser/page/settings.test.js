// Consent, capture, folders and the model.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { bash, episode, hook, rememberMany } from "../support/memory.js";
import { CONFIG } from "../support/page.js";

test("the settings change consent only after its terms, and capture, folders and the model", async (t) => {
  const visit = await begin(t, undefined, { switches: [] });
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

test("consent to curate names the outside assessor, shows its evidence, and holds only for the terms that were read", async (t) => {
  const asked = [];
  const assessor = createServer((request, response) => {
    asked.push(request.url);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content: '{"learnings":[]}' }, finish_reason: "stop" }] }));
  });
  await once(assessor.listen(0, "127.0.0.1"), "listening");
  t.after(() => assessor.close().closeAllConnections());
  const url = `http://127.0.0.1:${assessor.address().port}`;
  const visit = await begin(
    t,
    (tacit) => episode(tacit, "one", ["shell", "node a.js", "Error: Cannot find module 'zod'", "npm i zod"]),
    { switches: ["remember"], config: `${CONFIG}assessor = "openai"\nurl = "${url}/first"\nmodel = "m"\n` },
  );
  const { tacit, page } = visit;
  await visit.go("settings");
  await page.getByRole("switch", { name: "Curate" }).click();
  await visit.sees(`${url}/first`, "dialog");
  await visit.sees("npm i zod", "dialog pre");
  await visit.isAccessible("the terms of an outside assessor");

  tacit.run("stop");
  await page.locator("[data-state=away]").waitFor();
  const config = join(tacit.home, "config.toml");
  writeFileSync(config, readFileSync(config, "utf8").replace("/first", "/second"));
  tacit.run("start");
  await visit.sees(`${url}/second`, "#view");
  await visit.click("Turn it on");
  await visit.sees("read the new terms", "dialog [role=alert]");
  assert.deepEqual([tacit.run("status").consent.curate, asked], [false, []]);

  await visit.submit("Cancel");
  await page.getByRole("switch", { name: "Curate" }).click();
  await visit.sees(`${url}/second`, "dialog");
  await visit.submit("Turn it on");
  assert.equal(await visit.button("Undo").count(), 0);
  await tacit.spawn("curate");
  assert.deepEqual([...new Set(asked)], ["/second/chat/completions"]);
});

test("turning the shell off also stops what is kept of a tool of it that was opted in", async (t) => {
  const visit = await begin(t, (tacit) => tacit.run("capture", "Bash", "--input", "command", "--yes"));
  const { tacit } = visit;
  const keeps = (command) => {
    hook(tacit, "one", "PostToolUse", { ...bash(command), tool_response: { stdout: "", stderr: "" } });
    return JSON.stringify(tacit.run("log")).includes(command);
  };
  assert.equal(keeps("make heron"), true);
  await visit.go("settings");
  await visit.click("Turn off: shell");
  await visit.isTold("That goes for Bash too");
  assert.equal(await visit.button("Reset: Bash").count(), 0);
  assert.equal(keeps("make egret"), false);
  await visit.click("Reset: shell");
  await visit.submit("Reset");
  assert.equal(keeps("make crane"), true);
});

test("the model can be chosen, and a search by meaning for nonsense still finds nothing", async (t) => {
  const visit = await begin(t, (tacit) => {
    const passed = Object.entries(process.env).filter(([name]) => /^(HF_|SSL_CERT_)|_proxy$/i.test(name));
    Object.assign(tacit.env, Object.fromEntries(passed), { HF_HUB_CACHE: process.env.TACIT_TEST_MODELS });
    tacit.run("stop");
    tacit.run("start");
    rememberMany(tacit, 5);
  });
  await visit.go("settings");
  await visit.click("Use it: English");
  await visit.submit(/switch$/i);
  await visit.sees("in use", "li:has(strong:text-is('English'))");
  assert.match(visit.tacit.run("status").model, /MiniLM/);
  await visit.go("facts?q=xqzzv+wibblefrotz");
  await visit.sees("Nothing matches");
});
