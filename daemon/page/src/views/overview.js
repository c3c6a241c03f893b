// What was learned lately, what has gone out of date, what it is all worth, and whether all is well.

/** @import { Child, DiagnoseResponse, GetStatsResponse, GetStatusResponse, Use, View } from "../../types.js" */
import { call } from "../api/calls.js";
import { fill, h } from "../dom.js";
import { add } from "../parts/editor.js";
import { button, card, empty, heading, link, meta, prose, time } from "../parts/layout.js";
import { row, rows } from "../parts/learning.js";
import { worth } from "../parts/worth.js";
import { count, number, sentence } from "../words.js";

const SHOWN = 5;
/** The statistics read every receipt and observation, and the diagnosis runs the model. */
const SLOW_EVERY = 10_000;
/** They also wait this many times as long as they took, so that a large memory does not keep the daemon busy. */
const SLOW_REST = 30;

/** @returns {View} */
export function overview() {
  const [health, tiles, lately, outdated, helped, counts] = [
    h("div"),
    h("div", { class: "tiles" }),
    h("div"),
    h("div"),
    h("div"),
    h("div", { class: "columns worth" }),
  ];
  /** @type {GetStatusResponse | undefined} */
  let latest;
  /** @type {DiagnoseResponse | undefined} */
  let diagnosis;
  let slowDue = 0;
  let shownStats = "";
  const remember = (/** @type {string} */ label, tone = "") =>
    button(label, () => latest && add(latest, "KIND_FACT"), { class: tone });

  async function refreshSlowParts() {
    const began = performance.now();
    slowDue = Infinity;
    const [stats, found] = await Promise.all([call("GetStats", {}), call("Diagnose", {})]);
    slowDue = began + Math.max(SLOW_EVERY, SLOW_REST * (performance.now() - began));
    diagnosis = found;
    if (latest) fill(health, wellness(latest, diagnosis));
    fill(helped, fixes(stats));
    // Drawing the same counts again would close a list that was opened.
    if (JSON.stringify(stats) !== shownStats) fill(counts, worth(stats));
    shownStats = JSON.stringify(stats);
  }

  return {
    title: "Overview",
    polls: true,
    element: h(
      "div",
      {},
      heading(
        "Overview",
        "What your agents know, and whether it still holds.",
        remember("Remember something", "primary"),
      ),
      health,
      tiles,
      h("div", { class: "columns" }, lately, h("div", { class: "stack" }, outdated, helped)),
      counts,
    ),
    async refresh(status) {
      latest = status;
      const page = { newestFirst: true, pageSize: SHOWN };
      const [newest, stale] = await Promise.all([
        call("ListLearnings", { ...page, pageSize: SHOWN + 2 }),
        status.stale > 0 ? call("ListLearnings", { ...page, outdated: true }) : { learnings: [] },
      ]);
      const staleKind = stale.learnings.some(({ kind }) => kind === "KIND_FACT") || !status.stale ? "facts" : "rules";
      fill(health, wellness(status, diagnosis));
      fill(tiles, [
        tile("rules", "Rules", status.rules),
        tile("facts", "Facts", status.learnings - status.rules),
        tile(`${staleKind}?freshness=outdated`, "Out of date", status.stale, "warn"),
        tile("review", "To review", status.reviews, "accent"),
      ]);
      const start = "Correct your agent as you work, and it is kept here. Or tell Tacit something yourself.";
      const learned = rows(newest.learnings.map((learning) => row(learning)));
      fill(lately, card("Learned lately", null, learned || empty("Nothing yet", start, remember("Add the first"))));
      const fresh = empty("Nothing is out of date", "When the code that a learning cites changes, it shows up here.");
      fill(outdated, card("Out of date", null, rows(stale.learnings.map((learning) => row(learning))) || fresh));
      // Not awaited, so that the next change shows without waiting for these.
      if (performance.now() >= slowDue) refreshSlowParts().catch(() => (slowDue = 0));
    },
  };
}

/** @type {(path: string, label: string, amount: number, tone?: string) => HTMLElement} */
function tile(path, label, amount, tone = "") {
  return link(path, [h("strong", {}, number(amount)), " ", h("span", {}, label)], {
    class: `tile ${amount ? tone : ""}`,
  });
}

/** @type {(status: GetStatusResponse, diagnosis: DiagnoseResponse | undefined) => HTMLElement} */
function wellness({ problems, consent, model, pending }, diagnosis) {
  const unwatched =
    diagnosis?.unwatchedFolders &&
    `${count(diagnosis.unwatchedFolders, "folder")} cannot be watched; \`tacit doctor\` says why`;
  const faults = [...problems, diagnosis?.modelProblem, diagnosis?.assessorProblem, unwatched].flatMap(
    (fault) => fault || [],
  );
  const off = consent.filter(({ on }) => !on).map((one) => WHILE_OFF[one.switch] ?? "");
  const [tone, title] = faults.length
    ? ["bad", "Something needs mending"]
    : off.length
      ? ["warn", "Tacit is partly off"]
      : ["good", "All is well"];
  const agents = diagnosis?.agents.map(({ agent, lastTurn, lastToolCall }) => [
    `${agent} last called `,
    time(lastTurn ?? lastToolCall),
  ]);
  /** @type {Child[]} */
  const notes = [
    ...faults.map((fault) => prose(sentence(fault))),
    off.length > 0 && [off.join(" "), " ", link("settings", "Open the settings")],
  ];
  return h(
    "section",
    { class: `notice ${tone}`, "aria-label": "Health" },
    h("strong", {}, title),
    notes.map((note) => note && h("p", {}, note)),
    meta(
      model ? "Searching by keyword and meaning" : "Searching by keyword only",
      pending > 0 && `${number(pending)} still to do in the background`,
      ...(agents?.length === 0 ? [prose("No agent has called yet: `tacit connect` adds one")] : (agents ?? [])),
    ),
  );
}

/** @type {Record<string, string>} */
const WHILE_OFF = {
  SWITCH_REMEMBER: "Nothing is kept from conversations.",
  SWITCH_CURATE: "Nothing is learned from what happens.",
  SWITCH_USE: "Agents are given nothing.",
};

/** @param {GetStatsResponse} stats */
function fixes({ fixes, requests, withReferences }) {
  const item = (/** @type {Use} */ { learning, given, worked, failed }) => {
    const record = [
      `Given ${count(given, "time")}`,
      worked > 0 && `worked in ${number(worked)}`,
      failed > 0 && `failed in ${number(failed)}`,
    ];
    return (
      learning &&
      row(learning, {
        below: h("p", { class: worked > failed ? "record good" : "record" }, record.filter(Boolean).join(", ")),
      })
    );
  };
  const best = fixes.toSorted((a, b) => b.worked - b.failed - (a.worked - a.failed)).slice(0, SHOWN);
  const none = empty(
    "No fix has been given yet",
    "When a command fails in a way that Tacit has seen, the agent gets the fix before it retries.",
  );
  const usage = requests > 0 && meta(count(requests, "request"), `${number(withReferences)} got a reference`);
  return card(
    "Fixes that helped",
    h("span", { class: "quiet" }, "30 days"),
    rows(best.map(item)) || none,
    usage && h("footer", {}, usage),
  );
}
