// What the memory is worth, as counts of what happened. No saving is claimed, since none is measured.

import { toChildArray } from "preact";

import type { GetStatsResponse, LessonCounts, RuleCounts, Use } from "../api/messages";
import { count, joined, number } from "../words";
import { Card, Empty, Meta, type Parent, Rows } from "./layout";
import { Row } from "./learning";

const SHOWN = 5;

interface Props {
  stats: GetStatsResponse;
}

export function Fixes({ stats: { fixes, requests, withReferences } }: Props) {
  const item = ({ learning, given, worked, failed }: Use) =>
    learning && (
      <Row key={learning.id} learning={learning}>
        <p class={worked > failed ? "record good" : "record"}>
          {joined(
            [
              `Given ${count(given, "time")}`,
              worked > 0 && `worked in ${number(worked)}`,
              failed > 0 && `failed in ${number(failed)}`,
            ],
            ", ",
          )}
        </p>
      </Row>
    );
  const best = fixes.toSorted((a, b) => b.worked - b.failed - (a.worked - a.failed)).slice(0, SHOWN);
  const help = "When a command fails in a way that Tacit has seen, the agent gets the fix before it retries.";
  return (
    <Card title="Fixes that helped" aside={<span class="quiet">30 days</span>}>
      <Rows none={<Empty title="No fix has been given yet" help={help} />}>{best.map(item)}</Rows>
      {requests > 0 && (
        <footer>
          <Meta>
            {count(requests, "request")}
            {`${number(withReferences)} got a reference`}
          </Meta>
        </footer>
      )}
    </Card>
  );
}

export function Mistakes({ stats: { lessons, observedDays } }: Props) {
  function item({ learning, before, since, sinceWithout }: LessonCounts) {
    const all = sinceWithout === undefined ? undefined : since + sinceWithout;
    const ran = all === undefined ? "" : ` of the ${number(all)} that ran the command`;
    const later = all === 0 ? "none has run the command" : number(since) + ran;
    return (
      learning && (
        <Row key={learning.id} learning={learning}>
          <p class="record">{`Before: ${count(before, "conversation")}. Since: ${later}.`}</p>
        </Row>
      )
    );
  }
  const note = `“Before” is for all time, and “since” for the last ${count(observedDays, "day")}. They are counts, and prove no saving.`;
  const help = "Each lesson shows here how often its mistake was made before it was known, and since.";
  return (
    <Card title="Mistakes, before and since">
      <ShortList noun="lesson">{lessons.map(item)}</ShortList>
      {lessons.length > 0 ? (
        <footer>
          <Meta>{note}</Meta>
        </footer>
      ) : (
        <Empty title="No lesson yet" help={help} />
      )}
    </Card>
  );
}

export function RuleRecords({ stats: { ruleCounts, callsStopped, correctionsRepeated, tokens } }: Props) {
  const item = ({ learning, callsStopped, turnsHeld, repeated }: RuleCounts) =>
    learning && (
      <Row key={learning.id} learning={learning}>
        <p class="record">
          {joined([
            callsStopped > 0 && `Stopped ${count(callsStopped, "call")}.`,
            turnsHeld > 0 && `Held back ${count(turnsHeld, "turn")}.`,
            repeated > 0 && `Had to be repeated ${count(repeated, "time")}.`,
          ])}
        </p>
      </Row>
    );
  const figure = (label: string, amount: number | bigint) => (
    <div>
      <dt>{label}</dt>
      <dd>{number(amount)}</dd>
    </div>
  );
  return (
    <Card title="Guards, corrections and tokens" aside={<span class="quiet">30 days</span>}>
      <dl class="figures">
        {figure("Calls stopped", callsStopped)}
        {figure("Corrections repeated", correctionsRepeated)}
        {figure("Tokens spent, about", tokens)}
      </dl>
      <ShortList noun="rule">{ruleCounts.map(item)}</ShortList>
    </Card>
  );
}

/** The first few, and the others on request. */
function ShortList({ noun, children }: Parent & { noun: string }) {
  const items = toChildArray(children);
  return (
    <>
      <Rows>{items.slice(0, SHOWN)}</Rows>
      {items.length > SHOWN && (
        <details class="rest">
          <summary>{count(items.length - SHOWN, `more ${noun}`)}</summary>
          <Rows>{items.slice(SHOWN)}</Rows>
        </details>
      )}
    </>
  );
}
