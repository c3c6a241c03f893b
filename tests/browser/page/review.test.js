// The questions that wait for a person.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { LIMITS, setChunkSize, studyInstructions } from "../support/memory.js";

const reviewsOf = (tacit) => tacit.run("review").reviews;

/** Gives each answer to the first question and undoes it. The learnings and the questions are then as before. */
async function undoEachAnswer(visit, answers) {
  const { tacit } = visit;
  const { learning, other } = reviewsOf(tacit)[0];
  const state = () => [
    reviewsOf(tacit).map(({ id }) => id),
    ...[learning, other].map((one) => one && tacit.state(one.id)),
  ];
  const before = state();
  await visit.go("review");
  for (const answer of answers) {
    await visit.click(answer);
    await visit.isTold(`Settled: ${answer.toLowerCase()}`);
    assert.equal(reviewsOf(tacit).length, before[0].length - 1);
    await visit.undo();
    assert.deepEqual(state(), before, answer);
    await visit.sees(`1 of ${before[0].length}`, ".question");
  }
}

test("the queue is cleared by keyboard", async (t) => {
  const visit = await begin(t, studyInstructions);
  const { tacit, page } = visit;
  const offered = reviewsOf(tacit).map(({ learning }) => learning.text);
  await visit.go("review");
  for (const [key, next] of [
    ["j", "2 of 3"],
    ["1", "2 of 2"],
    ["u", "2 of 3"],
    ["2", "2 of 2"],
    ["1", "1 of 1"],
    ["2", "Nothing waits for you"],
  ]) {
    await page.keyboard.press(key);
    await visit.sees(next, "#view .stack");
    await page.locator("[aria-disabled]").first().waitFor({ state: "detached" });
  }
  assert.deepEqual(
    offered.map((text) => tacit.texts("--rules").includes(text)),
    [false, false, true],
  );
});

test("either answer about an instruction is undone, and the question comes back", async (t) => {
  await undoEachAnswer(await begin(t, studyInstructions), ["Make it a rule", "Leave it as a fact"]);
});

test("each answer about an outdated rule follows its diff, and is undone", async (t) => {
  const visit = await begin(t, (tacit) => {
    tacit.write("src/limits.py", LIMITS);
    tacit.commit("Add the uploader");
    tacit.run("remember", "Never raise the chunk size.", "--rule", "--cite", "src/limits.py#chunk_size");
    setChunkSize(tacit, 32);
  });
  await undoEachAnswer(visit, ["It still holds", "Forget it", "Keep it, without its citations"]);
  await visit.sees("return 32 * 1024", ".question");

  await visit.stopFollowing();
  setChunkSize(visit.tacit, 64);
  await visit.click("It still holds");
  await visit.sees("Read the diff again", "#toast [role=alert]");
  await visit.sees("return 64 * 1024", ".question");
  assert.equal(reviewsOf(visit.tacit).length, 1);
});

test("each answer about two rules that conflict is undone for both", async (t) => {
  const visit = await begin(t, (tacit) => {
    for (const text of ["Always use zod for validation.", "Always use yup for validation."])
      tacit.run("remember", text, "--rule");
  });
  await undoEachAnswer(visit, ["Keep the first", "Keep the second", "Keep both"]);
});
