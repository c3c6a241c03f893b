// A learning, as lists show it.

/** @import { Child, Learning } from "../../types.js" */
import { h } from "../dom.js";
import { isOutdated, reach, word } from "../words.js";
import { badge, link, meta, prose, time } from "./layout.js";

/** @param {Learning} learning */
export function badges(learning) {
  const { kind, form, status, freshness } = learning;
  return [
    badge(word(kind === "KIND_FACT" && form !== "FORM_NOTE" ? form : kind), kind === "KIND_RULE" ? "accent" : ""),
    status !== "STATUS_ACTIVE" && badge(word(status), "outline"),
    isOutdated(learning) && badge(word(freshness), "warn"),
    learning.guards.some((guard) => !guard.paused) && badge("guarded", "outline"),
    freshness === "FRESHNESS_UNCHECKED" && badge("unchecked", "outline"),
  ];
}

/** @type {(learning: Learning, more?: {below?: Child, beside?: Child, key?: string}) => HTMLElement} */
export function row(learning, { below, beside, key = "" } = {}) {
  const { id, text, tier, confidence, bank, cites, at } = learning;
  const cited = cites.find((anchor) => anchor.freshness !== "FRESHNESS_FRESH") ?? cites[0];
  return h(
    "li",
    { class: "row" },
    h(
      "div",
      {},
      link(`learning/${id}`, prose(text), { class: "text", dir: "auto", key: key + id }),
      meta(
        ...badges(learning),
        word(confidence === "CONFIDENCE_STATED" ? tier : confidence),
        reach(learning),
        bank !== "general" && `bank ${bank}`,
        cited && [h("code", {}, cited.citation), cites.length > 1 && ` and ${cites.length - 1} more`],
        time(at),
      ),
      below,
    ),
    beside && h("div", { class: "beside" }, beside),
  );
}

/** In place of a learning that only its id is left of. */
export function erased() {
  return h("li", { class: "row quiet" }, "This learning has been erased.");
}

/** @param {Child[]} items */
export function rows(items) {
  return items.length > 0 && h("ul", { class: "rows" }, items);
}

/** @param {Learning} learning */
export function steps({ steps }) {
  return (
    steps.length > 0 &&
    h(
      "ol",
      { class: "steps" },
      steps.map((step) => h("li", {}, h("code", {}, step))),
    )
  );
}
