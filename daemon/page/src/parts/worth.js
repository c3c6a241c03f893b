// What the memory is worth, as counts of what happened. No saving is claimed, since none is measured.

/** @import { Child, GetStatsResponse, LessonCounts, RuleCounts } from "../../types.js" */
import { h } from "../dom.js";
import { count, number } from "../words.js";
import { card, empty, meta } from "./layout.js";
import { row, rows } from "./learning.js";

const SHOWN = 5;

/** @param {GetStatsResponse} stats */
export function worth(stats) {
  return [mistakes(stats), rules(stats)];
}

/** @param {GetStatsResponse} stats */
function mistakes({ lessons, observedDays }) {
  const item = (/** @type {LessonCounts} */ { learning, before, since, sinceWithout }) => {
    const all = sinceWithout === undefined ? undefined : since + sinceWithout;
    const ran = all === undefined ? "" : ` of the ${number(all)} that ran the command`;
    const later = all === 0 ? "none has run the command" : number(since) + ran;
    const record = `Before: ${count(before, "conversation")}. Since: ${later}.`;
    return learning && row(learning, { below: h("p", { class: "record" }, record), key: "mistake" });
  };
  const note = `“Before” is for all time, and “since” for the last ${count(observedDays, "day")}. They are counts, and prove no saving.`;
  return card(
    "Mistakes, before and since",
    null,
    shortList(lessons.map(item), "lesson") ||
      empty("No lesson yet", "Each lesson shows here how often its mistake was made before it was known, and since."),
    lessons.length > 0 && h("footer", {}, meta(note)),
  );
}

/** @param {GetStatsResponse} stats */
function rules({ ruleCounts, callsStopped, correctionsRepeated, tokens }) {
  const item = (/** @type {RuleCounts} */ { learning, callsStopped, turnsHeld, repeated }) => {
    const record = [
      callsStopped > 0 && `Stopped ${count(callsStopped, "call")}.`,
      turnsHeld > 0 && `Held back ${count(turnsHeld, "turn")}.`,
      repeated > 0 && `Had to be repeated ${count(repeated, "time")}.`,
    ];
    const below = h("p", { class: "record" }, record.filter(Boolean).join(" "));
    return learning && row(learning, { below, key: "rule" });
  };
  const figure = (/** @type {string} */ label, /** @type {string} */ amount) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, amount));
  return card(
    "Guards, corrections and tokens",
    h("span", { class: "quiet" }, "30 days"),
    h(
      "dl",
      { class: "figures" },
      figure("Calls stopped", number(callsStopped)),
      figure("Corrections repeated", number(correctionsRepeated)),
      figure("Tokens spent, about", number(tokens)),
    ),
    shortList(ruleCounts.map(item), "rule"),
  );
}

/** The first few, and the others on request. @type {(items: (HTMLElement | undefined)[], noun: string) => Child} */
function shortList(items, noun) {
  const rest = items.slice(SHOWN);
  const more =
    rest.length > 0 && h("details", { class: "rest" }, h("summary", {}, count(rest.length, `more ${noun}`)), rows(rest));
  return items.length > 0 && [rows(items.slice(0, SHOWN)), more];
}
