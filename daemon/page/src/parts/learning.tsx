// A learning, as lists show it.

import type { ComponentChildren } from "preact";

import { Confidence, Form, Freshness, Kind, type Learning, type Omission, Status, Tier } from "../api/messages";
import { OMISSIONS, isOutdated, reach, short, word } from "../words";
import { Badge, Link, Meta, Prose, Time } from "./layout";

export function Badges({ learning }: { learning: Learning }) {
  const { kind, form, status, freshness, guards } = learning;
  return (
    <span class="badges">
      <Badge tone={kind === Kind.RULE ? "accent" : ""}>
        {kind === Kind.FACT && form !== Form.NOTE ? word(Form, form) : word(Kind, kind)}
      </Badge>{" "}
      {status !== Status.ACTIVE && <Badge tone="outline">{word(Status, status)}</Badge>}{" "}
      {isOutdated(learning) && <Badge tone="warn">{word(Freshness, freshness)}</Badge>}{" "}
      {guards.some((guard) => !guard.paused) && <Badge tone="outline">guarded</Badge>}{" "}
      {freshness === Freshness.UNCHECKED && <Badge tone="outline">unchecked</Badge>}
    </span>
  );
}

interface RowProps {
  learning: Learning;
  before?: ComponentChildren;
  beside?: ComponentChildren;
  /** Shown below it. */
  children?: ComponentChildren;
}

export function Row({ learning, before, beside, children }: RowProps) {
  const { id, text, tier, confidence, bank, cites, at } = learning;
  const cited = cites.find((anchor) => anchor.freshness !== Freshness.FRESH) ?? cites[0];
  return (
    <li class={before ? "row selectable" : "row"}>
      {before}
      <div>
        <Link to={`learning/${id}`} class="text" dir="auto">
          <Prose text={text} />
        </Link>
        <Meta>
          <Badges learning={learning} />
          {confidence === Confidence.STATED ? word(Tier, tier) : word(Confidence, confidence)}
          {reach(learning)}
          {bank !== "general" && `bank ${bank}`}
          {cited && (
            <>
              <code>{cited.citation}</code>
              {cites.length > 1 && ` and ${cites.length - 1} more`}
            </>
          )}
          {at && <Time at={at} />}
        </Meta>
        {children}
      </div>
      {beside && <div class="beside">{beside}</div>}
    </li>
  );
}

/** In place of a learning that only its id is left of. */
export function Erased() {
  return <li class="row quiet">This learning has been erased.</li>;
}

/** Why a learning was left out. */
export function Omitted({ why, inFavourOf }: { why: Omission; inFavourOf?: string }) {
  return (
    <p class="record">
      {OMISSIONS[why] ?? "Left out"}
      {inFavourOf && (
        <>
          : <Link to={`learning/${inFavourOf}`}>{short(inFavourOf)}</Link>
        </>
      )}
    </p>
  );
}

/** Tells one row's button from the next, for a screen reader. */
export const labelFor = (action: string, { text }: Learning) => `${action}: ${text.slice(0, 60)}`;
