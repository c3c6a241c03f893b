// The guard's editor.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { bash, hook } from "../support/memory.js";

async function beginAtRule(t, ...flags) {
  const visit = await begin(t, (tacit) => {
    const calls = ["git push --force", "git push", "npm test"].map((input) =>
      JSON.stringify({ tool: "shell", ok: true, input }),
    );
    tacit.feed(calls.join("\n"), "observe");
    return tacit.run("remember", "Keep history.", "--rule", ...flags).id;
  });
  await visit.go(`learning/${visit.prepared}`);
  return visit;
}

const field = ({ page }, name) => page.getByRole("textbox", { name: new RegExp(`^${name}`) });

test("the editor shows what a guard would have stopped as it is typed, and the saved guard stops the call", async (t) => {
  const visit = await beginAtRule(t);
  const { tacit, page } = visit;
  await visit.click("Add a guard");
  await page.keyboard.type("git push");
  await visit.sees("It would have stopped 2 of the last 3 calls", "dialog");
  await page.keyboard.type(" --force");
  await visit.sees("It would have stopped 1 of the last 3 calls", "dialog");
  assert.deepEqual(await page.locator("dialog .steps li").allTextContents(), ["git push --force"]);
  await visit.isAccessible("the guard's editor");
  await visit.submit("Save");
  await visit.sees("has not fired");
  assert.equal(hook(tacit, "one", "PreToolUse", bash("git push -f")).hookSpecificOutput.permissionDecision, "deny");
  await visit.sees("fired 1 time");
  await visit.isAccessible("a rule with a guard");
});

test("a late answer for earlier typing is dropped, and an invalid guard says why", async (t) => {
  const visit = await beginAtRule(t);
  const { tacit, page } = visit;
  await visit.click("Add a guard");
  const answerLate = await visit.hold("TryGuards", () => field(visit, "Command").fill("git push"));
  await field(visit, "Command").fill("make");
  await visit.sees("It would have stopped none", "dialog");
  await answerLate();
  await visit.settles();
  assert.match(await page.locator(".preview").textContent(), /stops make.*none/);

  await page.getByLabel("What it does").selectOption("Stops an edit that adds some text");
  await field(visit, "Text").fill("(");
  await visit.sees(/regular expression|pattern/i, ".preview .invalid");
  await visit.click("Save");
  await page.locator("dialog [role=alert]:not(:empty)").waitFor();
  assert.deepEqual(tacit.state(visit.prepared).guards, []);
});

test("every kind of guard is saved as the command line saves it, and opens with its values", async (t) => {
  const kinds = [
    [{ Command: "git push", "Only on": "main" }, ["--never", "git push", "--on-branch", "main"]],
    [{ Files: "dist/**" }, ["--never-edit", "dist/**"]],
    [{ Text: "TODO", "Only in": "src/**" }, ["--never-write", "TODO", "--in-files", "src/**"]],
    [{ Command: "git commit", Check: "make test" }, ["--before", "git commit", "--require", "make test"]],
    [{ Command: "git tag", Files: "NEWS.md" }, ["--before", "git tag", "--require-change", "NEWS.md"]],
    [{ Command: "git rebase" }, ["--remind-at", "git rebase"]],
    [{ Files: "db/**" }, ["--remind-at-files", "db/**"]],
    [{ Check: "make lint" }, ["--before-finishing", "make lint"]],
  ];
  const visit = await beginAtRule(t);
  const { tacit, page } = visit;
  const twin = tacit.run("remember", "Mind the gap.", "--rule").id;
  for (const [index, [fields, flags]] of kinds.entries()) {
    tacit.run("edit", twin, ...flags);
    await visit.click("Add a guard");
    await page.getByLabel("What it does").selectOption({ index });
    for (const [name, value] of Object.entries(fields)) await field(visit, name).fill(value);
    await visit.submit("Save");
    await visit.click(/^Change the guard/);
    const shown = await page
      .locator("dialog")
      .getByRole("textbox")
      .evaluateAll((all) => all.map(({ value }) => value));
    assert.deepEqual(shown, Object.values(fields));
    await visit.submit("Cancel");
  }
  assert.deepEqual(tacit.state(visit.prepared).guards, tacit.state(twin).guards);
});

test("a guard can be changed, paused and removed, and each is undone exactly", async (t) => {
  const visit = await beginAtRule(t, "--never", "git push --force", "--never-edit", "dist/**");
  const { tacit, prepared: id } = visit;
  const before = tacit.state(id);
  const [push, edits] = before.guards.map(({ description }) => description);
  async function change() {
    await visit.click(/^Change the guard that stops edits/);
    await field(visit, "Files").fill("dist/**, *.{js,map}");
    await visit.submit("Save");
  }
  for (const [action, said, expected] of [
    [
      change,
      "changed",
      [
        [push, false],
        ["stops edits of dist/**, *.{js,map}", false],
      ],
    ],
    [
      () => visit.click(`Pause the guard that ${push}`),
      "paused",
      [
        [push, true],
        [edits, false],
      ],
    ],
    [() => visit.click(`Remove the guard that ${push}`), "removed", [[edits, false]]],
  ]) {
    await action();
    await visit.isTold(`The guard is ${said}`);
    assert.deepEqual(
      tacit.state(id).guards.map(({ description, paused }) => [description, paused]),
      expected,
    );
    await visit.undo();
    assert.deepEqual(tacit.state(id), before);
  }
});

test("a guard that was added elsewhere meanwhile is shown, and is not lost", async (t) => {
  const visit = await beginAtRule(t);
  const { tacit, prepared: id } = visit;
  await visit.click("Add a guard");
  await field(visit, "Command").fill("git rebase");
  tacit.run("edit", id, "--never-edit", "dist/**");
  await visit.click("Save");
  await visit.sees("dist/**", "dialog .conflict");
  await visit.submit("Save");
  assert.equal(tacit.state(id).guards.length, 2);
});
