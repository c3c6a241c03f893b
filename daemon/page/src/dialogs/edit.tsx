// The form that edits a learning. A save is one call, with only what the person changed.

import { useState } from "preact/hooks";

import { Freshness, type Learning, Outcome, ReachKind } from "../api/messages";
import { knowledge } from "../api/services";
import { mayHold } from "../changes/allowed";
import { outcomeOf } from "../changes/outcome";
import { target } from "../changes/single";
import { Check } from "../parts/controls";
import { Dialog } from "../parts/dialog";
import { Changes, hasChanges } from "../parts/diff";
import { Citation } from "../parts/evidence";
import { openDialog } from "../state/dialogs";
import { folderOf, projectAt } from "../state/status";
import { isOutdated, reach, split } from "../words";
import { useSeen } from "./conflict";
import { BankField, CitesField, type Draft, ReachFields, WordingFields, reachOf } from "./fields";

export const edit = (learning: Learning) => openDialog(`edit ${learning.id}`, <Edit opened={learning} />);

/** Its reach is a project that a request from here cannot name. */
const reachesElsewhere = (learning: Learning) =>
  !!learning.reach?.project && learning.reach.project.id !== projectAt(folderOf(learning))?.id;

const draftOf = (learning: Learning): Draft => ({
  text: learning.text,
  kind: learning.kind,
  reach: reachesElsewhere(learning) ? ReachKind.UNSPECIFIED : (learning.reach?.kind ?? ReachKind.EVERYWHERE),
  paths: learning.reach?.paths.join("\n") ?? "",
  bank: learning.bank,
  cites: "",
});

/** The fields of an `Edit` that takes a learning from one draft to the other. */
function difference(was: Draft, now: Draft) {
  const changed = <T,>(read: (draft: Draft) => T) =>
    JSON.stringify(read(now)) === JSON.stringify(read(was)) ? undefined : read(now);
  return {
    text: changed(({ text }) => text),
    kind: changed(({ kind }) => kind),
    reach: changed(reachOf),
    bank: changed(({ bank }) => bank.trim() || "general"),
    addCites: changed(({ cites }) => split(cites)),
  };
}

function Edit({ opened }: { opened: Learning }) {
  const { learning, why, write, notice } = useSeen(opened);
  // Only what was typed is kept, so that after a conflict the other fields show the learning as it is now.
  const [typed, setTyped] = useState<Partial<Draft>>({});
  const [dropped, setDropped] = useState<string[]>([]);
  const [isTicked, setTicked] = useState(false);

  const [was, folder] = [draftOf(learning), folderOf(learning)];
  const draft = { ...was, ...typed };
  function change(changes: Partial<Draft>) {
    const differing = Object.entries({ ...typed, ...changes }).filter(
      ([key, value]) => value !== was[key as keyof Draft],
    );
    setTyped(Object.fromEntries(differing));
  }
  const fields = { draft, change };
  const dropCites = dropped.filter((citation) => learning.cites.some((anchor) => anchor.citation === citation));
  // The freshness of the anchors is that of the diff.
  const kept = (why?.learning.cites ?? []).filter(({ citation }) => !dropped.includes(citation));
  const canVouch = mayHold({ ...learning, cites: kept });
  const stillHolds = canVouch && isTicked;
  const changes = { ...difference(was, draft), dropCites, stillHolds };
  const hasTyping = Object.keys(typed).length > 0 || dropCites.length > 0;

  async function submit(requestId: string) {
    if (!hasTyping && !stillHolds) return { said: "Nothing was changed." };
    const request = { ...target(learning, requestId, why?.sources), ...changes };
    const reply = await write(
      () => knowledge.edit(request),
      () => setTicked(false),
    );
    if (reply.outcome === Outcome.UNCHANGED) return { said: "Nothing was changed." };
    return outcomeOf(
      reply,
      requestId,
      reply.learning && isOutdated(reply.learning) ? "Saved. It is still out of date." : "Saved.",
    );
  }

  return (
    <Dialog
      title="Edit"
      verb="Save"
      content={[changes, learning.revision, stillHolds && why?.sources]}
      hasTyping={hasTyping}
      submit={submit}
    >
      {notice}
      <WordingFields {...fields} />
      {why && hasChanges(why) && (
        <div class="notice warn stack">
          <Changes why={why} />
          {kept.some(({ freshness }) => freshness === Freshness.WITHDRAWN) && (
            <p>It stays out of date until you untick what is gone, below.</p>
          )}
          {canVouch && (
            <Check checked={stillHolds} onChange={setTicked}>
              These words hold for the source as it is now
            </Check>
          )}
        </div>
      )}
      <ReachFields
        {...fields}
        folder={folder}
        unset={reachesElsewhere(learning) ? `As it is: ${reach(learning)}` : undefined}
      />
      {learning.cites.length > 0 && (
        <fieldset>
          <legend>What it rests on</legend>
          {learning.cites.map((anchor) => (
            <Check
              key={anchor.citation}
              checked={!dropped.includes(anchor.citation)}
              onChange={(isKept) =>
                setDropped(
                  isKept ? dropped.filter((other) => other !== anchor.citation) : [...dropped, anchor.citation],
                )
              }
            >
              <Citation anchor={anchor} />
            </Check>
          ))}
        </fieldset>
      )}
      {folder && <CitesField {...fields} label="Add citations" />}
      <BankField {...fields} />
    </Dialog>
  );
}
