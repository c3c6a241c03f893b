// Shows what an agent would get for a prompt, and why.

import { useState } from "preact/hooks";

import { type Explanation, Omission, type RecallResponse, Status, Switch } from "../api/messages";
import { knowledge } from "../api/services";
import { Field, Select, Text } from "../parts/controls";
import { Card, Empty, Heading, Link, Meta, Notices, Rows, Tally } from "../parts/layout";
import { Omitted, Row } from "../parts/learning";
import { Legend, SignalBars } from "../parts/signals";
import { place } from "../state/place";
import { useQuery } from "../state/query";
import { status } from "../state/status";
import { Store, useStore } from "../state/store";
import { count, split, word } from "../words";

const MOST_RULES = 20;

interface Prompt {
  text: string;
  shape: "task" | "error";
  files: string;
}

/** Kept while the page is open, for the way back from a learning. Never stored. */
const tried = new Store<Prompt | undefined>(undefined);

export function Trial() {
  const asked = useStore(tried);
  const [draft, setDraft] = useState<Prompt>(asked ?? { text: "", shape: "task", files: "" });
  const isOn = useStore(status).consent.some((one) => one.switch === Switch.USE && one.on);
  const { data: answer } = useQuery(JSON.stringify([asked, isOn]), async () => {
    if (!asked || !isOn) return undefined;
    const [files, failedInput] = [split(asked.files, ","), asked.shape === "error" ? "" : undefined];
    return knowledge.recall({ folder: place.value, query: asked.text, files, failedInput, explain: "" });
  });
  return (
    <>
      <Heading title="Try a prompt" about="See what an agent would be given, and why. Nothing is kept." />
      <div class="stack">
        <form
          class="card inset"
          onSubmit={(event) => {
            event.preventDefault();
            tried.set(draft);
          }}
        >
          <Field label="Prompt">
            <textarea
              rows={3}
              required
              dir="auto"
              placeholder="Make the uploader more patient"
              value={draft.text}
              onInput={({ currentTarget }) => setDraft({ ...draft, text: currentTarget.value })}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
                event.preventDefault();
                event.currentTarget.form?.requestSubmit();
              }}
            />
          </Field>
          <div class="line">
            <Select
              label="Read it as"
              options={[
                ["task", "A message"],
                ["error", "A command's error"],
              ]}
              value={draft.shape}
              onChange={(shape) => setDraft({ ...draft, shape })}
            />
            <Text
              label="Files in hand"
              placeholder="src/upload.py, db/schema.sql"
              mono
              value={draft.files}
              onInput={(files) => setDraft({ ...draft, files })}
            />
            <button class="primary">Try it</button>
          </div>
        </form>
        {!isOn && (
          <div class="card">
            <Empty title="Agents are given nothing" help="The switch that hands knowledge to agents is off.">
              <Link to="settings">Open the settings</Link>
            </Empty>
          </div>
        )}
        {isOn && !asked && (
          <div class="card">
            <Empty
              title="Type what you would ask an agent"
              help="You will see the rules and references that go with it, and what was left out."
            />
          </div>
        )}
        {answer && <Answer answer={answer} />}
      </div>
      <p class="unseen" role="status">
        {answer &&
          `${count(answer.references.length, "reference")} and ${count(answer.rules.length, "rule")} would be given.`}
      </p>
    </>
  );
}

function Answer({ answer: { rules, references, explanations, receipt, text } }: { answer: RecallResponse }) {
  const leftOut = explanations.filter(({ omission }) => omission !== Omission.UNSPECIFIED);
  const silence = (
    <Empty
      title="No reference"
      help="Nothing is relevant enough. Tacit would rather say nothing than something useless."
    />
  );
  const cost = (
    <Meta>
      {!!receipt?.banks.length && `Searched ${receipt.banks.join(", ")}`}
      {`about ${count(receipt?.tokens ?? 0, "token")}`}
    </Meta>
  );
  return (
    <>
      <Notices notices={receipt?.notices ?? []} />
      <Card title="References" aside={<Tally amount={references.length} />}>
        <Rows none={silence}>
          {references.map((learning) => {
            const signals = explanations.find((one) => one.learning?.id === learning.id)?.signals;
            return <Row key={learning.id} learning={learning} beside={signals && <SignalBars signals={signals} />} />;
          })}
        </Rows>
        {explanations.some(({ signals }) => signals) && (
          <footer>
            <Legend />
          </footer>
        )}
      </Card>
      {leftOut.length > 0 && (
        <Card title="Left out" aside={<Tally amount={leftOut.length} />}>
          <Rows>{leftOut.map(omitted)}</Rows>
        </Card>
      )}
      {rules.length > 0 && (
        <Card title="Rules in reach" aside={<Tally amount={rules.length} />}>
          <Rows>
            {rules.slice(0, MOST_RULES).map((rule) => (
              <Row key={rule.id} learning={rule} />
            ))}
          </Rows>
          {rules.length > MOST_RULES && (
            <footer>
              <Link to="rules">And {rules.length - MOST_RULES} more</Link>
            </footer>
          )}
        </Card>
      )}
      {text && (
        <Card title="As the agent reads it" aside={cost}>
          <div class="inset">
            <pre>{text}</pre>
          </div>
        </Card>
      )}
    </>
  );
}

function omitted({ learning, omission, inFavourOf, signals }: Explanation) {
  if (!learning) return undefined;
  return (
    <Row key={learning.id} learning={learning} beside={signals && <SignalBars signals={signals} />}>
      {omission === Omission.NOT_ACTIVE ? (
        <p class="record">It is {word(Status, learning.status)}, and only what is in use is given</p>
      ) : (
        <Omitted why={omission} inFavourOf={inFavourOf} />
      )}
    </Row>
  );
}
