// Double clicks, held keys, and two tabs that change one learning.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { remember, say, studyInstructions } from "../support/memory.js";

const PUMPS = ["The east pump is loud.", "The west pump is new.", "The north pump is off."];

test("a double click on Forget or Pause acts once, whether its second click is early or late", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, ...PUMPS));
  const { tacit, page, prepared } = visit;
  await visit.go("facts");
  const first = page.getByRole("button", { name: /^Forget/ }).first();
  await visit.doubleClick(first, "Forgotten");
  assert.deepEqual(tacit.texts(), PUMPS.slice(0, 2));
  await visit.click("Dismiss");
  await first.dblclick();
  await visit.isTold("Forgotten");
  assert.deepEqual(tacit.texts(), PUMPS.slice(0, 1));

  await visit.go(`learning/${prepared[0]}`);
  await visit.doubleClick(visit.button("Pause"), "Paused");
  assert.deepEqual(tacit.texts("--status", "paused"), PUMPS.slice(0, 1));
  await visit.doubleClick(visit.button("Forget"), "Forgotten");
  assert.equal(await page.locator("dialog").count(), 0);
});

test("a double click or a second key in the review answers one question", async (t) => {
  const visit = await begin(t, studyInstructions);
  const { tacit, page } = visit;
  await visit.go("review");
  await visit.doubleClick(visit.button("Make it a rule"), "Settled");
  assert.equal(tacit.run("review").reviews.length, 2);

  const writes = visit.writes();
  const answer = await visit.hold("SettleReview", () => page.keyboard.press("2"));
  await page.keyboard.press("2");
  await answer();
  await visit.isTold("leave it as a fact");
  assert.deepEqual([writes, tacit.run("review").reviews.length], [["SettleReview"], 1]);
});

test("a double click on No help marks once, and one on Remember adds once", async (t) => {
  const visit = await begin(t, (tacit) => {
    const [id] = remember(tacit, "The staging server is called heron.");
    say(tacit, "one", "Restart the staging server called heron");
    return id;
  });
  const { tacit, page, prepared: id } = visit;
  await visit.go("receipts");
  await visit.doubleClick(visit.button(/^No help/), "Marked as no help");
  assert.equal(tacit.state(id).unhelpful, 1);

  const writes = visit.writes();
  await page.keyboard.press("n");
  await visit.words.fill(PUMPS[0]);
  await visit.button("Remember").dblclick();
  await visit.isTold("Remembered");
  assert.deepEqual(writes, ["Remember"]);
});

test("a save in a second tab keeps what was typed, shows the first tab's change, and then adds to it", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, PUMPS[0])[0]);
  const { tacit, prepared: id } = visit;
  await visit.go(`learning/${id}`);
  const other = await visit.secondTab(`learning/${id}`);
  await other.click("Edit");
  await other.words.fill("The east pump is very loud.");

  await visit.click("Edit");
  await visit.words.fill("The east pump is quiet.");
  await visit.page.getByLabel(/^Bank/).fill("pumps");
  await visit.submit("Save");

  await other.click("Save");
  await other.sees("It has been changed elsewhere, so nothing was saved", "dialog");
  await other.sees("The east pump is quiet.", "dialog .conflict");
  await other.isAccessible("a conflict");
  assert.deepEqual(tacit.texts(), ["The east pump is quiet."]);
  assert.equal(await other.words.inputValue(), "The east pump is very loud.");
  await other.submit("Save");
  assert.deepEqual(tacit.texts("--bank", "pumps"), ["The east pump is very loud."]);

  await visit.sees("The east pump is very loud.");
  await visit.click("Undo");
  await visit.sees("Nothing was changed", "#toast [role=alert]");
  assert.deepEqual(tacit.texts(), ["The east pump is very loud."]);
});

test("a tab that has not seen a rewording does not forget the new words", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, PUMPS[0])[0]);
  await visit.go("facts");
  const other = await visit.secondTab("facts");
  await visit.stopFollowing();
  await other.reword("The east pump is quiet.");
  await visit.click(`Forget: ${PUMPS[0]}`);
  await visit.sees("Nothing was changed", "#toast [role=alert]");
  await visit.lists("The east pump is quiet.");
  assert.deepEqual(visit.tacit.texts(), ["The east pump is quiet."]);
});

test("a question that another tab settles is not replaced by one that a key would answer unread", async (t) => {
  const visit = await begin(t, studyInstructions);
  await visit.go("review");
  const other = await visit.secondTab("review");
  await other.click("Make it a rule");
  await visit.sees("That question is no longer open");
  const writes = visit.writes();
  await visit.page.keyboard.press("1");
  await visit.click("Next question");
  await visit.sees("1 of 2");
  assert.deepEqual([writes, visit.tacit.run("review").reviews.length], [[], 2]);
});
