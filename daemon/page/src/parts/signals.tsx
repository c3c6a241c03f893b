// Each signal's part in a learning's score, and what the signals mean.

import { Fragment } from "preact";

import type { Signals } from "../api/messages";
import { Terms } from "./layout";

/** The score, in deviations, that fills a bar. */
const FULL = 4;

const SIGNALS = [
  ["keywords", "Words that it has in common with the prompt."],
  ["meaning", "How close the model finds it to the prompt."],
  ["graph", "It belongs with another match: the same cited code, root cause or resolution."],
  ["time", "It is from the dates that the prompt names."],
  ["answer", "For a question: how well it reads as the answer."],
] as const;

const signed = (value: number, digits: number) =>
  value.toLocaleString("en", {
    signDisplay: "exceptZero",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });

export function SignalBars({ signals }: { signals: Signals }) {
  // Without a vector, the keywords speak for the meaning too.
  const shown =
    signals.cosine === undefined
      ? { ...signals, keywords: signals.keywords + signals.meaning, meaning: undefined }
      : signals;
  return (
    <dl class="signals">
      {SIGNALS.map(([name]) => {
        const value = shown[name];
        return (
          value !== undefined && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>
                <meter max={FULL} value={value} aria-hidden="true" />
                {signed(value, 1)}
              </dd>
            </Fragment>
          )
        );
      })}
      <dt>relevance</dt>
      <dd class={signals.relevance >= 0 ? "good" : ""}>
        <small>0 is enough</small>
        {signed(signals.relevance, 2)}
      </dd>
    </dl>
  );
}

export function Legend() {
  return (
    <details class="legend">
      <summary>What the signals mean</summary>
      <p class="quiet">
        The sum of the bars decides the order. Each number says how far the learning stands out from the others, in
        standard deviations.
      </p>
      <Terms
        entries={[
          ...SIGNALS.map(([name, meaning]): [string, string] => [name, meaning]),
          ["relevance", "Whether it is given at all, whatever its rank. Below 0 it is left out."],
        ]}
      />
    </details>
  );
}
