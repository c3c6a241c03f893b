// A daemon that goes away.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { remember } from "../support/memory.js";

const [LOUD, QUIET] = ["The east pump is loud.", "The east pump is quiet."];

/** Kills the daemon during the page's next call of a method, and loses the answer. */
function dieDuring({ page, tacit }, method, { hasLanded }) {
  async function cutOff(call) {
    if (hasLanded) await call.fetch();
    await tacit.kill();
    await call.abort();
  }
  return page.route(`**/${method}`, cutOff, { times: 1 });
}

async function stop({ page, tacit }) {
  tacit.run("stop");
  await page.locator("[data-state=away]").waitFor();
}

async function restart({ page, tacit }) {
  await page.locator("[data-state=away]").waitFor();
  tacit.run("start");
  await page.locator("[data-state=live]").waitFor();
}

for (const hasLanded of [false, true]) {
  const moment = hasLanded ? "after" : "before";

  test(`a save is made once, and can be undone, if the daemon dies ${moment} the write lands`, async (t) => {
    const visit = await begin(t, (tacit) => remember(tacit, LOUD)[0]);
    const { tacit, prepared: id } = visit;
    const [before, events] = [tacit.state(id), tacit.run("why", id).history.length];
    await visit.go(`learning/${id}`);
    await visit.click("Edit");
    await visit.words.fill(QUIET);
    await dieDuring(visit, "Edit", { hasLanded });
    await visit.click("Save");
    await visit.sees("Tacit went away before it answered", "dialog");
    await restart(visit);
    assert.deepEqual(tacit.texts(), [hasLanded ? QUIET : LOUD]);

    await visit.submit("Save");
    await visit.isTold("Saved");
    const revisions = tacit
      .run("why", id)
      .history.slice(events)
      .filter(({ type }) => type === "revised");
    assert.deepEqual([tacit.texts(), revisions.length], [[QUIET], 1]);
    await visit.undo();
    assert.deepEqual(tacit.state(id), before);
  });
}

test("an add and a click whose answers were lost can be tried again, and are made once", async (t) => {
  const visit = await begin(t);
  const { tacit } = visit;
  await visit.go("facts");
  await visit.click("Add a fact");
  await visit.words.fill(LOUD);
  await dieDuring(visit, "Remember", { hasLanded: true });
  await visit.click("Remember");
  await restart(visit);
  await visit.submit("Remember");
  await visit.isTold("Remembered as a fact");
  const before = tacit.state(tacit.run("list").learnings[0].id);
  assert.equal(before.evidence.length, 1);

  await dieDuring(visit, "Forget", { hasLanded: true });
  await visit.click(/^Forget/);
  await restart(visit);
  await visit.click("Try again");
  await visit.isTold("Forgotten");
  await visit.undo();
  assert.deepEqual(tacit.state(before.id), before);
});

test("Undo stays on offer while the daemon is away, and the message goes when it is back", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, LOUD));
  await visit.go("facts");
  await visit.click(/^Forget/);
  await visit.isTold("Forgotten");
  await stop(visit);
  await visit.click("Undo");
  await visit.isTold("Tacit is not running");
  await restart(visit);
  await visit.loses("not running", "main");
  await visit.undo();
  assert.deepEqual(visit.tacit.texts(), [LOUD]);
});

test("a setting that could not be sent goes on showing the daemon's value", async (t) => {
  const visit = await begin(t, (tacit) => tacit.run("remember", LOUD, "--here"));
  const { tacit, page } = visit;
  await visit.go("settings");
  const [menu, use] = [page.getByLabel(`Privacy of ${tacit.cwd}`), page.getByRole("switch", { name: "Use" })];
  await stop(visit);
  await menu.selectOption("Off");
  await visit.isTold("Tacit is not running");
  assert.equal(await menu.locator(":checked").textContent(), "On");
  await visit.click("Dismiss");
  await use.click();
  await visit.isTold("Tacit is not running");
  assert.equal(await use.isChecked(), true);
  await restart(visit);
  assert.equal(tacit.run("status").checkouts[0].privacy, "on");
});

test("when the daemon stops the page says so, keeps what was typed, and reconnects by itself", async (t) => {
  const visit = await begin(t);
  const { tacit, page } = visit;
  await visit.click("Remember something");
  await page.keyboard.type("The east pump is loud.");
  tacit.run("stop");
  await visit.sees("Tacit is not running", "#connection");
  await visit.click("Remember");
  await visit.sees("Tacit is not running", "dialog");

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
  await visit.loses(/not running|not let in/, "body");
  await visit.click("Remember");
  await visit.sees("The east pump is loud.", "#view");
  await visit.wasNotReloaded();
});
