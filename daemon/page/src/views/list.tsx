// The rules, the facts or both: searched, filtered, and a page at a time.

import { useRef } from "preact/hooks";

import type { Learnings } from "../api/learnings";
import { Kind, type Learning, Status } from "../api/messages";
import { banks, sources } from "../api/services";
import { isEditable, isReadOnly, mayHold } from "../changes/allowed";
import { forget, restore } from "../changes/single";
import { add } from "../dialogs/add";
import { edit } from "../dialogs/edit";
import { askIfItHolds } from "../dialogs/vouch";
import { useKeys } from "../keys";
import { Action, Button, Check } from "../parts/controls";
import { Badge, Empty, Heading, Link, Prose, Rows } from "../parts/layout";
import { Row, labelFor } from "../parts/learning";
import { useQuery } from "../state/query";
import { type Route, pathWith, setParameters, useRemembered } from "../state/route";
import { capital, count, joined, sentence } from "../words";
import { DocumentBar } from "./list/document";
import { Filters } from "./list/filters";
import { type Page, findPage } from "./list/find";
import { SelectionBar } from "./list/selection";

const TYPING_PAUSE = 150;

const RULES = {
  kind: Kind.RULE,
  noun: "rule",
  about: "Sent with every task in their reach. Only you can make one.",
  start: "Say “from now on…” to your agent, or add one here.",
};
const FACTS = {
  kind: Kind.FACT,
  noun: "fact",
  about: "Notes, fixes and workflows. Each is recalled only when it is relevant.",
  start: "They come from what you say, from your documents, and from what your agents get right.",
};
const BOTH = { ...FACTS, kind: Kind.UNSPECIFIED, noun: "learning", about: "Rules and facts together." };

/** A selection lasts from page to page, and ends when the filters change. */
function useSelection(query: URLSearchParams) {
  const filters = JSON.stringify([...query].filter(([name]) => name !== "page"));
  const [kept, keep] = useRemembered("selection", { filters, learnings: [] as Learning[] });
  if (kept.filters !== filters) keep({ filters, learnings: [] });
  const selected: Learnings = new Map(kept.filters === filters ? kept.learnings.map((one) => [one.id, one]) : []);
  return [selected, (learnings: Learning[]) => keep({ filters, learnings })] as const;
}

export function List({ view, query }: Route) {
  const { kind, noun, about, start } = view === "rules" ? RULES : view === "facts" ? FACTS : BOTH;
  const search = useRef<HTMLInputElement>(null);
  const [selected, select] = useSelection(query);
  useKeys({ "/": () => search.current?.focus() });

  const isTyping = !!query.get("q") && search.current !== null && search.current === document.activeElement;
  const { data: page, isCurrent } = useQuery(query.toString(), () => findPage(kind, query), {
    pause: isTyping ? TYPING_PAUSE : 0,
  });
  const { data: choices } = useQuery("", async () => {
    const [known, studied] = await Promise.all([banks.listBanks({}), sources.listDocuments({})]);
    return { banks: known.banks, documents: studied.documents };
  });

  function clear() {
    setParameters(Object.fromEntries([...query.keys()].map((name) => [name, ""])));
    search.current?.focus();
  }
  const addOne = () => add(kind === Kind.RULE ? kind : Kind.FACT);
  const nothing = [...query.values()].some(Boolean) ? (
    <Empty title="Nothing matches" help="Try other words, or fewer filters.">
      <Button onClick={clear}>Clear them</Button>
    </Empty>
  ) : (
    <Empty title={`No ${noun}s yet`} help={start}>
      <Button onClick={addOne}>Add the first</Button>
    </Empty>
  );
  const [project, path] = [query.get("project"), query.get("document")];

  function item(learning: Learning) {
    const others = () => [...selected.values()].filter(({ id }) => id !== learning.id);
    const check = (
      <Check
        label={labelFor("Select", learning)}
        checked={selected.has(learning.id)}
        onChange={(isOn) => select(isOn ? [...others(), learning] : others())}
      />
    );
    const actions = <RowActions learning={learning} onLeave={() => select(others())} />;
    return <Row key={learning.id} learning={learning} before={check} beside={actions} />;
  }

  return (
    <>
      <Heading title={capital(`${noun}s`)} about={about}>
        <Button class="primary" onClick={addOne}>
          Add a {noun}
        </Button>
      </Heading>
      <search>
        <input
          ref={search}
          type="search"
          value={query.get("q") ?? ""}
          placeholder={`Search the ${noun}s`}
          aria-label={`Search the ${noun}s`}
          onInput={({ currentTarget }) => setParameters({ q: currentTarget.value, page: "" })}
        />
        <Filters query={query} banks={choices?.banks ?? []} documents={choices?.documents ?? []} />
        {project && path && choices && <DocumentBar project={project} path={path} documents={choices.documents} />}
      </search>
      <p class="quiet" role="status">
        {page && <Prose text={summary(page, noun, query)} />}
      </p>
      {page && (
        // Until it is current it has another filter's rows, which must not be selected.
        <div class="card list" inert={!isCurrent}>
          {page.learnings.length > 0 && (
            <SelectionBar kind={kind} query={query} page={page} selected={selected} select={select} />
          )}
          <Rows none={nothing}>{page.learnings.map(item)}</Rows>
        </div>
      )}
      {page && (page.next || query.get("page")) && (
        <nav class="pager" aria-label="Pages">
          {query.get("page") && (
            <Link to={pathWith({ page: "" })}>Back to the {page.isRanked ? "best" : "newest"}</Link>
          )}
          {page.next && <Link to={pathWith({ page: page.next })}>{page.isRanked ? "More" : "Older"}</Link>}
        </nav>
      )}
    </>
  );
}

function summary({ learnings, next, isRanked, notices }: Page, noun: string, query: URLSearchParams) {
  const amount = count(learnings.length, noun) + (next || query.get("page") ? " on this page" : "");
  return joined([
    learnings.length > 0 && `${amount}, ${isRanked ? "best match" : "newest"} first.`,
    ...notices.map(sentence),
  ]);
}

/** `onLeave` is called when the row is about to leave the list. */
function RowActions({ learning, onLeave }: { learning: Learning; onLeave: () => void }) {
  const action = (label: string, run: (learning: Learning) => void) => (
    <Action class="small" aria-label={labelFor(label, learning)} onClick={() => run(learning)}>
      {label}
    </Action>
  );
  const leaving = (run: (learning: Learning) => void) => () => {
    onLeave();
    run(learning);
  };
  if (isReadOnly(learning)) return <Badge tone="outline">from a pack</Badge>;
  if (learning.status === Status.FORGOTTEN) return action("Restore", leaving(restore));
  return (
    <>
      {mayHold(learning) && action("See what changed", askIfItHolds)}
      {isEditable(learning) && action("Edit", edit)}
      {action("Forget", leaving(forget))}
    </>
  );
}
