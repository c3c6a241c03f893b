// What one receipt holds: the words that were sent, and the learnings behind them.

import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Fragment } from "preact";

import { type Learnings, learningsOf } from "../api/learnings";
import { Occasion, type Receipt } from "../api/messages";
import { markUnhelpful } from "../changes/single";
import { OCCASIONS, count } from "../words";
import { Action } from "./controls";
import { Badge, Meta, Rows } from "./layout";
import { Erased, Omitted, Row, labelFor } from "./learning";

/** Of one list in a receipt. There can be a thousand rules. */
const MOST_LISTED = 50;

export const isStop = ({ occasion }: Receipt) => occasion === Occasion.STOPPED_CALL || occasion === Occasion.HELD_TURN;

export const occasionOf = ({ occasion }: Receipt) => OCCASIONS[occasion] ?? "Request";

interface Part {
  title: string;
  ids: string[];
  isReference?: boolean;
}

function partsOf(receipt: Receipt): Part[] {
  const { rules, references, briefing, outdated, withheld, leftOut } = receipt;
  return [
    { title: "Briefing", ids: briefing, isReference: true },
    { title: "References", ids: references.filter((id) => !briefing.includes(id)), isReference: true },
    { title: "Named as out of date", ids: outdated },
    { title: "Held back", ids: withheld.map(({ id }) => id) },
    { title: "Did not fit", ids: leftOut },
    { title: isStop(receipt) ? "Rules that it would have broken" : "Rules", ids: rules },
  ].filter(({ ids }) => ids.length > 0);
}

export const namesLearnings = (receipt: Receipt) => partsOf(receipt).length > 0;

export const learningsIn = (receipts: Receipt[]) =>
  learningsOf(receipts.flatMap(partsOf).flatMap(({ ids }) => ids.slice(0, MOST_LISTED)));

/** What was sent this time, without what the conversation had already. */
export function Counts({ receipt }: { receipt: Receipt }) {
  const { held, withheld, tokens } = receipt;
  const sent = (ids: string[]) => ids.filter((id) => !held.includes(id));
  const [rules, references, outdated] = [sent(receipt.rules), sent(receipt.references), sent(receipt.outdated)];
  return (
    <span class="badges">
      {rules.length > 0 && <Badge tone={isStop(receipt) ? "bad" : "accent"}>{count(rules.length, "rule")}</Badge>}{" "}
      {references.length > 0 && <Badge>{count(references.length, "reference")}</Badge>}{" "}
      {outdated.length > 0 && <Badge tone="warn">{outdated.length} out of date</Badge>}{" "}
      {withheld.length > 0 && <Badge tone="outline">{withheld.length} held back</Badge>}{" "}
      {receipt.notices.length > 0 && <Badge tone="outline">{count(receipt.notices.length, "notice")}</Badge>}{" "}
      {tokens === 0 && !isStop(receipt) && <Badge tone="outline">nothing sent</Badge>}
    </span>
  );
}

/** The text as the agent got it. */
export function Sent({ receipt: { sent, tokens } }: { receipt: Receipt }) {
  if (sent) return <pre class="sent">{sent.trimEnd()}</pre>;
  if (sent !== undefined || tokens === 0) return null;
  return <p class="quiet">The words that were sent are not kept: the receipt is old, or something has been erased.</p>;
}

interface Props {
  receipt: Receipt;
  learnings: Learnings;
  level: "h2" | "h3";
}

/** The learnings are today's, which may not be the words that were sent. */
export function Contents({ receipt, learnings, level: Title }: Props) {
  function item({ title, isReference }: Part, id: string) {
    const learning = learnings.get(id);
    if (!learning) return <Erased key={id} />;
    const withheld = title === "Held back" ? receipt.withheld.find((one) => one.id === id) : undefined;
    const { rewordTime, unhelpfulIn } = learning;
    const isReworded = rewordTime && receipt.time && timestampMs(rewordTime) > timestampMs(receipt.time);
    const mark = unhelpfulIn.includes(receipt.id) ? (
      <Badge tone="warn">marked as no help</Badge>
    ) : (
      <Action
        class="small"
        aria-label={labelFor("No help", learning)}
        onClick={() => markUnhelpful(learning, receipt.id)}
      >
        No help
      </Action>
    );
    return (
      <Row key={id} learning={learning} beside={isReference && mark}>
        {withheld && <Omitted why={withheld.why} inFavourOf={withheld.inFavourOf} />}
        {!withheld && receipt.held.includes(id) && (
          <p class="record">Given earlier in the conversation, so not sent again</p>
        )}
        {isReworded && <p class="record warn">Reworded since: these are not the words that were sent</p>}
      </Row>
    );
  }
  return (
    <>
      {partsOf(receipt).map((part) => (
        <Fragment key={part.title}>
          <Title class="part">
            {part.title}
            {part.ids.length > MOST_LISTED && `: the first ${MOST_LISTED} of ${part.ids.length}`}
          </Title>
          <Rows>{part.ids.slice(0, MOST_LISTED).map((id) => item(part, id))}</Rows>
        </Fragment>
      ))}
      <Meta>
        {!namesLearnings(receipt) && "Nothing was relevant"}
        {receipt.banks.length > 0 && `Searched ${receipt.banks.join(", ")}`}
        {`About ${count(receipt.tokens, "token")}`}
      </Meta>
    </>
  );
}
