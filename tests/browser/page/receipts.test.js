// Receipts, a conversation's view, and trying a prompt.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { RETRIED, bash, episode, fillMemory, hook, remember, say } from "../support/memory.js";
import { card } from "../support/page.js";
import { eventually } from "../support/tacit.js";

const HERON = "The staging server is called heron.";
const NO_ZOD = "Error: Cannot find module 'zod'";

function giveHeron(tacit) {
  tacit.run("remember", "The gate is red.", "--here");
  const [id] = remember(tacit, HERON);
  say(tacit, "one", "Restart the staging server");
  return id;
}

test("a conversation is shown in order, with the words as they were sent and none of the person's", async (t) => {
  const visit = await begin(t, (tacit) => {
    remember(tacit, HERON);
    tacit.run("remember", "Keep history.", "--never", "git push --force");
    tacit.run("remember", "Lint your work.", "--before-finishing", "make lint");
    episode(tacit, "earlier", ["shell", "npm test", NO_ZOD, "npm install zod"]);
    tacit.run("curate");
    say(tacit, "other", "Thanks!");
  });
  const { tacit, page } = visit;
  const call = (name, fields) => hook(tacit, "one", name, fields);
  const context = ({ hookSpecificOutput }) => hookSpecificOutput.additionalContext;
  const sent = [
    context(call("SessionStart", { source: "startup" })),
    context(say(tacit, "one", "Kindly restart the staging server")),
    context(call("PostToolUseFailure", { ...bash("npm test"), error: `Exit code 1\n${NO_ZOD}` })),
    call("PreToolUse", bash("git push --force origin")).hookSpecificOutput.permissionDecisionReason,
    context(call("SubagentStart", { agent_id: "a1", agent_type: "Explore" })),
  ];
  await visit.go("receipts");
  await page.getByRole("link", { name: /^See all of conversation/ }).click();
  await visit.sees("What Tacit sent, in order");

  call("PostToolUse", {
    tool_name: "Edit",
    tool_input: { file_path: join(tacit.cwd, "a.py") },
    tool_response: { success: true },
  });
  sent.push(call("Stop", { stop_hook_active: false }).reason);
  const steps = page.locator(".conversation > li");
  await eventually(
    () => steps.locator("h2").allTextContents(),
    ["Briefing", "Message", "Failed call", "Stopped call", "Briefing", "Held turn"],
  );
  assert.deepEqual(
    await steps.locator(".sent").allTextContents(),
    sent.map((text) => text.trimEnd()),
  );
  await visit.sees("git push --force origin", ".conversation > .bad > p");
  assert.match(await steps.nth(4).textContent(), /subagent/);
  assert.doesNotMatch(await page.locator("#view").textContent(), /Kindly/);
  await steps.nth(3).getByText("The learnings behind it").click();
  await visit.lists("Keep history.");
  await visit.isAccessible("a conversation");
});

test("a receipt shows its id and cause, and after a rewording both that and the words that were sent", async (t) => {
  const visit = await begin(t, giveHeron);
  const { tacit, page } = visit;
  await visit.go("receipts");
  await visit.sees(HERON);
  const [{ id }] = tacit.run("used").receipts;
  assert.match(await page.locator(".receipt").textContent(), new RegExp(`^Message claude · app · ${id.slice(0, 8)}`));

  tacit.run("edit", visit.prepared, "--text", "The staging server is called egret.");
  await visit.sees("Reworded since");
  await page.getByText("The words that were sent", { exact: true }).click();
  await visit.sees(HERON, ".sent");
  say(tacit, "two", "Restart the staging server");
  await page.locator(".receipt").nth(1).waitFor();
  await page.locator(".receipt").first().click();
  await visit.lists(...Array(2).fill("The staging server is called egret."));
  assert.equal(await page.getByText("Reworded since").count(), 1);

  tacit.run("forget", visit.prepared, "--erase", "--yes");
  await visit.sees("The words that were sent are not kept");
  await visit.loses(/heron|egret/);
});

test("No help shows on its row, does not hide the answer to a question, and is undone", async (t) => {
  const visit = await begin(t, giveHeron);
  const { tacit, prepared: id } = visit;
  const before = tacit.state(id);
  await visit.go("receipts");
  await visit.click(/^No help/);
  await visit.sees("marked as no help", "#view");
  assert.deepEqual(
    tacit.run("recall", "What is the staging server called?", "--explain").references.map(({ text }) => text),
    [HERON],
  );
  await visit.undo();
  await visit.button(/^No help/).waitFor();
  assert.deepEqual(tacit.state(id), before);
});

test("receipts show from another folder, and a filter that hides them says so", async (t) => {
  const visit = await begin(t, (tacit) => {
    giveHeron(tacit);
    tacit.cwd = join(tacit.root, "shop");
    mkdirSync(tacit.cwd);
    tacit.git("init", "--quiet");
    tacit.run("remember", "The till is blue.", "--here");
  });
  await visit.go("receipts");
  await visit.sees(HERON);
  await visit.page.getByLabel(/^Project/).selectOption("shop");
  await visit.sees("No receipts from shop");
  await visit.click("Show every project's");
  await visit.lists(HERON);
});

test("a tried prompt explains its signals, and what is outdated, paused or out of reach", async (t) => {
  const visit = await begin(t, (tacit) => {
    fillMemory(tacit);
    tacit.run("edit", remember(tacit, "A failed upload is retried in smaller chunks.")[0], "--pause");
    tacit.run("remember", "Log each time that a failed upload is retried.", "--rule", "--paths", "db/**");
  });
  const { tacit, page } = visit;
  const receipts = () => tacit.run("used", "--limit", "99").receipts.length;
  const before = receipts();
  await visit.go("try");
  await page
    .getByLabel("Prompt")
    .fill("Change how many times a failed upload is retried, and the chunks it is sent in");
  await page.keyboard.press("Enter");
  await visit.sees(RETRIED, card("References"));
  await visit.sees("keywords", ".signals");
  for (const reason of [
    "What it rests on has changed",
    "It is paused",
    "It does not reach this project or these files",
  ]) {
    await visit.sees(reason, card("Left out"));
  }
  await visit.sees("Always use metric units", card("As the agent reads it"));
  await page.getByText("What the signals mean").click();
  await visit.sees("Words that it has in common with the prompt");
  assert.equal(receipts(), before);
  await visit.isAccessible("a tried prompt");
});
