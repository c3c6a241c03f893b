// The form that adds a learning.

import { useState } from "preact/hooks";

import { Kind, Outcome, ReachKind, type RememberResponse, Scope, Status } from "../api/messages";
import { knowledge } from "../api/services";
import { outcomeOf } from "../changes/outcome";
import { Select } from "../parts/controls";
import { Dialog } from "../parts/dialog";
import type { Done } from "../state/actions";
import { openDialog } from "../state/dialogs";
import { place } from "../state/place";
import { nameOf } from "../state/status";
import { joined, reach, split, word } from "../words";
import { BankField, CitesField, type Draft, ReachFields, WordingFields, reachOf } from "./fields";

const OWNERS = [
  [Scope.USER, "Mine"],
  [Scope.ORG, "The organisation's: a standard"],
] as const;

export const add = (kind: Kind) => openDialog("add", <Add kind={kind} folder={place.value} />);

function Add({ kind, folder }: { kind: Kind; folder: string }) {
  const [draft, setDraft] = useState<Draft>({
    text: "",
    kind,
    reach: folder ? ReachKind.UNSPECIFIED : ReachKind.EVERYWHERE,
    paths: "",
    bank: "",
    cites: "",
  });
  const [scope, setScope] = useState(Scope.USER);
  const fields = { draft, change: (changes: Partial<Draft>) => setDraft((draft) => ({ ...draft, ...changes })) };
  const statement = {
    text: draft.text,
    kind: draft.kind,
    scope,
    reach: reachOf(draft),
    bank: draft.bank.trim() || undefined,
    cites: split(draft.cites),
  };
  return (
    <Dialog
      title="Remember something"
      verb="Remember"
      content={statement}
      hasTyping={[draft.text, draft.paths, draft.bank, draft.cites].some(Boolean)}
      submit={async (requestId) => remembered(await knowledge.remember({ folder, requestId, statement }), requestId)}
    >
      <WordingFields {...fields} />
      <ReachFields
        {...fields}
        folder={folder}
        unset={folder && `Everywhere, or in ${nameOf(folder)} if it cites code`}
      />
      {folder && <CitesField {...fields} label="What it rests on" />}
      <div class="pair">
        <BankField {...fields} />
        <Select label="Owner" options={[...OWNERS]} value={scope} onChange={setScope} />
      </div>
    </Dialog>
  );
}

function remembered(reply: RememberResponse, requestId: string): Done {
  const { learning, outcome, review } = reply;
  if (!learning || learning.queued) return outcomeOf(reply, requestId, "Remembered.");
  const state = learning.status !== Status.ACTIVE && word(Status, learning.status);
  const what = joined(["a", state, word(Kind, learning.kind)]);
  const offer = { label: "Show it", run: () => (location.hash = `#/learning/${learning.id}`) };
  switch (outcome) {
    case Outcome.UNCHANGED:
      return { said: `Tacit has that already, as ${what}. Nothing was changed.`, offer };
    case Outcome.REPEATED:
      return { said: `Tacit had that already, as ${what}. It counts as said again.`, undo: requestId, offer };
    case Outcome.UPDATED:
      return { said: `Tacit had those words. They are now ${what}, ${reach(learning)}.`, undo: requestId, offer };
    default: {
      const conflict = review && "It may conflict with an earlier one, so the review asks which holds.";
      const replaced = learning.supersedes?.text && `It replaces “${learning.supersedes.text}”`;
      return outcomeOf(reply, requestId, joined([`Remembered as ${what}.`, replaced, conflict]));
    }
  }
}
