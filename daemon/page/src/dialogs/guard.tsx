// The form that adds or changes a guard, and shows what it would have stopped as it is typed.

import { useState } from "preact/hooks";

import { failureOf } from "../api/failure";
import { type Guard, type Learning, ReachKind } from "../api/messages";
import { curation, knowledge } from "../api/services";
import { outcomeOf } from "../changes/outcome";
import { target } from "../changes/single";
import { Select, Text } from "../parts/controls";
import { Dialog } from "../parts/dialog";
import { Prose } from "../parts/layout";
import { TrialResult } from "../parts/trial";
import { openDialog } from "../state/dialogs";
import { useQuery } from "../state/query";
import { folderOf } from "../state/status";
import { useSeen } from "./conflict";
import { GUARD_KINDS, draftOf, guardOf, isComplete } from "./guard-kinds";

const TYPING_PAUSE = 250;

/** Without `guard`, it adds one. */
export const editGuard = (rule: Learning, guard?: Guard) =>
  openDialog(`guard ${rule.id} ${guard?.description ?? ""}`, <GuardEditor opened={rule} original={guard} />);

function GuardEditor({ opened, original }: { opened: Learning; original?: Guard }) {
  const { learning: rule, write, notice } = useSeen(opened);
  const [was] = useState(() => draftOf(original));
  const [draft, setDraft] = useState(was);
  const [chosen, setChosen] = useState(() =>
    Math.max(
      0,
      GUARD_KINDS.findIndex((kind) => isComplete(kind, was)),
    ),
  );
  const kind = GUARD_KINDS[chosen] ?? GUARD_KINDS[0];

  // The rule's guards may have been reordered by a change from elsewhere.
  const replaced = rule.guards.find(({ description }) => description === original?.description);
  const guard = guardOf(kind, draft, replaced?.paused ?? false);
  const guards = replaced ? rule.guards.map((one) => (one === replaced ? guard : one)) : [...rule.guards, guard];

  async function submit(requestId: string) {
    const reply = await write(() => knowledge.edit({ ...target(rule, requestId), guards: { guards } }));
    return outcomeOf(reply, requestId, replaced ? "The guard is changed." : "The guard is added.");
  }

  return (
    <Dialog
      title={original ? "Change the guard" : "Add a guard"}
      verb="Save"
      content={[guards, rule.revision]}
      hasTyping={draft !== was}
      submit={submit}
    >
      {notice}
      <p class="quiet text" dir="auto">
        <Prose text={rule.text} />
      </p>
      <Select
        label="What it does"
        options={GUARD_KINDS.map(({ label }, n) => [n, label])}
        value={chosen}
        onChange={setChosen}
      />
      {kind.fields.map(({ name, label, example, help, isList, isOptional }, n) => (
        <Text
          key={name}
          label={label}
          help={help}
          placeholder={example}
          rows={isList ? 2 : undefined}
          mono
          autofocus={n === 0}
          required={!isOptional}
          value={draft[name] ?? ""}
          onInput={(value) => setDraft({ ...draft, [name]: value })}
        />
      ))}
      <div class="preview" role="status">
        {isComplete(kind, draft) ? (
          <Preview rule={rule} guard={guard} />
        ) : (
          <p class="none">As you type, this shows what the guard would have stopped lately.</p>
        )}
      </div>
    </Dialog>
  );
}

function Preview({ rule, guard }: { rule: Learning; guard: Guard }) {
  async function attempt() {
    const everywhere = rule.reach?.kind !== ReachKind.PROJECT && rule.reach?.kind !== ReachKind.PATHS;
    try {
      return { trial: (await curation.tryGuards({ folder: folderOf(rule), guards: [guard], everywhere })).trials[0] };
    } catch (error) {
      const { isUnanswered, message } = failureOf(error);
      if (isUnanswered) throw error;
      return { refusal: message };
    }
  }
  const { data, isCurrent } = useQuery(JSON.stringify(guard), attempt, { pause: TYPING_PAUSE, once: true });
  return (
    <div aria-busy={!isCurrent}>
      {!data && <p class="none">Trying it on the latest calls…</p>}
      {data?.trial && <TrialResult trial={data.trial} />}
      {data?.refusal && (
        <p class="none invalid text">
          <Prose text={data.refusal} />
        </p>
      )}
    </div>
  );
}
