// What a guard would have stopped lately.

import type { GuardTrial } from "../api/messages";
import { count } from "../words";
import { Prose, Steps } from "./layout";

export function TrialResult({ trial: { description, calls, stopped, examples, atMost } }: { trial: GuardTrial }) {
  const share = stopped === 0 ? "none" : `${atMost ? "at most " : ""}${stopped}`;
  const effect =
    calls === 0
      ? "No calls have been observed to try it on."
      : `It would have stopped ${share} of the last ${count(calls, "call")}.`;
  return (
    <div class="inset">
      <p class="text">
        <Prose text={`A guard ${description}. ${effect}`} />
      </p>
      <Steps steps={examples} />
    </div>
  );
}
