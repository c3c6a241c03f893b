// Changes where many learnings apply.

import { useState } from "preact/hooks";

import { type Learning, ReachKind } from "../api/messages";
import { editAll } from "../changes/batch";
import { Dialog } from "../parts/dialog";
import { openDialog } from "../state/dialogs";
import { count } from "../words";
import { type ReachDraft, ReachFields, reachOf } from "./fields";

interface Props {
  folder: string;
  learnings: Learning[];
  /** It is given those that were refused. */
  onDone: (refused: Learning[]) => void;
}

export function changeReach(props: Props) {
  openDialog(`reach ${props.learnings.map(({ id, revision }) => id + revision).join()}`, <ChangeReach {...props} />);
}

function ChangeReach({ folder, learnings, onDone }: Props) {
  const [draft, setDraft] = useState<ReachDraft>({ reach: ReachKind.EVERYWHERE, paths: "" });
  async function submit(requestId: string) {
    const change = { case: "reach", value: reachOf(draft) } as const;
    const { done, refused } = await editAll({ folder, learnings, change, verb: "Changed the reach of" }, requestId);
    onDone(refused);
    return done;
  }
  return (
    <Dialog
      title={`Change the reach of ${count(learnings.length, "learning")}`}
      verb="Change it"
      content={reachOf(draft)}
      hasTyping={draft.paths !== ""}
      submit={submit}
    >
      <ReachFields draft={draft} change={(changes) => setDraft({ ...draft, ...changes })} folder={folder} />
    </Dialog>
  );
}
