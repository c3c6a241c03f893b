// Adding and editing a learning.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { remember, studyGuide } from "../support/memory.js";

test("someone with no terminal can add, edit, forget and undo, and a refusal loses nothing", async (t) => {
  const visit = await begin(t);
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
  assert.deepEqual(tacit.texts("--rules", "--channel", "web", "--origin", "person"), ["Sign every release tag."]);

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
  assert.deepEqual(tacit.texts("--status", "forgotten"), []);
});

test("a second edit starts from the saved values, and each save is one call", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, "The east pump is loud.")[0]);
  const { tacit, page, prepared: id } = visit;
  await visit.go(`learning/${id}`);
  const writes = visit.writes();
  await visit.click("Edit");
  await page.getByLabel(/^Bank/).fill("pumps");
  await visit.submit("Save");
  await visit.reword("The east pump is quiet.");

  await visit.click("Edit");
  assert.deepEqual(
    [await visit.words.inputValue(), await page.getByLabel(/^Bank/).inputValue()],
    ["The east pump is quiet.", "pumps"],
  );
  await visit.words.fill("The east pump is loud.");
  await page.getByLabel(/^Bank/).fill("");
  await visit.submit("Save");
  const { text, bank } = tacit.run("why", id);
  assert.deepEqual([text, bank], ["The east pump is loud.", "general"]);

  await visit.click("Edit");
  await visit.submit("Save");
  await visit.isTold("Nothing was changed");
  assert.equal(await visit.button("Undo").count(), 0);
  assert.deepEqual(writes, ["Edit", "Edit", "Edit"]);
  await visit.wasNotReloaded();
});

test("a rule's words that are added as a fact leave the rule alone, and the page says so", async (t) => {
  const visit = await begin(t, (tacit) => tacit.run("remember", "Sign every tag.", "--rule").id);
  const before = visit.tacit.state(visit.prepared);
  await visit.click("Remember something");
  await visit.words.fill("Sign every tag.");
  await visit.submit("Remember");
  await visit.isTold("Tacit has that already, as a rule. Nothing was changed.");
  assert.equal(await visit.button("Undo").count(), 0);
  assert.deepEqual(visit.tacit.state(visit.prepared), before);
});

test("a rule that takes another's place says so, and undo brings that one back", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, "Always use npm.")[0]);
  const before = visit.tacit.state(visit.prepared);
  await visit.go("rules");
  await visit.click("Add a rule");
  await visit.words.fill("Always use pnpm.");
  await visit.submit("Remember");
  await visit.isTold("It replaces “Always use npm.”");
  await visit.undo();
  await visit.lists("Always use npm.");
  assert.deepEqual(visit.tacit.state(visit.prepared), before);
});

test("a citation that is added to a studied fact leaves its document, and undo drops only the citation", async (t) => {
  const visit = await begin(t, (tacit) => {
    tacit.write("valves.txt", "one");
    studyGuide(tacit, "README.md", 1);
    return tacit.run("list").learnings[0].id;
  });
  const { tacit, page, prepared: id } = visit;
  const before = tacit.state(id);
  await visit.go(`learning/${id}`);
  await visit.click("Edit");
  await page.getByLabel("Add citations").fill("valves.txt");
  await visit.submit("Save");
  assert.deepEqual(
    tacit
      .state(id)
      .cites.map(({ path }) => path)
      .sort(),
    ["README.md", "valves.txt"],
  );
  await visit.undo();
  assert.deepEqual(tacit.state(id), before);
});

test("patterns on one line with a comma between are two patterns", async (t) => {
  const visit = await begin(t);
  const { tacit, page } = visit;
  await visit.go("rules");
  await visit.click("Add a rule");
  await visit.words.fill("Name things in English.");
  await page.getByLabel("Where it applies").selectOption("Only for some files of app");
  await page.getByRole("textbox", { name: /^Files/ }).fill("db/**, src/**");
  await visit.submit("Remember");
  const given = (file) => tacit.run("recall", "rename it", "--file", file).rules.length;
  assert.deepEqual(["db/a.sql", "src/a.py", "docs/a.md"].map(given), [1, 1, 0]);
});

test("Escape and Back close a dialog and keep what was typed, and Cancel drops it", async (t) => {
  const visit = await begin(t);
  const { page } = visit;
  await visit.go("facts");
  await page.keyboard.press("n");
  await page.keyboard.type("The east pump");
  await page.keyboard.press("Escape");
  await visit.isTold("What you typed is kept");
  assert.equal(await page.locator("dialog").count(), 0);
  await visit.click("Go on");
  assert.equal(await visit.words.inputValue(), "The east pump");

  await page.goBack();
  await page.locator("dialog").waitFor({ state: "detached" });
  await visit.click("Remember something");
  assert.equal(await visit.words.inputValue(), "The east pump");
  await visit.submit("Cancel");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Remember something");
  await visit.click("Remember something");
  assert.equal(await visit.words.inputValue(), "");
});

test("a dialog's error is in sight on a small screen", async (t) => {
  const visit = await begin(t);
  const { page } = visit;
  await page.setViewportSize({ width: 360, height: 480 });
  await visit.click("Remember something");
  await page.getByLabel("What it rests on").fill("missing.py");
  await visit.words.fill("The east pump is loud.");
  await page.keyboard.press("Control+Enter");
  await visit.sees("There is no file missing.py", "dialog");
  await visit.isInSight(page.locator("dialog [role=alert]"));
  await visit.isInSight(visit.button("Remember"));
});

test("a superseded learning and a pack's offer only what the daemon takes", async (t) => {
  const visit = await begin(t, (tacit) => {
    tacit.run("pack", "install", "git");
    return remember(tacit, "Always use npm.", "Always use pnpm.")[0];
  });
  const offered = async (id) => {
    await visit.go(`learning/${id}`);
    return visit.page.locator("#view button").allTextContents();
  };
  assert.deepEqual(await offered(visit.tacit.run("list", "--scope", "global").learnings[0].id), []);
  assert.deepEqual(await offered(visit.prepared), ["Put to use", "Forget"]);
  await visit.click("Put to use");
  await visit.isTold("It is in use");
});
