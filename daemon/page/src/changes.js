// What a person can do to a learning, each with its way back.

/** @import { GetStatusResponse, Guard, Learning } from "../types.js" */
import { call, learningsOf, place } from "./api/calls.js";
import { h } from "./dom.js";
import { ask } from "./parts/dialog.js";
import { act } from "./parts/toast.js";

/**
 * The checkout in which a learning's sources are looked at: the page's if it is of that project, or else the oldest.
 * @type {(learning: Learning, status: GetStatusResponse) => string}
 */
export function folderOf({ cites, reach }, { checkouts }) {
  const project = cites[0]?.project ?? reach?.project;
  const roots = checkouts.filter((checkout) => checkout.project?.id === project?.id).map(({ root }) => root);
  return roots.includes(place.folder) ? place.folder : (roots[0] ?? place.folder);
}

/**
 * What to say of a write that has not taken effect in the team yet.
 * @type {(reply: { learning?: Learning, outcome?: string }) => { said: string } | undefined}
 */
export function waiting({ learning, outcome }) {
  if (learning?.queued) return { said: "It waits in the outbox until the team's server is reached." };
  const isNewStandard = outcome === "OUTCOME_ADDED" && learning?.status === "STATUS_PROPOSED";
  if (outcome === "OUTCOME_PROPOSED" || isNewStandard) return { said: "Proposed to the team. It waits for a review." };
}

/** Gives a learning the text, kind, reach, bank, guards and status that it had. @type {(before: Learning, folder: string) => Promise<void>} */
export async function putBack(before, folder) {
  const { id } = before;
  let now = (await learningsOf([id])).get(id);
  if (now?.status === "STATUS_FORGOTTEN") now = (await call("Restore", { folder, id })).learning;
  /** @type {<K extends keyof Learning>(key: K) => Learning[K] | undefined} */
  const changed = (key) => (JSON.stringify(before[key]) === JSON.stringify(now?.[key]) ? undefined : before[key]);
  const [reach, status, guards] = [changed("reach"), changed("status"), changed("guards")];
  await call("Edit", {
    folder,
    id,
    text: changed("text"),
    kind: changed("kind"),
    bank: changed("bank"),
    reach: reach && { kind: reach.kind, paths: reach.paths },
    guards: guards && { guards },
    active: status && status === "STATUS_ACTIVE",
  });
}

/** @param {Learning} learning */
export function forget({ id }) {
  return act(async () => {
    const { learning } = await call("Forget", { id });
    const outcome = learning?.status === "STATUS_FORGOTTEN" ? undefined : "OUTCOME_PROPOSED";
    const done = { said: "Forgotten. No agent is given it any more.", undo: () => call("Restore", { id }) };
    return waiting({ learning, outcome }) ?? done;
  });
}

/** @param {Learning} learning */
export function restore({ id }) {
  return act(async () => {
    const reply = await call("Restore", { id });
    return waiting(reply) ?? { said: "Restored.", undo: () => call("Forget", { id }) };
  });
}

/** @type {(learning: Learning, active: boolean) => Promise<void>} */
export function setActive({ id }, active) {
  return act(async () => {
    const done = { said: active ? "It is in use." : "Paused.", undo: () => call("Edit", { id, active: !active }) };
    return waiting(await call("Edit", { id, active })) ?? done;
  });
}

/** @type {(id: string, guard: Guard, paused: boolean) => Promise<void>} */
export function pauseGuard(id, { description }, paused) {
  // The list is read anew, since an edit replaces all of it.
  const set = async (/** @type {boolean} */ paused) => {
    const own = (await learningsOf([id])).get(id)?.guards ?? [];
    const guards = own.map((guard) => (guard.description === description ? { ...guard, paused } : guard));
    return call("Edit", { id, guards: { guards } });
  };
  return act(async () => {
    const done = { said: paused ? "The guard is paused." : "The guard holds again.", undo: () => set(!paused) };
    return waiting(await set(paused)) ?? done;
  });
}

/** @type {(learning: Learning, folder: string) => Promise<void>} */
export function confirm({ id }, folder) {
  return act(async () => {
    const reply = await call("Confirm", { folder, id });
    return waiting(reply) ?? { said: "Confirmed. It now rests on the source as it is." };
  });
}

/** @type {(learning: Learning, receipt: string) => Promise<void>} */
export function markUnhelpful({ id, unhelpful }, receipt) {
  return act(async () => {
    await call("MarkUnhelpful", { id, receipt });
    // Marks are only taken back all at once.
    const undo = unhelpful === 0 ? () => call("MarkUnhelpful", { id, undo: true }) : undefined;
    return { said: "Marked as no help. From now on it takes a better match.", undo };
  });
}

/** @param {Learning} learning */
export function unmark({ id }) {
  return act(() => call("MarkUnhelpful", { id, undo: true }).then(() => ({ said: "Its marks are taken back." })));
}

/** @param {Learning} learning */
export function erase({ id, kind }) {
  ask({
    title: "Erase this for good?",
    body: h(
      "p",
      {},
      "Its text is removed from Tacit's files. This cannot be undone, and what agents were sent cannot be pulled back.",
    ),
    verb: "Erase",
    tone: "danger",
    async submit() {
      const { queued } = await call("Erase", { id });
      location.hash = kind === "KIND_RULE" ? "#/rules" : "#/facts";
      return { said: queued ? "It is erased when the team's server is reached." : "Erased." };
    },
  });
}
