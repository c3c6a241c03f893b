// What one click does to one learning. Each names the revision that the person saw.

import type { Why } from "../api/learnings";
import { type Guard, type Learning, Status } from "../api/messages";
import { knowledge, sources, usage } from "../api/services";
import { act } from "../state/actions";
import { folderOf } from "../state/status";
import { isOutdated } from "../words";
import { outcomeOf } from "./outcome";

/** The fields that every write to a learning has. */
export const target = (learning: Learning, requestId: string, sources = "") => ({
  folder: folderOf(learning),
  requestId,
  id: learning.id,
  seen: { revision: learning.revision, sources },
});

export function forget(learning: Learning) {
  act(async (requestId) => {
    const reply = await knowledge.forget(target(learning, requestId));
    return outcomeOf(reply, requestId, "Forgotten. No agent is given it any more.");
  });
}

export function restore(learning: Learning) {
  act(async (requestId) => {
    const reply = await knowledge.restore({ folder: folderOf(learning), requestId, id: learning.id });
    return outcomeOf(reply, requestId, "Restored.");
  });
}

export function setActive(learning: Learning, active: boolean) {
  act(async (requestId) => {
    const reply = await knowledge.edit({ ...target(learning, requestId), active });
    const resumed = isOutdated(learning) ? "It is in use, but still out of date." : "It is in use.";
    return outcomeOf(reply, requestId, active ? resumed : "Paused.");
  });
}

export function setGuards(rule: Learning, guards: Guard[], said: string) {
  act(async (requestId) => {
    const reply = await knowledge.edit({ ...target(rule, requestId), guards: { guards } });
    return outcomeOf(reply, requestId, said);
  });
}

/** Says that a learning holds for the sources whose diff the person saw. */
export async function vouch({ learning, sources: seen }: Why, requestId: string) {
  const request = target(learning, requestId, seen);
  const reply = await (learning.status === Status.ACTIVE
    ? sources.confirm(request)
    : knowledge.edit({ ...request, stillHolds: true }));
  return outcomeOf(reply, requestId, "Confirmed. It now rests on the source as it is.");
}

export function markUnhelpful(learning: Learning, receipt: string) {
  act(async (requestId) => {
    const reply = await usage.markUnhelpful({ folder: folderOf(learning), requestId, id: learning.id, receipt });
    return outcomeOf(reply, requestId, "Marked as no help. A request like this one now takes a better match.");
  });
}

export function unmark(learning: Learning) {
  act(async (requestId) => {
    const reply = await usage.markUnhelpful({ folder: folderOf(learning), requestId, id: learning.id, undo: true });
    return outcomeOf(reply, requestId, "Its marks are taken back.");
  });
}
