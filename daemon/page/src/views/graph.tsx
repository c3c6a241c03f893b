// Root causes, with the resolutions that cured them and the principles drawn from them. Three ordered columns stay
// readable where a free layout would not, and are plain lists to a screen reader and at a phone's width.

import { type ComponentChildren, toChildArray } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { GetGraphResponse, GraphNode } from "../api/messages";
import { banks, curation, knowledge } from "../api/services";
import { Button, Select } from "../parts/controls";
import { Card, Empty, Heading, Link, Rows } from "../parts/layout";
import { Row } from "../parts/learning";
import { type Line, Lines } from "../parts/lines";
import { place } from "../state/place";
import { useQuery } from "../state/query";
import { type Route, setParameters } from "../state/route";
import { capital, count, labelName } from "../words";

const PAGE = 20;

export function Graph({ query }: Route) {
  const bank = query.get("bank") ?? undefined;
  const { data } = useQuery(bank ?? "", async () => {
    const [graph, known] = await Promise.all([curation.getGraph({ folder: place.value, bank }), banks.listBanks({})]);
    return { graph, banks: known.banks };
  });
  const nodes = data ? [...data.graph.causes, ...data.graph.resolutions] : [];
  const chosen = nodes.find(({ label }) => label === query.get("node"));
  const help =
    "When a command fails and is then made to work, Tacit learns the fix, and files it here under its root cause.";
  return (
    <>
      <Heading title="Graph" about="Why things failed, what cured them, and the principles drawn from that.">
        {data && data.banks.length > 1 && (
          <Select
            label="Bank"
            options={[["", "All"], ...data.banks.map(({ name }) => [name, name] as const)]}
            value={bank ?? ""}
            onChange={(bank) => setParameters({ bank, page: "" })}
          />
        )}
      </Heading>
      {data && (
        <div class="stack">
          <div class="graph card">
            {nodes.length > 0 ? (
              <Lanes graph={data.graph} chosen={chosen?.label} />
            ) : (
              <Empty title="No fixes yet" help={help} />
            )}
          </div>
          {chosen && <Fixes node={chosen} bank={bank} page={query.get("page") ?? ""} />}
          {!chosen && nodes.length > 0 && (
            <p class="quiet">
              Choose a root cause or a resolution to see its fixes. A thicker line stands for more fixes.
            </p>
          )}
        </div>
      )}
    </>
  );
}

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

function Lanes({
  graph: { causes, resolutions, cures, principles },
  chosen,
}: {
  graph: GetGraphResponse;
  chosen?: string;
}) {
  const lines: Line[] = [
    ...principles.map(({ id, labels }) => ({
      from: id,
      to: labels.find((label) => label.startsWith("cause:")) ?? "",
      weight: 1,
    })),
    ...cures.map(({ cause, resolution, fixes }) => ({ from: cause, to: resolution, weight: fixes })),
  ];
  const linesOf = (id: string) => lines.filter(({ from, to }) => from === id || to === id);
  const classOf = (id: string) =>
    !chosen || id === chosen || linesOf(id).some(({ from, to }) => from === chosen || to === chosen)
      ? "node"
      : "node far";

  // Each sits level with the causes that it is tied to, so that few lines cross.
  function height(id: string) {
    const ties = linesOf(id);
    const row = ({ from, to }: Line) => causes.findIndex(({ label }) => label === from || label === to);
    if (ties.length === 0) return causes.length;
    return sum(ties.map((line) => row(line) * line.weight)) / sum(ties.map((line) => line.weight));
  }

  function node({ label, about, fixes }: GraphNode) {
    const ties = cures
      .filter(({ cause }) => cause === label)
      .map(({ resolution }) => labelName(resolution).toLowerCase());
    const choose = () => setParameters({ node: label === chosen ? "" : label, page: "" });
    return (
      <li key={label} data-node={label}>
        <Button class={classOf(label)} aria-pressed={label === chosen} onClick={choose}>
          <strong>{labelName(label)}</strong> <span class="quiet">{count(fixes, "fix", "fixes")}</span>{" "}
          <small>{capital(about)}</small>
          {ties.length > 0 && <small class="ties"> Cured by: {ties.join(", ")}</small>}
        </Button>
      </li>
    );
  }

  return (
    <>
      <Lines lines={lines} chosen={chosen} />
      <div class="lanes">
        <Lane name="principles" title="Principles" none="One is drawn when three separate fixes share a root cause.">
          {principles
            .toSorted((a, b) => height(a.id) - height(b.id))
            .map(({ id, text }) => (
              <li key={id} data-node={id}>
                <Link to={`learning/${id}`} class={classOf(id)}>
                  {text.split(/(?<=\.)\s/)[0]}
                </Link>
              </li>
            ))}
        </Lane>
        <Lane name="causes" title="Root causes" none="None is known.">
          {causes.map(node)}
        </Lane>
        <Lane name="resolutions" title="Resolutions" none="None is known.">
          {resolutions.toSorted((a, b) => height(a.label) - height(b.label)).map(node)}
        </Lane>
      </div>
    </>
  );
}

function Lane({
  name,
  title,
  none,
  children,
}: {
  name: string;
  title: string;
  none: string;
  children: ComponentChildren;
}) {
  return (
    <section class={name}>
      <h2>{title}</h2>
      {toChildArray(children).length > 0 ? <ul>{children}</ul> : <p class="quiet">{none}</p>}
    </section>
  );
}

function Fixes({ node: { label, fixes }, bank, page }: { node: GraphNode; bank?: string; page: string }) {
  const element = useRef<HTMLDivElement>(null);
  const { data, isCurrent } = useQuery(JSON.stringify([label, bank, page]), () =>
    knowledge.listLearnings({ folder: place.value, label, bank, newestFirst: true, pageSize: PAGE, pageToken: page }),
  );
  useLayoutEffect(() => {
    if (isCurrent) element.current?.scrollIntoView({ block: page ? "start" : "nearest" });
  }, [isCurrent, page]);
  if (!data) return null;
  return (
    <div ref={element} class="fixes">
      <Card title={labelName(label)} aside={<span class="quiet">{count(fixes, "fix", "fixes")}</span>}>
        <Rows>
          {data.learnings.map((fix) => (
            <Row key={fix.id} learning={fix} />
          ))}
        </Rows>
        {(page || data.nextPageToken) && (
          <footer class="actions">
            {page && <Button onClick={() => setParameters({ page: "" })}>Back to the newest</Button>}
            {data.nextPageToken && <Button onClick={() => setParameters({ page: data.nextPageToken })}>Older</Button>}
          </footer>
        )}
      </Card>
    </div>
  );
}
