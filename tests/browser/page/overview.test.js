// The overview and the graph.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { episode, fillMemory } from "../support/memory.js";

test("the graph joins causes to resolutions and principles, and the overview has the fix that helped", async (t) => {
  const visit = await begin(t, fillMemory);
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
  await page.getByLabel(/^Bank/).selectOption("blender");
  await visit.loses("Port in use");
});

test("a node's fixes open in sight, and all of them can be reached", async (t) => {
  const visit = await begin(t, (tacit) => {
    for (const letter of "abcdefghijklmnopqrstuvw") {
      const name = `lib${letter.repeat(4)}`;
      episode(tacit, name, [
        "shell",
        `node ${letter}.js`,
        `Error: Cannot find module '${name}'`,
        `npm install ${name}`,
      ]);
    }
    tacit.run("curate");
  });
  const { page } = visit;
  await page.setViewportSize({ width: 390, height: 500 });
  await visit.go("graph");
  await page
    .locator(".resolutions")
    .getByRole("button", { name: /23 fixes/ })
    .click();
  await visit.isInSight(page.locator(".fixes h2"));
  const first = await visit.listed();
  await visit.click("Older");
  await visit.button("Back to the newest").waitFor();
  await visit.isFilled();
  await visit.isInSight(page.locator(".fixes h2"));
  assert.equal(new Set([...first, ...(await visit.listed())]).size, 23);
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
  const visit = await begin(t, prepare);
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
