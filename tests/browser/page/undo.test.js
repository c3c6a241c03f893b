// Each undo is compared with the state before.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { remember, staleFact, studyGuide } from "../support/memory.js";

test("a studied fact is as before after each change to it is undone", async (t) => {
  const visit = await begin(t, (tacit) => {
    studyGuide(tacit, "README.md", 1);
    return tacit.run("list").learnings[0].id;
  });
  const { tacit, page, prepared: id } = visit;
  const before = tacit.state(id);
  assert.deepEqual([before.tier, before.confidence], ["know-how", "documented"]);
  await visit.go(`learning/${id}`);
  const editing = (change) => async () => {
    await visit.click("Edit");
    await change();
    await visit.submit("Save");
  };
  for (const [change, said] of [
    [editing(() => page.getByLabel("Kind").selectOption({ index: 0 })), "Saved"],
    [editing(() => visit.words.fill("The valve is serviced weekly.")), "Saved"],
    [editing(() => page.getByLabel("Where it applies").selectOption("Everywhere")), "Saved"],
    [editing(() => page.getByLabel(/^Bank/).fill("valves")), "Saved"],
    [editing(() => page.getByLabel("Studied from").uncheck()), "Saved"],
    [() => visit.click("Pause"), "Paused"],
    [() => visit.click("Forget"), "Forgotten"],
  ]) {
    await change();
    await visit.isTold(said);
    assert.notDeepEqual(tacit.state(id), before);
    await visit.undo();
    assert.deepEqual(tacit.state(id), before);
  }
});

test("confirming, putting to use, restoring and saying again are undone exactly", async (t) => {
  const visit = await begin(t, staleFact);
  const { tacit, prepared: id } = visit;
  const { text } = tacit.state(id);
  async function sayAgain() {
    await visit.page.keyboard.press("n");
    await visit.words.fill(text);
    await visit.page.getByLabel("Where it applies").selectOption("Only in app");
    await visit.submit("Remember");
  }
  await visit.go(`learning/${id}`);
  for (const [command, change, said] of [
    [["why", id], () => visit.click("It still holds"), "Confirmed"],
    [["why", id], sayAgain, "Tacit had"],
    [["edit", id, "--pause"], () => visit.click("Put to use"), "It is in use"],
    [["forget", id, "--yes"], () => visit.click("Restore"), "Restored"],
  ]) {
    tacit.run(...command);
    const before = tacit.state(id);
    await change();
    await visit.isTold(said);
    assert.notDeepEqual(tacit.state(id), before);
    await visit.undo();
    assert.deepEqual(tacit.state(id), before);
  }
});

test("undoing an add leaves the learning forgotten", async (t) => {
  const visit = await begin(t);
  await visit.click("Remember something");
  await visit.words.fill("The east pump is loud.");
  await visit.submit("Remember");
  await visit.undo();
  assert.deepEqual([visit.tacit.texts(), visit.tacit.texts("--status", "forgotten")], [[], ["The east pump is loud."]]);
});

test("an undo is refused with the reason once the command line has changed the learning", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, "The east pump is loud.")[0]);
  const { tacit, prepared: id } = visit;
  await visit.go(`learning/${id}`);
  await visit.reword("The east pump is quiet.");
  tacit.run("edit", id, "--bank", "pumps");
  const before = tacit.state(id);
  await visit.click("Undo");
  await visit.sees(/since.*Nothing was changed/, "#toast [role=alert]");
  assert.equal(await visit.button("Undo").count(), 0);
  assert.deepEqual(tacit.state(id), before);
});

test("an undo takes back the page's own write, and not a later one to another learning", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, "The east pump is loud.", "The west pump is new."));
  const { tacit, prepared } = visit;
  await visit.go(`learning/${prepared[0]}`);
  await visit.reword("The east pump is quiet.");
  tacit.run("edit", prepared[1], "--text", "The west pump is old.");
  await visit.undo();
  assert.deepEqual(tacit.texts(), ["The east pump is loud.", "The west pump is old."]);
});

test("with no toast, U names the last write and asks", async (t) => {
  const visit = await begin(t);
  const { tacit, page } = visit;
  await page.keyboard.press("u");
  await page.locator("#toast [role=alert]").waitFor();
  const [id] = remember(tacit, "The east pump is loud.");
  const before = tacit.state(id);
  tacit.run("edit", id, "--text", "The east pump is quiet.");
  await page.keyboard.press("u");
  await visit.sees("at the command line", "dialog");
  await visit.isAccessible("the question before an undo");
  assert.deepEqual(tacit.texts(), ["The east pump is quiet."]);
  await visit.submit("Undo it");
  assert.deepEqual(tacit.state(id), before);
});
