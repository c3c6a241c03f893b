// One conversation in order: what the agent was sent at each step, and each call that a guard stopped.

import { BATCH, type Learnings } from "../api/learnings";
import { Occasion, type Receipt } from "../api/messages";
import { knowledge } from "../api/services";
import { Badge, Empty, Heading, Link, Notices, Time } from "../parts/layout";
import { Contents, Counts, Sent, isStop, learningsIn, namesLearnings, occasionOf } from "../parts/receipt";
import { usePolling, useQuery } from "../state/query";
import { type Route, useRemembered } from "../state/route";
import { joined, number, short } from "../words";

export function Conversation({ id }: Route) {
  const [opened, setOpened] = useRemembered<string[]>("opened", []);
  usePolling();
  const { data } = useQuery(id, async () => {
    const { receipts } = await knowledge.listReceipts({ conversation: id, words: true, limit: BATCH });
    return { steps: receipts.toReversed(), learnings: await learningsIn(receipts) };
  });
  const first = data?.steps[0];
  const about = joined([
    first && `${joined([first.agent, first.project?.name], " in ")}.`,
    "What Tacit sent, in order. The messages themselves are never kept.",
  ]);
  // A notice is shown at the first step that has it.
  const told = new Set<string>();
  const newNotices = (data?.steps ?? []).map(({ notices }) => {
    const fresh = notices.filter((notice) => !told.has(notice));
    for (const notice of fresh) told.add(notice);
    return fresh;
  });
  const toggle = (id: string, isOpen: boolean) =>
    setOpened((opened) => [...opened.filter((other) => other !== id), ...(isOpen ? [id] : [])]);
  return (
    <>
      <Heading title={`Conversation ${short(id)}`} about={about}>
        <Link to="receipts">All receipts</Link>
      </Heading>
      {data?.steps.length === BATCH && <p class="notice warn">Only the last {number(BATCH)} steps are shown.</p>}
      {data && (
        <div class="card">
          {first ? (
            <ol class="timeline conversation">
              {data.steps.map((receipt, n) => (
                <Step
                  key={receipt.id}
                  receipt={receipt}
                  notices={newNotices[n] ?? []}
                  learnings={data.learnings}
                  isOpen={opened.includes(receipt.id)}
                  onToggle={(isOpen) => toggle(receipt.id, isOpen)}
                />
              ))}
            </ol>
          ) : (
            <Empty title="Nothing is kept of this conversation" help="Its receipts may have expired." />
          )}
        </div>
      )}
    </>
  );
}

interface StepProps {
  receipt: Receipt;
  notices: string[];
  learnings: Learnings;
  isOpen: boolean;
  onToggle: (isOpen: boolean) => void;
}

function Step({ receipt, notices, learnings, isOpen, onToggle }: StepProps) {
  const { id, parent, conversation, call, time, occasion } = receipt;
  return (
    <li class={joined([isStop(receipt) && "bad", occasion === Occasion.FAILURE && "warn", parent && "subagent"])}>
      <header>
        <h2>{occasionOf(receipt)}</h2>
        {parent && <Badge tone="outline">subagent {short(conversation ?? "")}</Badge>}
        <Counts receipt={receipt} />
        <span class="quiet apart">
          <code>{short(id)}</code> · <Time at={time} />
        </span>
      </header>
      {call && (
        <p class="text">
          <code>{call}</code>
        </p>
      )}
      <Notices notices={notices} />
      <Sent receipt={receipt} />
      {namesLearnings(receipt) && (
        <details open={isOpen} onToggle={({ currentTarget }) => onToggle(currentTarget.open)}>
          <summary>The learnings behind it</summary>
          {isOpen && (
            <div class="contents">
              <Contents receipt={receipt} learnings={learnings} level="h3" />
            </div>
          )}
        </details>
      )}
    </li>
  );
}
