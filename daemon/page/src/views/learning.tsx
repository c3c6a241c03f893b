// One learning: what it says, its evidence for and against, and its history.

import { failureOf } from "../api/failure";
import { type Learnings, type Why, learningsOf, why as whyOf, whyIn } from "../api/learnings";
import { Confidence, Freshness, Kind, type Learning, Stance, Status, Tier } from "../api/messages";
import { isEditable, isReadOnly, mayHold } from "../changes/allowed";
import { forget, restore, setActive, unmark, vouch } from "../changes/single";
import { edit } from "../dialogs/edit";
import { erase } from "../dialogs/erase";
import { Action } from "../parts/controls";
import { Changes } from "../parts/diff";
import { EvidenceRow } from "../parts/evidence";
import { Guards } from "../parts/guards";
import { Card, Empty, Heading, Link, Meta, Prose, Rows, Steps, Tally, Terms, Time } from "../parts/layout";
import { Badges, Row } from "../parts/learning";
import { act } from "../state/actions";
import { place } from "../state/place";
import { useQuery } from "../state/query";
import type { Route } from "../state/route";
import { folderOf, refreshStatus, rootOf } from "../state/status";
import {
  CONFIDENCES,
  FRESHNESSES,
  KINDS,
  type Meanings,
  TIERS,
  capital,
  count,
  isOutdated,
  labelName,
  origin,
  reach,
  short,
  word,
} from "../words";

const MOST_EVENTS = 100;

async function load(id: string) {
  try {
    const first = await whyIn(place.value, id);
    const project = first.learning.cites[0]?.project;
    if (project && !rootOf(project.id)) await refreshStatus();
    // The diff has to be that of the checkout in which the person would vouch for it.
    const why = folderOf(first.learning) === place.value ? first : await whyOf(first.learning);
    const others = await learningsOf([
      ...why.edges.map((edge) => edge.id),
      ...why.evidence.flatMap(({ basis }) => (basis.case === "learning" ? basis.value : [])),
    ]);
    return { why, others };
  } catch (error) {
    if (["UNKNOWN_ID", "ERASED"].includes(failureOf(error).reason)) return null;
    throw error;
  }
}

export function LearningView({ id }: Route) {
  const { data } = useQuery(id, () => load(id));
  return (
    <>
      <Heading title="Learning">{data && <Actions learning={data.why.learning} />}</Heading>
      {data && <Details {...data} />}
      {data === null && (
        <div class="card">
          <Empty title="There is no such learning" help="It may have been erased.">
            <Link to="facts">See the facts</Link>
          </Empty>
        </div>
      )}
    </>
  );
}

function Actions({ learning }: { learning: Learning }) {
  const isActive = learning.status === Status.ACTIVE;
  if (isReadOnly(learning)) return <p>It comes from a pack, so it cannot be changed.</p>;
  if (learning.status === Status.FORGOTTEN) {
    return (
      <div class="actions" key="forgotten">
        <Action class="primary" onClick={() => restore(learning)}>
          Restore
        </Action>
        <Action onClick={() => erase(learning)}>Erase for good</Action>
      </div>
    );
  }
  return (
    <div class="actions" key="kept">
      {isEditable(learning) && <Action onClick={() => edit(learning)}>Edit</Action>}
      <Action onClick={() => setActive(learning, !isActive)}>{isActive ? "Pause" : "Put to use"}</Action>
      <Action onClick={() => forget(learning)}>Forget</Action>
    </div>
  );
}

function Details({ why, others }: { why: Why; others: Learnings }) {
  const { learning } = why;
  function side(stance: Stance, title: string, none: string) {
    const pieces = why.evidence.filter((piece) => piece.stance === stance);
    return (
      <Card title={title} aside={<Tally amount={pieces.length} />}>
        <Rows none={<p class="none">{none}</p>}>
          {pieces.map((piece, n) => (
            <EvidenceRow key={n} piece={piece} others={others} />
          ))}
        </Rows>
      </Card>
    );
  }
  const related = why.edges.flatMap(({ id, through }) => {
    const other = others.get(id);
    return other ? (
      <Row key={id + through} learning={other}>
        <p class="record">{through === "evidence" ? "Shares evidence" : `Shares the ${through.replace(":", " ")}`}</p>
      </Row>
    ) : (
      []
    );
  });
  return (
    <div class="stack">
      <section class="card statement">
        <p class="text" dir="auto">
          <Prose text={learning.text} />
        </p>
        <Meta>
          <Badges learning={learning} />
        </Meta>
        <Lesson learning={learning} />
      </section>
      {isOutdated(learning) && <Outdated why={why} />}
      <Guards rule={learning} />
      <div class="columns wide">
        <div class="stack">
          {side(Stance.SUPPORTS, "Evidence for", "Nothing speaks for it now.")}
          {side(Stance.DISPUTES, "Evidence against", "Nothing speaks against it.")}
          {related.length > 0 && (
            <Card title="Related">
              <Rows>{related}</Rows>
            </Card>
          )}
        </div>
        <div class="stack">
          <About learning={learning} />
          <History why={why} />
        </div>
      </div>
    </div>
  );
}

function Lesson({ learning }: { learning: Learning }) {
  const { quote, broken, error, cause, steps, mechanism, supersedes, supersededBy } = learning;
  const earlier = supersedes && (
    <>
      <Link to={`learning/${supersedes.id}`}>{supersedes.text ?? short(supersedes.id)}</Link>
      {supersedes.because && `, because ${supersedes.because}`}
    </>
  );
  return (
    <Terms
      entries={[
        ["Said as", quote !== learning.text && quote],
        ["Broken", broken > 0 && `Said again in ${count(broken, "conversation")}`],
        ["Error", error && <code>{error}</code>],
        ["Root cause", cause && capital(cause)],
        ["Steps", steps.length > 0 && <Steps steps={steps} />],
        ["Why it works", mechanism && capital(mechanism)],
        ["Replaces", earlier],
        ["Replaced by", supersededBy && <Link to={`learning/${supersededBy}`}>{short(supersededBy)}</Link>],
      ]}
    />
  );
}

function Outdated({ why }: { why: Why }) {
  const { learning } = why;
  const effect =
    learning.status !== Status.ACTIVE
      ? `It is ${word(Status, learning.status)}, so agents are not given it either way.`
      : learning.kind === Kind.RULE
        ? "The rule still applies, and agents are told that it may be out of date."
        : "Agents are no longer given it as a reference.";
  const ways = isEditable(learning) && (
    <div class="actions">
      {mayHold(learning) && (
        <Action class="primary" onClick={() => act((requestId) => vouch(why, requestId))}>
          It still holds
        </Action>
      )}
      <Action onClick={() => edit(learning)}>Revise it</Action>
    </div>
  );
  return (
    <Card title="What outdated it" tone="warn" aside={ways}>
      <div class="inset">
        <p>{effect}</p>
        <Changes why={why} />
      </div>
    </Card>
  );
}

function About({ learning }: { learning: Learning }) {
  const explained = <E extends number>(names: Record<number, string>, meanings: Meanings<E>, value: E) => (
    <>
      {capital(word(names, value))}
      <small>{meanings[value]}</small>
    </>
  );
  const { id, labels, unhelpful, version } = learning;
  const project = learning.origin?.project;
  const marks = unhelpful > 0 && (
    <>
      Marked {count(unhelpful, "time")}{" "}
      <Action class="small" onClick={() => unmark(learning)}>
        Take back
      </Action>
    </>
  );
  return (
    <Card title="About">
      <Terms
        entries={[
          ["Kind", explained(Kind, KINDS, learning.kind)],
          ["Reach", capital(reach(learning))],
          ["Tier", explained(Tier, TIERS, learning.tier)],
          ["Confidence", explained(Confidence, CONFIDENCES, learning.confidence)],
          ["Freshness", explained(Freshness, FRESHNESSES, learning.freshness)],
          ["Bank", learning.bank],
          ["From", capital(origin(learning.origin)) + (project ? `, in ${project.name}` : "")],
          ["Learned on", version && `Version ${version}`],
          ["Labels", labels.map(labelName).join(", ")],
          ["Unhelpful", marks],
          ["Id", <code>{short(id)}</code>],
        ]}
      />
    </Card>
  );
}

function History({ why: { history } }: { why: Why }) {
  const events = history.slice(-MOST_EVENTS).reverse();
  const earlier = history.length - events.length;
  return (
    <Card title="History">
      <ol class="timeline">
        {events.map((event) => (
          <li key={event.id}>
            <p class="text">
              <Prose text={capital(event.summary)} />
            </p>
            <Meta>
              <Time at={event.time} />
              {origin(event.origin)}
            </Meta>
          </li>
        ))}
        {earlier > 0 && <li class="quiet">And {count(earlier, "earlier event")}.</li>}
      </ol>
    </Card>
  );
}
