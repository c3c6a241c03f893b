// One learning: what it says, its evidence for and against, and its history.

/** @import { Child, GetStatusResponse, Learning, View, WhyResponse } from "../../types.js" */
import { NOT_FOUND } from "../api/access.js";
import { call, learningsOf } from "../api/calls.js";
import { confirm, erase, folderOf, forget, restore, setActive, unmark } from "../changes.js";
import { fill, h } from "../dom.js";
import { edit } from "../parts/editor.js";
import { change, evidence } from "../parts/evidence.js";
import { guards } from "../parts/guards.js";
import { button, card, empty, heading, link, meta, prose, time } from "../parts/layout.js";
import { badges, row, rows, steps } from "../parts/learning.js";
import { MEANINGS, capital, count, isOutdated, labelName, origin, reach, short, word } from "../words.js";

const MOST_EVENTS = 100;

/** @type {(query: URLSearchParams, id: string) => View} */
export function learning(_, id) {
  const [top, body] = [heading("Learning", ""), h("div", { class: "stack" })];
  const actions = top.appendChild(h("div", { class: "actions" }));
  return {
    title: "Learning",
    element: h("div", {}, top, body),
    async refresh(status) {
      const why = await call("Why", { id }).catch((error) =>
        error.code === NOT_FOUND ? undefined : Promise.reject(error),
      );
      if (!why?.learning) {
        fill(actions);
        return fill(
          body,
          h(
            "div",
            { class: "card" },
            empty("There is no such learning", "It may have been erased.", link("facts", "See the facts")),
          ),
        );
      }
      const others = await learningsOf([
        ...why.edges.map((edge) => edge.id),
        ...why.evidence.flatMap((piece) => piece.learning ?? []),
      ]);
      fill(actions, buttons(why.learning, status));
      fill(body, page(why, why.learning, others, status));
    },
  };
}

/** @type {(learning: Learning, status: GetStatusResponse) => Child} */
function buttons(learning, status) {
  const isActive = learning.status === "STATUS_ACTIVE";
  if (learning.status === "STATUS_FORGOTTEN") {
    return [
      button("Restore", () => restore(learning), { class: "primary" }),
      button("Erase for good", () => erase(learning)),
    ];
  }
  return [
    button("Edit", () => edit(status, learning)),
    button(isActive ? "Pause" : "Put to use", () => setActive(learning, !isActive), { key: "active" }),
    button("Forget", () => forget(learning)),
  ];
}

/** @type {(why: WhyResponse, learning: Learning, others: Map<string, Learning>, status: GetStatusResponse) => Child} */
function page(why, learning, others, status) {
  /** @type {(stance: string, title: string, none: string) => HTMLElement} */
  const side = (stance, title, none) => {
    const pieces = why.evidence.filter((piece) => piece.stance === stance);
    const items = rows(pieces.map((piece, n) => evidence(piece, others, `${stance}${n}`)));
    return card(title, h("span", { class: "tally" }, String(pieces.length)), items || h("p", { class: "none" }, none));
  };
  const related = why.edges.flatMap(({ id, through }) => {
    const other = others.get(id);
    const tie = through === "evidence" ? "Shares evidence" : `Shares the ${through.replace(":", " ")}`;
    return other ? row(other, { below: h("p", { class: "record" }, tie) }) : [];
  });
  return [
    h(
      "section",
      { class: "card statement" },
      h("p", { class: "text", dir: "auto" }, prose(learning.text)),
      meta(...badges(learning)),
      lesson(learning),
    ),
    guards(learning),
    isOutdated(learning) && outdated(why, learning, status),
    h(
      "div",
      { class: "columns wide" },
      h(
        "div",
        { class: "stack" },
        side("STANCE_SUPPORTS", "Evidence for", "Nothing speaks for it now."),
        side("STANCE_DISPUTES", "Evidence against", "Nothing speaks against it."),
        related.length > 0 && card("Related", null, rows(related)),
      ),
      h("div", { class: "stack" }, card("About", null, about(learning)), card("History", null, history(why))),
    ),
  ];
}

/** @param {[string, Child][]} entries */
function terms(entries) {
  const shown = entries.filter(([, value]) => value);
  return (
    shown.length > 0 &&
    h(
      "dl",
      {},
      shown.map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]),
    )
  );
}

/** @param {Learning} learning */
function lesson(learning) {
  const { quote, broken, error, cause, mechanism, supersedes, supersededBy } = learning;
  const earlier = supersedes && [
    link(`learning/${supersedes.id}`, supersedes.text ?? short(supersedes.id)),
    `, because ${supersedes.because}`,
  ];
  return terms([
    ["Said as", quote !== learning.text && quote],
    ["Broken", broken > 0 && `Said again in ${count(broken, "conversation")}`],
    ["Error", error && h("code", {}, error)],
    ["Root cause", cause && capital(cause)],
    ["Steps", steps(learning)],
    ["Why it works", mechanism && capital(mechanism)],
    ["Replaces", earlier],
    ["Replaced by", supersededBy && link(`learning/${supersededBy}`, short(supersededBy))],
  ]);
}

/** @type {(why: WhyResponse, learning: Learning, status: GetStatusResponse) => HTMLElement} */
function outdated({ evidence }, learning, status) {
  const changes = evidence.flatMap(({ anchor }) => (anchor?.change ? change(anchor) : []));
  const effect =
    learning.kind === "KIND_RULE"
      ? "The rule still applies, and agents are told that it may be out of date."
      : "Agents are no longer given it as a reference.";
  const mayHold = learning.freshness === "FRESHNESS_STALE" && changes.length > 0;
  const ways = [
    mayHold && button("It still holds", () => confirm(learning, folderOf(learning, status)), { class: "primary" }),
    button("Revise it", () => edit(status, learning)),
  ];
  const body = changes.length
    ? changes
    : h("p", {}, "A learning that it was drawn from is out of date, or no longer in use.");
  const section = card(
    "What outdated it",
    learning.status !== "STATUS_FORGOTTEN" && h("div", { class: "actions" }, ways),
    h("div", { class: "inset" }, h("p", {}, effect), body),
  );
  section.classList.add("warn");
  return section;
}

/** @param {Learning} learning */
function about(learning) {
  const explained = (/** @type {string} */ value) => [capital(word(value)), h("small", {}, MEANINGS[value])];
  const { id, labels, unhelpful } = learning;
  return terms([
    ["Kind", explained(learning.kind)],
    ["Reach", capital(reach(learning))],
    ["Tier", explained(learning.tier)],
    ["Confidence", explained(learning.confidence)],
    ["Freshness", explained(learning.freshness)],
    ["Bank", learning.bank],
    [
      "From",
      capital(origin(learning.origin)) + (learning.origin?.project ? `, in ${learning.origin.project.name}` : ""),
    ],
    ["Learned on", learning.version && `Version ${learning.version}`],
    ["Labels", labels.map(labelName).join(", ")],
    [
      "Unhelpful",
      unhelpful > 0 && [
        `Marked ${count(unhelpful, "time")} `,
        button("Take back", () => unmark(learning), { class: "small" }),
      ],
    ],
    ["Id", h("code", {}, short(id))],
  ]);
}

/** @param {WhyResponse} why */
function history({ history }) {
  const events = history.slice(-MOST_EVENTS).reverse();
  const items = events.map((event) =>
    h("li", {}, h("p", { class: "text" }, prose(capital(event.summary))), meta(time(event.time), origin(event.origin))),
  );
  const earlier = history.length - events.length;
  return h(
    "ol",
    { class: "timeline" },
    items,
    earlier > 0 && h("li", { class: "quiet" }, `And ${count(earlier, "earlier event")}.`),
  );
}
