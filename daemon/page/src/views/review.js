// The questions that wait for a person, one at a time, each answered with a key.

/** @import { GetStatusResponse, Learning, Review, Verdict, View } from "../../types.js" */
import { call } from "../api/calls.js";
import { folderOf, putBack, waiting } from "../changes.js";
import { fill, h } from "../dom.js";
import { change } from "../parts/evidence.js";
import { trial } from "../parts/guards.js";
import { badge, button, card, empty, heading, prose } from "../parts/layout.js";
import { row, rows, steps } from "../parts/learning.js";
import { act } from "../parts/toast.js";
import { number, sentence } from "../words.js";

const UP_NEXT = 6;

/** @type {Verdict[]} */
const VERDICTS = ["VERDICT_ACCEPT", "VERDICT_REJECT", "VERDICT_KEEP"];

/** The question, and what each verdict does. @type {Record<string, string[]>} */
const CONCERNS = {
  proposal: ["Should this be put to use?", "Accept it", "Forget it"],
  risk: ["May this fix leave its project?", "Let it be used in every project", "Forget it", "Keep it where it is"],
  harm: ["This could destroy work. May agents be offered it?", "Let agents be offered it", "Forget it"],
  contradiction: ["These two disagree", "Keep the first", "Keep the second", "Keep both"],
  twin: ["These two say the same", "Keep the first", "Keep the second", "Keep both"],
  supersession: ["Should the first replace the second?", "Switch to the first", "Stay with the second"],
  widening: ["Does this hold everywhere?", "Use it in every project", "Keep each in its project"],
  feedback: ["Should this feedback be a rule?", "Make it a rule", "Leave it as feedback"],
  instruction: ["Should this instruction be a rule?", "Make it a rule", "Leave it as a fact"],
  published: ["The repository offers this rule", "Accept it, guards included", "Leave it as it is"],
  request: ["An agent asks for a change", "Do it", "Leave it as it is"],
  amendment: ["A member proposes a change", "Do it", "Leave it as it is"],
  outdated: ["Does this still hold?", "It still holds", "Forget it", "Keep it, without its citations"],
};

/** @param {Review} review */
const wording = ({ concern }) => CONCERNS[concern] ?? ["A question", "Accept it", "Forget it"];

/** @returns {View} */
export function review() {
  const [current, queue, spoken] = [h("div"), h("div"), h("p", { class: "unseen", role: "status" })];
  /** @type {Review[]} */
  let open = [];
  /** @type {GetStatusResponse | undefined} */
  let latest;
  /** @type {Map<string, HTMLElement[]>} The diffs behind outdated rules and lessons, by review. */
  let diffs = new Map();
  let [at, isBusy] = [0, false];

  /** @param {number} to */
  function move(to) {
    at = Math.max(0, Math.min(to, open.length - 1));
    const review = open[at];
    const help =
      "Tacit asks here when two learnings disagree, a rule's source has changed, or something is offered as a rule.";
    fill(current, review ? question(review) : h("div", { class: "card" }, empty("Nothing waits for you", help)));
    fill(
      spoken,
      review ? `${at + 1} of ${open.length}. ${wording(review)[0]} ${review.learning?.text}` : "Nothing waits for you.",
    );
    const item = (/** @type {Review} */ { id, concern, learning }, /** @type {number} */ n) =>
      h(
        "li",
        {},
        button([badge(concern), " ", h("span", {}, prose(learning?.text ?? ""))], () => move(at + 1 + n), {
          class: "queued",
          key: id,
        }),
      );
    const next = open.slice(at + 1, at + 1 + UP_NEXT);
    fill(
      queue,
      next.length > 0 &&
        card("Up next", h("span", { class: "tally" }, number(open.length - at - 1)), rows(next.map(item))),
    );
  }

  /** @param {Review} review */
  function question(review) {
    const [title = "", ...labels] = wording(review);
    const { learning, other, wished, concern } = review;
    /** @type {(name: string, learning: Learning | undefined) => HTMLElement | undefined} */
    const party = (name, learning) =>
      learning &&
      row(learning, {
        key: name,
        beside: name && badge(name, "outline"),
        below: ["risk", "harm"].includes(concern) && steps(learning),
      });
    /** @type {(key: string, label: string, run: () => unknown, tone?: string) => HTMLElement} */
    const choice = (key, label, run, tone = "") =>
      button([h("kbd", { "aria-hidden": "true" }, key.toUpperCase()), label], run, {
        key,
        class: tone,
        "aria-keyshortcuts": key,
      });
    const section = card(
      title,
      h("span", { class: "quiet" }, `${number(at + 1)} of ${number(open.length)}`),
      h("p", { class: "reason text" }, sentence(review.reason)),
      rows([
        party(other ? "first" : "", learning),
        party("second", other),
        concern !== "instruction" && party("would become", wished),
      ]),
      review.trials.map(trial),
      diffs.has(review.id) &&
        h(
          "div",
          { class: "inset" },
          diffs.get(review.id)?.map((diff) => diff.cloneNode(true)),
        ),
      h(
        "footer",
        { class: "actions" },
        labels.map((label, n) => choice(String(n + 1), label, () => settle(n), n === 0 ? "primary" : "")),
        open.length > 1 &&
          h(
            "span",
            { class: "actions apart" },
            choice("k", "Back", () => move(at - 1), "plain"),
            choice("j", "Skip", () => move(at + 1), "plain"),
          ),
      ),
    );
    section.dataset.review = review.id;
    return section;
  }

  /** @param {number} choice */
  async function settle(choice) {
    const review = open[at];
    const label = review && wording(review)[choice + 1];
    if (!review?.learning || !label || !latest || isBusy) return;
    const [status, folder] = [latest, folderOf(review.learning, latest)];
    const parties = [review.learning, ...(review.other ? [review.other] : [])];
    isBusy = true;
    await act(async () => {
      const pending = waiting(await call("SettleReview", { folder, id: review.id, verdict: VERDICTS[choice] }));
      if (pending) return pending;
      open = open.filter(({ id }) => id !== review.id);
      move(at);
      const undo = async () => {
        for (const party of parties) await putBack(party, folderOf(party, status));
      };
      // Anchoring anew cannot be taken back.
      return {
        said: `Settled: ${label.toLowerCase()}.`,
        undo: review.concern === "outdated" && choice !== 1 ? undefined : undo,
      };
    });
    isBusy = false;
  }

  return {
    title: "Review",
    element: h(
      "div",
      {},
      heading("Review", "Questions that only you can settle. Press a number to answer."),
      h("div", { class: "stack" }, current, queue),
      spoken,
    ),
    async refresh(status) {
      latest = status;
      const { reviews } = await call("ListReviews", {});
      diffs = await diffsOf(reviews.filter(({ concern }) => concern === "outdated").slice(0, UP_NEXT));
      // The question in view stays in view, or a key would answer another than the one that was read.
      const kept = reviews.findIndex(({ id }) => id === open[at]?.id);
      open = reviews;
      move(kept < 0 ? at : kept);
    },
    press(key) {
      if (key === "j" || key === "k") move(at + (key === "j" ? 1 : -1));
      else if (["1", "2", "3"].includes(key)) settle(Number(key) - 1);
      else return false;
      return true;
    },
  };
}

/** @param {Review[]} reviews */
async function diffsOf(reviews) {
  const diffs = new Map();
  for (const { id, learning } of reviews) {
    const { evidence } = await call("Why", { id: learning?.id });
    diffs.set(
      id,
      evidence.flatMap(({ anchor }) => (anchor?.change ? change(anchor) : [])),
    );
  }
  return diffs;
}
