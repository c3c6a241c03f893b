// What was learned lately, what has gone out of date, what it is all worth, and whether all is well.

import { useRef, useState } from "preact/hooks";

import { type DiagnoseResponse, type GetStatsResponse, Kind, Switch } from "../api/messages";
import { daemon, knowledge, usage } from "../api/services";
import { add } from "../dialogs/add";
import { Button } from "../parts/controls";
import { Card, Empty, Heading, Link, Meta, Prose, Rows, Time, type Tone } from "../parts/layout";
import { Row } from "../parts/learning";
import { Fixes, Mistakes, RuleRecords } from "../parts/worth";
import { place } from "../state/place";
import { usePolling, useQuery } from "../state/query";
import { status } from "../state/status";
import { useStore } from "../state/store";
import { type Meanings, count, number, sentence } from "../words";

const SHOWN = 5;
/** The statistics read every receipt and observation, and the diagnosis runs the model. */
const SLOW_EVERY = 10_000;
/** They also wait this many times as long as they took, so that a large memory does not keep the daemon busy. */
const SLOW_REST = 30;

const OUTDATED = "learnings?freshness=outdated";

/** Returns what takes long to read, and the function that reads it again if that is due. */
function useSlowParts() {
  const [parts, setParts] = useState<{ stats: GetStatsResponse; diagnosis: DiagnoseResponse }>();
  const due = useRef(0);
  async function renew() {
    const began = performance.now();
    if (began < due.current) return;
    due.current = Infinity;
    try {
      const [stats, diagnosis] = await Promise.all([usage.getStats({ folder: place.value }), daemon.diagnose({})]);
      due.current = began + Math.max(SLOW_EVERY, SLOW_REST * (performance.now() - began));
      setParts({ stats, diagnosis });
    } catch {
      due.current = 0;
    }
  }
  return [parts, renew] as const;
}

export function Overview() {
  const { rules, learnings, stale, reviews } = useStore(status);
  const [slow, renewSlow] = useSlowParts();
  usePolling();
  const { data } = useQuery("", async () => {
    const page = { folder: place.value, newestFirst: true, pageSize: SHOWN };
    const [newest, outdated] = await Promise.all([
      knowledge.listLearnings({ ...page, pageSize: SHOWN + 2 }),
      status.value.stale > 0 ? knowledge.listLearnings({ ...page, outdated: true }) : undefined,
    ]);
    // Not awaited, so that the next change shows without waiting for these.
    void renewSlow();
    return { newest: newest.learnings, outdated: outdated?.learnings ?? [] };
  });
  const nothing = (
    <Empty
      title="Nothing yet"
      help="Correct your agent as you work, and it is kept here. Or tell Tacit something yourself."
    >
      <Button onClick={() => add(Kind.FACT)}>Add the first</Button>
    </Empty>
  );
  const fresh = (
    <Empty title="Nothing is out of date" help="When the code that a learning cites changes, it shows up here." />
  );
  return (
    <>
      <Heading title="Overview" about="What your agents know, and whether it still holds.">
        <Button class="primary" onClick={() => add(Kind.FACT)}>
          Remember something
        </Button>
      </Heading>
      <Health diagnosis={slow?.diagnosis} />
      <div class="tiles">
        <Tile to="rules" label="Rules" amount={rules} />
        <Tile to="facts" label="Facts" amount={learnings - rules} />
        <Tile to={OUTDATED} label="Out of date" amount={stale} tone="warn" />
        <Tile to="review" label="To review" amount={reviews} tone="accent" />
      </div>
      {data && (
        <div class="columns">
          <Card title="Learned lately">
            <Rows none={nothing}>
              {data.newest.map((learning) => (
                <Row key={learning.id} learning={learning} />
              ))}
            </Rows>
          </Card>
          <div class="stack">
            <Card title="Out of date" aside={stale > SHOWN && <Link to={OUTDATED}>All {number(stale)}</Link>}>
              <Rows none={fresh}>
                {data.outdated.map((learning) => (
                  <Row key={learning.id} learning={learning} />
                ))}
              </Rows>
            </Card>
            {slow && <Fixes stats={slow.stats} />}
          </div>
        </div>
      )}
      {slow && (
        <div class="columns worth">
          <Mistakes stats={slow.stats} />
          <RuleRecords stats={slow.stats} />
        </div>
      )}
    </>
  );
}

function Tile({ to, label, amount, tone = "" }: { to: string; label: string; amount: bigint; tone?: Tone }) {
  return (
    <Link to={to} class={`tile ${amount ? tone : ""}`}>
      <strong>{number(amount)}</strong> <span>{label}</span>
    </Link>
  );
}

const WHILE_OFF: Meanings<Switch> = {
  [Switch.REMEMBER]: "Nothing is kept from conversations.",
  [Switch.CURATE]: "Nothing is learned from what happens.",
  [Switch.USE]: "Agents are given nothing.",
};

function Health({ diagnosis }: { diagnosis?: DiagnoseResponse }) {
  const { problems, consent, model, pending } = useStore(status);
  const unwatched =
    !!diagnosis?.unwatchedFolders &&
    `${count(diagnosis.unwatchedFolders, "folder")} cannot be watched; \`tacit doctor\` says why`;
  const faults = [...problems, diagnosis?.modelProblem, diagnosis?.assessorProblem, unwatched].flatMap(
    (fault) => fault || [],
  );
  const off = consent.filter(({ on }) => !on).map((one) => WHILE_OFF[one.switch]);
  const [tone, title] = faults.length
    ? ["bad", "Something needs mending"]
    : off.length
      ? ["warn", "Tacit is partly off"]
      : ["good", "All is well"];
  return (
    <section class={`notice ${tone}`} aria-label="Health">
      <strong>{title}</strong>
      {faults.map((fault) => (
        <p key={fault}>
          <Prose text={sentence(fault)} />
        </p>
      ))}
      {off.length > 0 && (
        <p>
          {off.join(" ")} <Link to="settings">Open the settings</Link>
        </p>
      )}
      <Meta>
        {model ? "Searching by keyword and meaning" : "Searching by keyword only"}
        {pending > 0 && `${number(pending)} still to do in the background`}
        {diagnosis?.agents.length === 0 && <Prose text="No agent has called yet: `tacit connect` adds one" />}
        {diagnosis?.agents.map(({ agent, lastTurn, lastToolCall }) => (
          <span key={agent}>
            {agent} last called <Time at={lastTurn ?? lastToolCall} />
          </span>
        ))}
      </Meta>
    </section>
  );
}
