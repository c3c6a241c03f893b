// Shows what publishing would write to the repository, and writes just that.

import { useState } from "preact/hooks";

import { Failure, failureOf } from "../api/failure";
import type { Learning, PublishResponse } from "../api/messages";
import { sources } from "../api/services";
import { Dialog } from "../parts/dialog";
import { Diff } from "../parts/diff";
import { Notices } from "../parts/layout";
import { act } from "../state/actions";
import { openDialog, showing } from "../state/dialogs";
import { nameOf } from "../state/status";
import { count, joined, sentence } from "../words";

export function publish(folder: string, learnings: Learning[], onDone: () => void) {
  const ids = learnings.map(({ id }) => id);
  act(async () => {
    const plan = await sources.publish({ folder, ids, dryRun: true });
    if (plan.files.length === 0) {
      return { said: joined(["Publishing would change nothing.", ...plan.notices.map(sentence)]) };
    }
    if (!showing.value) openDialog("publish", <Publish folder={folder} ids={ids} first={plan} onDone={onDone} />);
    return undefined;
  });
}

interface Props {
  folder: string;
  ids: string[];
  first: PublishResponse;
  onDone: () => void;
}

function Publish({ folder, ids, first, onDone }: Props) {
  const [plan, setPlan] = useState(first);
  async function submit(requestId: string) {
    try {
      const { files } = await sources.publish({ folder, ids, requestId, expected: plan.digest });
      onDone();
      if (files.length === 0) return { said: "They are published already." };
      return {
        said: `Published in ${files.map((file) => `\`${file}\``).join(" and ")}. Nothing is committed.`,
        undo: requestId,
      };
    } catch (error) {
      if (failureOf(error).isUnanswered) throw error;
      const now = await sources.publish({ folder, ids, dryRun: true });
      if (now.digest === plan.digest) throw error;
      if (now.files.length === 0) return { said: "They are published already." };
      setPlan(now);
      throw new Failure(
        "CHANGED_SINCE",
        "The files or the learnings have changed, so nothing was written. This is the new diff.",
      );
    }
  }
  return (
    <Dialog
      title={`Publish ${count(ids.length, "learning")} in ${nameOf(folder)}?`}
      verb="Publish"
      content={plan.digest}
      submit={submit}
    >
      <p>Everyone who has the repository can read them, once you commit these changes.</p>
      <Notices notices={plan.notices} />
      <Diff diff={plan.diff} />
    </Dialog>
  );
}
