// A team's outbox, and standards that wait for an admin.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { isFollowing, join, startServer } from "../support/team.js";

const [PIN, SIGN] = ["Always pin base images.", "Always sign tags."];

const standards = (tacit, ...flags) => tacit.texts("--scope", "org", ...flags);

async function addStandard(visit, text) {
  await visit.go("rules");
  await visit.click("Add a rule");
  await visit.words.fill(text);
  await visit.page.getByLabel("Owner").selectOption("The organisation's: a standard");
  await visit.submit("Remember");
}

test("offline, a change says that it waits in the outbox, can be withdrawn, and is sent later", async (t) => {
  const { server, invitation } = await startServer(t);
  const visit = await begin(t, (tacit) => join(tacit, invitation));
  const { tacit } = visit;
  await addStandard(visit, PIN);
  await visit.lists(PIN);
  const before = tacit.state(tacit.run("list").learnings[0].id);
  server.run("stop");
  await isFollowing(tacit, false);

  await visit.reword("Never pin base images.");
  await visit.isTold("It waits in the outbox");
  await visit.sees("1 change is in the outbox");
  await visit.lists(PIN);
  await visit.undo();
  assert.doesNotMatch(JSON.stringify(tacit.run("team").team.outbox), /Never pin/);

  await addStandard(visit, SIGN);
  await visit.isTold("It waits in the outbox");
  await visit.sees(new RegExp(`^${tacit.run("team").team.outbox_size} change`), "#outbox");
  await visit.isAccessible("the outbox");
  server.run("start");
  await visit.loses("in the outbox", "#outbox");
  await visit.lists(SIGN, PIN);
  assert.deepEqual(tacit.state(before.id), before);
});

test("a member's standard and their change to one are proposed, can be withdrawn, and wait in the admin's review", async (t) => {
  const { invitation } = await startServer(t);
  const admin = await begin(t, (tacit) => join(tacit, invitation));
  const member = await begin(t, (tacit) => join(tacit, admin.tacit.run("team", "invite", "bo").invitation));
  await admin.go("review");
  await addStandard(member, SIGN);
  await member.isTold("Proposed to the team");
  await admin.sees(SIGN);
  await member.undo();
  await admin.sees("Nothing waits for you");

  await addStandard(member, PIN);
  await admin.sees(PIN);
  assert.deepEqual(standards(member.tacit), []);
  await admin.click("Accept it");
  await member.lists(PIN);

  await member.click(/^Forget/);
  await member.isTold("Proposed to the team");
  await admin.sees("A member proposes a change");
  await member.undo();
  await admin.sees("Nothing waits for you");

  await member.reword("Always pin base images by digest.");
  await member.isTold("Proposed to the team");
  await member.lists(PIN);
  await admin.sees("Always pin base images by digest.");
  await admin.click("Do it");
  await member.lists("Always pin base images by digest.");
});
