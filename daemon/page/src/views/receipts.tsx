// What went with each message and call, newest first.

import { BATCH, type Learnings } from "../api/learnings";
import type { Receipt } from "../api/messages";
import { knowledge } from "../api/services";
import { Button, Select } from "../parts/controls";
import { Empty, Heading, Link, Notices, Rows, Time } from "../parts/layout";
import { Contents, Counts, Sent, learningsIn, occasionOf } from "../parts/receipt";
import { usePolling, useQuery } from "../state/query";
import { type Route, setParameters, useRemembered } from "../state/route";
import { rootOf, status } from "../state/status";
import { useStore } from "../state/store";
import { joined, short } from "../words";

const PAGE = 30;

export function Receipts({ query }: Route) {
  const projects = new Map(useStore(status).checkouts.map(({ project }) => [project?.id ?? "", project?.name ?? ""]));
  const project = projects.has(query.get("project") ?? "") ? (query.get("project") ?? "") : "";
  const [limit, setLimit] = useRemembered("limit", PAGE);
  /** Until there is a receipt it is unset, and then the newest is open. */
  const [opened, setOpened] = useRemembered<string[] | undefined>("opened", undefined);
  usePolling();

  const { data } = useQuery(JSON.stringify([project, limit, opened]), async () => {
    const { receipts } = await knowledge.listReceipts({ limit, folder: rootOf(project), words: true });
    const shown = opened ?? receipts.slice(0, 1).map(({ id }) => id);
    return { receipts, shown, learnings: await learningsIn(receipts.filter(({ id }) => shown.includes(id))) };
  });
  if (!opened && data?.receipts.length) setOpened(data.shown);

  const toggle = (id: string) =>
    setOpened(opened?.includes(id) ? opened.filter((other) => other !== id) : [...(opened ?? []), id]);
  const none = project ? (
    <Empty title={`No receipts from ${projects.get(project) ?? ""}`} help="Only this project's are shown.">
      <Button onClick={() => setParameters({ project: "" })}>Show every project's</Button>
    </Empty>
  ) : (
    <Empty
      title="No receipts yet"
      help="Each message to a connected agent leaves one here. `tacit connect` adds an agent."
    >
      <Link to="try">Try a prompt</Link>
    </Empty>
  );
  return (
    <>
      <Heading title="Receipts" about="What went with each message and call. The messages themselves are never kept.">
        {projects.size > 1 && (
          <Select
            label="Project"
            options={[["", "All"], ...projects]}
            value={project}
            onChange={(project) => setParameters({ project })}
          />
        )}
      </Heading>
      {data && (
        <div class="card">
          <Rows none={none}>
            {data.receipts.map((receipt) => (
              <Entry
                key={receipt.id}
                receipt={receipt}
                learnings={data.shown.includes(receipt.id) ? data.learnings : undefined}
                toggle={() => toggle(receipt.id)}
              />
            ))}
          </Rows>
        </div>
      )}
      {data?.receipts.length === limit && limit < BATCH && (
        <div class="pager">
          <Button onClick={() => setLimit(Math.min(BATCH, limit * 2))}>Show more</Button>
        </div>
      )}
    </>
  );
}

/** It is open if it has its `learnings`. */
function Entry({ receipt, learnings, toggle }: { receipt: Receipt; learnings?: Learnings; toggle: () => void }) {
  const { id, agent, project, parent, call, notices, sent } = receipt;
  const conversation = parent ?? receipt.conversation;
  return (
    <li>
      <Button class="receipt" aria-expanded={!!learnings} onClick={toggle}>
        <span class="who">
          <strong>{occasionOf(receipt)}</strong>{" "}
          {joined([agent ?? "direct request", parent && "subagent", project?.name], " · ")} · <code>{short(id)}</code>
          {call && <code class="call">{call}</code>}
        </span>
        <Counts receipt={receipt} />
        <span class="quiet">
          <Time at={receipt.time} />
        </span>
      </Button>
      {learnings && (
        <div class="contents">
          {conversation && (
            <p>
              <Link to={`conversation/${conversation}`}>See all of conversation {short(conversation)}</Link>
            </p>
          )}
          <Notices notices={notices} />
          <Contents receipt={receipt} learnings={learnings} level="h2" />
          {sent ? (
            <details>
              <summary>The words that were sent</summary>
              <Sent receipt={receipt} />
            </details>
          ) : (
            <Sent receipt={receipt} />
          )}
        </div>
      )}
    </li>
  );
}
