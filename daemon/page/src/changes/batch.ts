// One change to many learnings, with one undo.

import type { MessageInitShape } from "@bufbuild/protobuf";

import { Failure, failureOf } from "../api/failure";
import { batches } from "../api/learnings";
import { type EditBatchRequestSchema, type ItemResult, type Learning, Outcome } from "../api/messages";
import { knowledge } from "../api/services";
import type { Done } from "../state/actions";
import { count, joined, number, sentence } from "../words";

export interface Batch {
  folder: string;
  learnings: Learning[];
  change: MessageInitShape<typeof EditBatchRequestSchema>["change"];
  /** What was done, as in "Paused". */
  verb: string;
}

/** Returns what to say, and the learnings that were refused. It fails if all were. */
export async function editAll({ folder, learnings, change, verb }: Batch, requestId: string) {
  const results: Pick<ItemResult, "outcome" | "message">[] = [];
  for (const batch of batches(learnings)) {
    const items = batch.map(({ id, revision }) => ({ id, revision }));
    try {
      results.push(...(await knowledge.editBatch({ folder, requestId, items, change })).results);
    } catch (error) {
      // What the earlier calls did still has to be told, and offered for undo.
      const { isUnanswered, message } = failureOf(error);
      if (results.length === 0 || isUnanswered) throw error;
      results.push(...items.map(() => ({ outcome: Outcome.REJECTED, message })));
    }
  }
  const having = (wanted: Outcome) => results.filter(({ outcome }) => outcome === wanted).length;
  const [unchanged, queued, proposed] = [having(Outcome.UNCHANGED), having(Outcome.QUEUED), having(Outcome.PROPOSED)];
  const refused = learnings.filter((_, n) => results[n]?.outcome === Outcome.REJECTED);
  const changed = results.length - unchanged - queued - proposed - refused.length;
  const cause = sentence(results.find(({ outcome }) => outcome === Outcome.REJECTED)?.message ?? "");
  const said = joined([
    changed > 0 && `${verb} ${count(changed, "learning")}.`,
    queued > 0 && `${count(queued, "change waits", "changes wait")} in the outbox.`,
    proposed > 0 && `${count(proposed, "change is", "changes are")} proposed to the team.`,
    unchanged > 0 && `${count(unchanged, "was", "were")} so already.`,
    refused.length === 1 && `1 was refused: ${cause}`,
    refused.length > 1 && `${number(refused.length)} were refused. The first: ${cause}`,
  ]);
  if (refused.length > 0 && refused.length === results.length) throw new Failure("REJECTED", said);
  const done: Done = {
    said: said || "There was nothing to change.",
    undo: changed + queued + proposed > 0 ? requestId : undefined,
  };
  return { done, refused };
}
