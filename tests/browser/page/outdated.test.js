// Learnings whose sources have changed. Only an explicit act vouches for one.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { CHUNKS, RETRIED, fillMemory, setChunkSize, staleFact } from "../support/memory.js";

const HOLDS = "These words hold for the source as it is now";

test("saving a cited file shows the learning going stale, with its diff, and it can be confirmed", async (t) => {
  const visit = await begin(t, fillMemory);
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
  assert.deepEqual(tacit.texts("--stale"), []);
  await visit.wasNotReloaded();
});

test("a stale learning stays stale through a new citation and new words, until the box is ticked", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit, page, prepared: id } = visit;
  await visit.go(`learning/${id}`);
  await visit.click("Edit");
  await page.getByLabel("Add citations").fill("src/limits.py#retries");
  await visit.submit("Save");
  await visit.reword("Uploads are sent in big chunks.");
  await visit.isTold("It is still out of date");
  const before = tacit.state(id);
  assert.deepEqual([before.freshness, before.cites.length], ["stale", 2]);

  await visit.click("Revise it");
  await visit.sees("return 32 * 1024", "dialog");
  await visit.words.fill("Uploads are sent in chunks of 32 MiB.");
  await page.getByLabel(HOLDS).check();
  await visit.isAccessible("the editor of a stale learning");
  await visit.submit("Save");
  assert.equal(tacit.state(id).freshness, "fresh");
  await visit.undo();
  assert.deepEqual(tacit.state(id), before);
});

test("code that changes while the dialog is open is not vouched for until its diff has been shown", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit, page, prepared: id } = visit;
  await visit.go(`learning/${id}`);
  await visit.click("Revise it");
  await visit.words.fill("Uploads are sent in chunks of 32 MiB.");
  await page.getByLabel(HOLDS).check();
  setChunkSize(tacit, 64);
  await visit.click("Save");
  await visit.sees("What it rests on has changed again", "dialog");
  await visit.sees("return 64 * 1024", "dialog");
  assert.deepEqual(tacit.texts("--stale"), [CHUNKS]);
  assert.equal(await visit.words.inputValue(), "Uploads are sent in chunks of 32 MiB.");
  assert.equal(await page.getByLabel(HOLDS).isChecked(), false);
  await visit.submit("Cancel");

  await visit.go("facts");
  await visit.click(/^See what changed/);
  await visit.sees("return 64 * 1024", "dialog");
  setChunkSize(tacit, 128);
  await visit.click("It still holds");
  await visit.sees("return 128 * 1024", "dialog");
  assert.deepEqual(tacit.texts("--stale"), [CHUNKS]);
  await visit.submit("It still holds");
  assert.deepEqual(tacit.texts("--stale"), []);
});

test("a fresh learning whose code changes while its dialog is open is saved as stale", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit, prepared: id } = visit;
  setChunkSize(tacit, 8);
  await visit.go(`learning/${id}`);
  await visit.click("Edit");
  await visit.words.fill("Chunks are 8 MiB.");
  setChunkSize(tacit, 64);
  await visit.submit("Save");
  assert.deepEqual(tacit.texts("--stale"), ["Chunks are 8 MiB."]);
});

test("a revision with a reach that is refused changes nothing", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit, page, prepared: id } = visit;
  const before = tacit.run("why", id);
  await visit.go(`learning/${id}`);
  await visit.click("Revise it");
  await visit.words.fill("Uploads are sent in chunks of 32 MiB.");
  await page.getByLabel(HOLDS).check();
  await page.getByLabel("Where it applies").selectOption("Only for some files of app");
  await page.getByRole("textbox", { name: /^Files/ }).fill("src/[");
  await visit.click("Save");
  await visit.sees("Write it from the project's root", "dialog [role=alert]");
  assert.deepEqual(tacit.run("why", id), before);
});

test("what a paused, stale learning offers works, and leaves it paused", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit, page, prepared: id } = visit;
  const state = () => [tacit.state(id)].flatMap(({ status, freshness }) => [status, freshness]);
  tacit.run("edit", id, "--pause");
  await visit.go(`learning/${id}`);
  await visit.click("It still holds");
  await visit.isTold("Confirmed");
  assert.deepEqual(state(), ["paused", "fresh"]);
  await visit.undo();
  assert.deepEqual(state(), ["paused", "stale"]);

  await visit.click("Revise it");
  await visit.words.fill("Uploads are sent in chunks of 32 MiB.");
  await page.getByLabel(HOLDS).check();
  await visit.submit("Save");
  assert.deepEqual(state(), ["paused", "fresh"]);
});

test("a learning whose source is gone is mended by dropping that citation", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit, page, prepared: id } = visit;
  tacit.write("src/limits.py", "LIMITS = {}\n");
  await visit.go(`learning/${id}`);
  await visit.sees("withdrawn");
  assert.equal(await visit.button("It still holds").count(), 0);
  await visit.click("Revise it");
  await visit.sees("until you untick what is gone", "dialog");
  assert.equal(await page.getByLabel(HOLDS).count(), 0);
  await page.getByLabel("Cites src/limits.py#chunk_size").uncheck();
  await visit.submit("Save");
  const { freshness, cites } = tacit.state(id);
  assert.deepEqual([freshness, cites], ["fresh", []]);
});

test("a learning of another project is vouched for in that project", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit } = visit;
  await visit.stopFollowing();
  tacit.cwd = join(tacit.root, "shop");
  mkdirSync(tacit.cwd);
  tacit.git("init", "--quiet");
  tacit.write("till.txt", "blue");
  const { id } = tacit.run("remember", "The till has a colour.", "--cite", "till.txt");
  tacit.write("till.txt", "red");
  await visit.go(`learning/${id}`);
  await visit.click("It still holds");
  await visit.isTold("Confirmed");
  assert.equal(tacit.state(id).freshness, "fresh");
});

test("the tile for what is out of date leads to its whole count", async (t) => {
  const visit = await begin(t, (tacit) => {
    staleFact(tacit);
    tacit.run("remember", "Never raise the chunk size.", "--rule", "--cite", "src/limits.py#chunk_size");
    tacit.run("remember", "The east pump is loud.");
    setChunkSize(tacit, 64);
  });
  await visit.page.getByRole("link", { name: "2 Out of date" }).click();
  await visit.sees("2 learnings");
  await visit.lists("Never raise the chunk size.", CHUNKS);
});
