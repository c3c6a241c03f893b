// What went with each message.

/** @import { Child, Learning, Receipt, View } from "../../types.js" */
import { call, learningsOf } from "../api/calls.js";
import { markUnhelpful } from "../changes.js";
import { fill, h } from "../dom.js";
import { badge, button, empty, heading, link, meta, prose, time } from "../parts/layout.js";
import { erased, row, rows } from "../parts/learning.js";
import { OMISSIONS, count, sentence, short } from "../words.js";

const [PAGE, MOST] = [30, 1_000];
/** Of one list in a receipt. There can be a thousand rules. */
const MOST_LISTED = 50;

/** @returns {View} */
export function receipts() {
  const body = h("div");
  /** @type {Set<string>} Learnings are fetched only for the receipts that are open. */
  const opened = new Set();
  let [limit, isFirst] = [PAGE, true];
  const changed = () => document.dispatchEvent(new Event("changed"));

  /** @type {(receipt: Receipt, learnings: Map<string, Learning>) => HTMLElement} */
  function entry(receipt, learnings) {
    const { id, agent, project, conversation, rules, references, outdated, notices, tokens } = receipt;
    function toggle() {
      if (!opened.delete(id)) opened.add(id);
      changed();
    }
    const summary = [
      h(
        "span",
        { class: "who" },
        h("strong", {}, agent ?? "Direct request"),
        " ",
        [project?.name, conversation && `conversation ${short(conversation)}`].filter(Boolean).join(" · "),
      ),
      h(
        "span",
        { class: "what" },
        rules.length > 0 && badge(count(rules.length, "rule"), "accent"),
        references.length > 0 && badge(count(references.length, "reference")),
        outdated.length > 0 && badge(`${outdated.length} out of date`, "warn"),
        notices.length > 0 && badge(count(notices.length, "notice"), "outline"),
        tokens === 0 && badge("nothing sent", "outline"),
      ),
      h("span", { class: "quiet" }, time(receipt.time)),
    ];
    const head = button(summary, toggle, { class: "receipt", key: id, "aria-expanded": String(opened.has(id)) });
    return h("li", {}, head, opened.has(id) && contents(receipt, learnings));
  }

  return {
    title: "Receipts",
    polls: true,
    element: h(
      "div",
      {},
      heading("Receipts", "What went with each message. The messages themselves are never kept."),
      body,
    ),
    async refresh() {
      const { receipts } = await call("ListReceipts", { limit });
      if (isFirst && receipts[0]) opened.add(receipts[0].id);
      isFirst &&= receipts.length === 0;
      const learnings = await learningsOf(
        receipts
          .filter(({ id }) => opened.has(id))
          .flatMap((receipt) => parts(receipt).flatMap(([, ids]) => ids.slice(0, MOST_LISTED))),
      );
      const none = empty(
        "No receipts yet",
        "Each message to a connected agent leaves one here. `tacit connect` adds an agent.",
        link("try", "Try a prompt"),
      );
      function more() {
        limit = Math.min(MOST, limit * 2);
        changed();
      }
      const pager =
        receipts.length === limit && limit < MOST && h("div", { class: "pager" }, button("Show more", more));
      fill(
        body,
        h("div", { class: "card" }, rows(receipts.map((receipt) => entry(receipt, learnings))) || none),
        pager,
      );
    },
  };
}

/** @type {(receipt: Receipt) => [string, string[]][]} */
function parts({ rules, references, briefing, outdated, withheld, leftOut }) {
  return [
    ["Briefing", briefing],
    ["References", references.filter((id) => !briefing.includes(id))],
    ["Named as out of date", outdated],
    ["Held back", withheld.map(({ id }) => id)],
    ["Did not fit", leftOut],
    ["Rules", rules],
  ];
}

/** @type {(receipt: Receipt, learnings: Map<string, Learning>) => HTMLElement} */
function contents(receipt, learnings) {
  /** @type {(title: string, id: string) => Child} */
  function item(title, id) {
    const [learning, key] = [learnings.get(id), receipt.id + title];
    if (!learning) return erased();
    const withheld = title === "Held back" ? receipt.withheld.find((one) => one.id === id) : undefined;
    const note = withheld
      ? OMISSIONS[withheld.why]
      : receipt.held.includes(id) && "Given earlier in the conversation, so not sent again";
    const winner = withheld?.inFavourOf && [": ", link(`learning/${withheld.inFavourOf}`, short(withheld.inFavourOf))];
    const label = `No help: ${learning.text.slice(0, 60)}`;
    const beside =
      ["Briefing", "References"].includes(title) &&
      button("No help", () => markUnhelpful(learning, receipt.id), {
        class: "small",
        key: `mark${key}${id}`,
        "aria-label": label,
      });
    return row(learning, { key, beside, below: note && h("p", { class: "record" }, note, winner) });
  }
  const lists = parts(receipt).filter(([, ids]) => ids.length > 0);
  return h(
    "div",
    { class: "contents" },
    receipt.notices.map((notice) => h("p", { class: "notice warn" }, prose(sentence(notice)))),
    lists.map(([title, ids]) => [
      h("h2", {}, ids.length > MOST_LISTED ? `${title}: the first ${MOST_LISTED} of ${ids.length}` : title),
      rows(ids.slice(0, MOST_LISTED).map((id) => item(title, id))),
    ]),
    meta(
      lists.length === 0 && "Nothing was relevant",
      receipt.banks.length > 0 && `Searched ${receipt.banks.join(", ")}`,
      `About ${count(receipt.tokens, "token")}`,
    ),
  );
}
