// The bar that selects many learnings, and changes them in one action.

import type { Learnings } from "../../api/learnings";
import { type Kind, type Learning, Status } from "../../api/messages";
import { type Batch, editAll } from "../../changes/batch";
import { publish } from "../../dialogs/publish";
import { changeReach } from "../../dialogs/reach";
import { Action, Button, Check } from "../../parts/controls";
import { act } from "../../state/actions";
import { place } from "../../state/place";
import { useQuery } from "../../state/query";
import { folderOf } from "../../state/status";
import { number } from "../../words";
import { type Page, findAll } from "./find";

interface Props {
  kind: Kind;
  query: URLSearchParams;
  page: Page;
  selected: Learnings;
  select: (learnings: Learning[]) => void;
}

export function SelectionBar({ kind, query, page, selected, select }: Props) {
  // Of those on this page, the person has seen the latest revision.
  const shown = new Map(page.learnings.map((learning) => [learning.id, learning]));
  const learnings = Array.from(selected.values(), (learning) => shown.get(learning.id) ?? learning);
  const elsewhere = learnings.filter(({ id }) => !shown.has(id));
  const hasAll = page.learnings.every(({ id }) => selected.has(id));
  const [only, other] = new Set(learnings.map(folderOf));
  const folder = only !== undefined && other === undefined ? only : place.value;

  const has = (...statuses: Status[]) => learnings.some(({ status }) => statuses.includes(status));
  const hasKept = learnings.some(({ status }) => status !== Status.FORGOTTEN);
  function action(label: string, verb: string, change: Batch["change"]) {
    const run = () =>
      act(async (requestId) => {
        const { done, refused } = await editAll({ folder, learnings, change, verb }, requestId);
        select(refused);
        return done;
      });
    return (
      <Action class="small" onClick={run}>
        {label}
      </Action>
    );
  }

  return (
    <div class={selected.size > 0 ? "selection some" : "selection"} role="group" aria-label="Selection">
      <Check checked={hasAll} onChange={(isOn) => select(isOn ? [...elsewhere, ...page.learnings] : [])}>
        {selected.size > 0 ? `${number(selected.size)} selected` : "Select this page"}
      </Check>
      {hasAll && (page.next || query.get("page")) && (
        <SelectAll kind={kind} query={query} selected={selected} select={select} />
      )}
      {selected.size > 0 && (
        <div class="actions apart">
          {has(Status.ACTIVE) && action("Pause", "Paused", { case: "active", value: false })}
          {has(Status.PAUSED, Status.PROPOSED, Status.SUPERSEDED) &&
            action("Put to use", "Put to use", { case: "active", value: true })}
          {hasKept && (
            <Action class="small" onClick={() => changeReach({ folder, learnings, onDone: select })}>
              Change reach
            </Action>
          )}
          {has(Status.ACTIVE) && folder && (
            <Action class="small" onClick={() => publish(folder, learnings, () => select([]))}>
              Publish
            </Action>
          )}
          {hasKept && action("Forget", "Forgot", { case: "forget", value: true })}
          {has(Status.FORGOTTEN) && action("Restore", "Restored", { case: "forget", value: false })}
          <Button class="small plain" onClick={() => select([])}>
            Clear
          </Button>
        </div>
      )}
    </div>
  );
}

function SelectAll({ kind, query, selected, select }: Omit<Props, "page">) {
  const { data, isCurrent } = useQuery(query.toString(), () => findAll(kind, query), { once: true });
  if (!data || !isCurrent) return <span class="quiet">Counting…</span>;
  if (data.learnings.every(({ id }) => selected.has(id))) return null;
  return (
    <Button class="small" onClick={() => select(data.learnings)}>
      Select {data.isCut ? "the first" : "all"} {number(data.learnings.length)} that match
    </Button>
  );
}
