// A rule's guards, and what a proposed one would have stopped.

/** @import { GuardTrial, Learning } from "../../types.js" */
import { pauseGuard } from "../changes.js";
import { h } from "../dom.js";
import { capital, count } from "../words.js";
import { badge, button, card, meta, prose } from "./layout.js";
import { rows } from "./learning.js";

/** @param {Learning} rule */
export function guards(rule) {
  const items = rule.guards.map((guard, at) =>
    h(
      "li",
      { class: "row" },
      h(
        "div",
        {},
        h("p", { class: "text" }, prose(capital(guard.description))),
        meta(
          guard.paused && badge("paused", "outline"),
          guard.scriptGone && badge("its script has left the project", "warn"),
          guard.fired > 0 ? `fired ${count(guard.fired, "time")}` : "has not fired",
        ),
      ),
      rule.status !== "STATUS_FORGOTTEN" &&
        h(
          "div",
          { class: "beside" },
          button(guard.paused ? "Resume guard" : "Pause guard", () => pauseGuard(rule.id, guard, !guard.paused), {
            class: "small",
            key: `guard${at}`,
          }),
        ),
    ),
  );
  return items.length > 0 && card("Guards", null, rows(items));
}

/** @param {GuardTrial} trial */
export function trial({ description, calls, stopped, examples, atMost }) {
  const share = stopped === 0 ? "none" : `${atMost ? "at most " : ""}${stopped}`;
  const effect =
    calls === 0
      ? "No calls have been observed to try it on."
      : `It would have stopped ${share} of the last ${count(calls, "call")}.`;
  const items = examples.map((call) => h("li", {}, h("code", {}, call)));
  return h(
    "div",
    { class: "inset" },
    h("p", { class: "text" }, prose(`A guard ${description}. ${effect}`)),
    items.length > 0 && h("ol", { class: "steps" }, items),
  );
}
