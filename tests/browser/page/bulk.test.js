// One action on many learnings, with one undo.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { remember, rememberMany, studyGuide } from "../support/memory.js";

const states = (tacit) => tacit.run("list").learnings.map(({ id }) => tacit.state(id));

test("pausing, changing the reach of and forgetting a selection are each undone as one", async (t) => {
  const visit = await begin(t, (tacit) => {
    studyGuide(tacit, "README.md", 2);
    remember(tacit, "The east pump is loud.");
  });
  const { tacit, page } = visit;
  const before = states(tacit);
  async function changeReach() {
    await visit.click("Change reach");
    await page.getByLabel("Where it applies").selectOption("Only for some files of app");
    await page.getByRole("textbox", { name: /^Files/ }).fill("src/**");
    await visit.submit("Change it");
  }
  await visit.go("facts");
  for (const [change, said, flags] of [
    [() => visit.click("Pause"), "Paused 2 learnings.", ["--status", "paused"]],
    [changeReach, "Changed the reach of 2 learnings.", ["--reach", "paths"]],
    [() => visit.click("Forget"), "Forgot 2 learnings.", ["--status", "forgotten"]],
  ]) {
    await page.getByLabel("Select this page").check();
    await page.getByLabel("Select: The east pump").uncheck();
    await change();
    await visit.isTold(said);
    assert.deepEqual(
      tacit.texts(...flags),
      before.slice(0, 2).map(({ text }) => text),
    );
    await visit.undo();
    assert.deepEqual(states(tacit), before);
  }

  await page.getByLabel("Select this page").check();
  await visit.isAccessible("a selection");
  for (const [action, said, status, back] of [
    ["Pause", "Paused 3", "paused", "Put to use"],
    ["Forget", "Forgot 3", "forgotten", "Restore"],
  ]) {
    await visit.click(action);
    await visit.isTold(said);
    await visit.go(`facts?status=${status}`);
    await page.getByLabel("Select this page").check();
    await visit.click(back);
    await visit.sees("Nothing matches");
    assert.equal(tacit.texts().length, 3);
    await visit.go("facts");
    await page.getByLabel("Select this page").check();
  }
});

test("all that match can be selected across pages, and more than one call's worth is still one undo", async (t) => {
  const visit = await begin(t, (tacit) => {
    rememberMany(tacit, 1_010, "--bank", "pumps");
    remember(tacit, "The gate is red.");
  });
  const { tacit, page } = visit;
  await visit.go("facts?bank=pumps");
  await page.getByLabel("Select this page").check();
  await visit.click("Select all 1,010 that match");
  const writes = visit.writes();
  await visit.click("Forget");
  await visit.isTold("Forgot 1,010 learnings.");
  assert.deepEqual(tacit.texts(), ["The gate is red."]);
  await visit.undo();
  assert.deepEqual([tacit.run("status").learnings, writes], [1_011, ["EditBatch", "EditBatch", "Undo"]]);
});

test("one that has changed since it was seen is refused and stays selected, and the others go", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, "The east pump is loud.", "The west pump is new."));
  const { tacit, page, prepared } = visit;
  await visit.go("facts");
  await page.getByLabel("Select this page").check();
  await visit.stopFollowing();
  tacit.run("edit", prepared[0], "--text", "The east pump is quiet.");
  await visit.click("Forget");
  await visit.isTold("Forgot 1 learning. 1 was refused");
  await visit.sees("1 selected");
  assert.deepEqual(tacit.texts(), ["The east pump is quiet."]);
});

test("what one document brought goes with a filter and one action, and its study can stop and start", async (t) => {
  const visit = await begin(t, (tacit) => {
    studyGuide(tacit, "docs/valves.md", 55);
    studyGuide(tacit, "docs/pumps.md", 2, "pump");
  });
  const { tacit, page } = visit;
  await visit.go("facts");
  await page.getByLabel(/^Document/).selectOption("docs/valves.md (55)");
  await visit.click("Forget all 55");
  await visit.isTold("Forgot 55 learnings.");
  assert.deepEqual(
    tacit.texts().map((text) => text.includes("pump")),
    [true, true],
  );
  await visit.undo();
  assert.equal(tacit.texts().length, 57);

  await page.getByLabel(/^Document/).selectOption("docs/pumps.md (2)");
  await visit.click("Stop studying");
  await visit.sees("It is not studied.");
  await visit.isAccessible("a document's learnings");
  const text = readFileSync(join(tacit.cwd, "docs/pumps.md"), "utf8");
  tacit.write(
    "docs/pumps.md",
    `${text}\n## The spare\n\nThe spare pump is kept in the cellar, behind the blue door.\n`,
  );
  tacit.run("study", "docs");
  assert.equal(tacit.texts().length, 57);
  await visit.click("Study again");
  await visit.sees("The spare pump is kept in the cellar");
});

test("publishing shows its diff, writes only a diff that was shown, and can be undone", async (t) => {
  const visit = await begin(t, (tacit) => {
    tacit.write("AGENTS.md", "# Working here\n");
    tacit.commit("Add the instructions");
    for (const text of ["Sign every tag.", "Name things in English."]) tacit.run("remember", text, "--rule", "--here");
  });
  const { tacit, page } = visit;
  const file = () => readFileSync(join(tacit.cwd, "AGENTS.md"), "utf8");
  await visit.go("rules");
  await page.getByLabel("Select this page").check();
  await visit.click("Publish");
  await visit.sees("+- Sign every tag.", "dialog");
  await visit.isAccessible("what would be published");
  tacit.run("edit", tacit.run("list").learnings[0].id, "--text", "Sign every release tag.");
  await visit.click("Publish");
  await visit.sees("This is the new diff", "dialog");
  await visit.sees("+- Sign every release tag.", "dialog");
  assert.equal(file(), "# Working here\n");

  await visit.submit("Publish");
  assert.ok(file().includes("- Sign every release tag.") && file().includes("- Name things in English."));
  await visit.undo();
  assert.deepEqual([file(), existsSync(join(tacit.cwd, ".tacit/published.jsonl"))], ["# Working here\n", false]);
});
