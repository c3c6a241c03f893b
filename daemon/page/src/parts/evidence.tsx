// One piece of evidence.

import type { Learnings } from "../api/learnings";
import { type Anchor, type CitedText, type Evidence, Freshness, type Observation } from "../api/messages";
import { origin, short, word } from "../words";
import { Badge, Meta, Time } from "./layout";
import { Erased, Row } from "./learning";

export function EvidenceRow({ piece: { basis, time }, others }: { piece: Evidence; others: Learnings }) {
  if (basis.case === "learning") {
    const ground = others.get(basis.value);
    return ground ? <Row learning={ground} /> : <Erased />;
  }
  return (
    <li class="row">
      <div>
        {basis.case === "anchor" && <Cited source={basis.value} />}
        {basis.case === "observation" && <Observed observation={basis.value} />}
        {basis.case === "statement" && <p>Stated by {origin(basis.value)}</p>}
      </div>
      <div class="quiet">
        <Time at={time} />
      </div>
    </li>
  );
}

export function Citation({ anchor: { tie, citation, freshness } }: { anchor: Anchor }) {
  return (
    <>
      {tie === "passage" ? "Studied from" : tie === "cited" ? "Cites" : "Names"} <code>{citation}</code>{" "}
      <Badge tone={freshness === Freshness.FRESH ? "good" : "warn"}>{word(Freshness, freshness)}</Badge>
    </>
  );
}

function Cited({ source: { anchor, text, partial } }: { source: CitedText }) {
  return (
    <>
      <p>{anchor && <Citation anchor={anchor} />}</p>
      <Meta>
        {anchor?.project?.name}
        {anchor?.commit && `at ${short(anchor.commit)}`}
        {anchor?.movedFrom && `moved from ${anchor.movedFrom}`}
        {anchor?.tie === "existence" && "only its existence counts"}
      </Meta>
      {text && (
        <details>
          <summary>{partial ? "Part of what it said then" : "What it said then"}</summary>
          <pre>{text}</pre>
        </details>
      )}
    </>
  );
}

function Observed({ observation: { tool, ok, input, error, note, attributes } }: { observation: Observation }) {
  const ending =
    ok === undefined ? <Badge>ran</Badge> : <Badge tone={ok ? "good" : "bad"}>{ok ? "succeeded" : "failed"}</Badge>;
  return (
    <>
      <p class="text">
        {tool === "feedback" ? <Badge>feedback</Badge> : ending} <code>{input ?? tool}</code>
      </p>
      {note && <p class="text">{note}</p>}
      {error && <pre>{error}</pre>}
      <Meta>{Object.entries(attributes).map(([name, value]) => `${name}: ${value}`)}</Meta>
    </>
  );
}
