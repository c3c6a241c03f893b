// Says what a write really did.

import { type Learning, Outcome, Status } from "../api/messages";
import type { Done } from "../state/actions";
import { count } from "../words";

interface Reply {
  learning?: Learning;
  outcome?: Outcome;
  masked?: number;
}

/** `said` is for a write that took effect. Undo is offered unless nothing changed. */
export function outcomeOf({ learning, outcome, masked }: Reply, requestId: string, said: string): Done {
  if (outcome === Outcome.QUEUED || learning?.queued) {
    return { said: "It waits in the outbox until the team's server is reached.", undo: requestId };
  }
  if (outcome === Outcome.UNCHANGED) return { said: "It was so already. Nothing was changed." };
  if (outcome === Outcome.PROPOSED || (outcome === Outcome.ADDED && learning?.status === Status.PROPOSED)) {
    return { said: "Proposed to the team. It waits for a review.", undo: requestId };
  }
  return { said: masked ? `${said} ${count(masked, "secret was", "secrets were")} masked.` : said, undo: requestId };
}
