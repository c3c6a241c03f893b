// A rule's guards, with what can be done to each.

import { type Guard, Kind, type Learning } from "../api/messages";
import { isEditable } from "../changes/allowed";
import { setGuards } from "../changes/single";
import { editGuard } from "../dialogs/guard";
import { capital, count } from "../words";
import { Action } from "./controls";
import { Badge, Card, Meta, Prose, Rows } from "./layout";

export function Guards({ rule }: { rule: Learning }) {
  const canAdd = rule.kind === Kind.RULE && isEditable(rule);
  if (!canAdd && rule.guards.length === 0) return null;
  const adder = canAdd && (
    <Action class="small" onClick={() => editGuard(rule)}>
      Add a guard
    </Action>
  );
  return (
    <Card title="Guards" aside={adder}>
      <Rows none={<p class="none">None. A guard stops an agent's call that would break this rule.</p>}>
        {rule.guards.map((guard) => (
          <GuardRow key={guard.description} rule={rule} guard={guard} />
        ))}
      </Rows>
    </Card>
  );
}

function GuardRow({ rule, guard }: { rule: Learning; guard: Guard }) {
  const { description, paused, scriptGone, fired } = guard;
  const flipped = rule.guards.map((one) => (one === guard ? { ...one, paused: !paused } : one));
  const others = rule.guards.filter((one) => one !== guard);
  const action = (label: string, run: () => void) => (
    <Action class="small" aria-label={`${label} the guard that ${description}`} onClick={run}>
      {label}
    </Action>
  );
  return (
    <li class="row">
      <div>
        <p class="text">
          <Prose text={capital(description)} />
        </p>
        <Meta>
          {paused && <Badge tone="outline">paused</Badge>}
          {scriptGone && <Badge tone="warn">its script has left the project</Badge>}
          {fired > 0 ? `fired ${count(fired, "time")}` : "has not fired"}
        </Meta>
      </div>
      {isEditable(rule) && (
        <div class="beside">
          {action("Change", () => editGuard(rule, guard))}
          {action(paused ? "Resume" : "Pause", () =>
            setGuards(rule, flipped, paused ? "The guard holds again." : "The guard is paused."),
          )}
          {action("Remove", () => setGuards(rule, others, "The guard is removed."))}
        </div>
      )}
    </li>
  );
}
