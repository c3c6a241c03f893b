// The form that adds a learning, or edits one.

/** @import { GetStatusResponse, Kind, Learning, ReachKind, Scope } from "../../types.js" */
import { call, place } from "../api/calls.js";
import { folderOf, putBack, waiting } from "../changes.js";
import { h } from "../dom.js";
import { MEANINGS, count, isOutdated, word } from "../words.js";
import { ask } from "./dialog.js";
import { field, select } from "./layout.js";

const KINDS = ["KIND_RULE", "KIND_FACT"].map((kind) => [kind, `A ${word(kind)}: ${MEANINGS[kind]?.toLowerCase()}`]);

/** @param {HTMLTextAreaElement} area */
const lines = (area) =>
  area.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** @param {number} masked */
const secrets = (masked) => (masked ? ` ${count(masked, "secret was", "secrets were")} masked.` : "");

/** @type {(status: GetStatusResponse, kind: Kind) => void} */
export function add(status, kind) {
  const form = controls(status, place.folder, { kind });
  const scope = select(
    [
      ["SCOPE_USER", "Mine"],
      ["SCOPE_ORG", "The organisation's: a standard"],
    ],
    "SCOPE_USER",
  );
  ask({
    title: "Remember something",
    body: form.body(field("Owner", scope)),
    verb: "Remember",
    async submit() {
      const statement = { ...form.read(), scope: /** @type {Scope} */ (scope.value) };
      const { learning, outcome, masked } = await call("Remember", { statement });
      const pending = waiting({ learning, outcome });
      if (pending) return pending;
      if (outcome !== "OUTCOME_ADDED") return { said: "Tacit had that already." };
      return {
        said: `Remembered as a ${word(statement.kind)}.${secrets(masked)}`,
        undo: () => call("Forget", { id: learning?.id }),
      };
    },
  });
}

/** @type {(status: GetStatusResponse, before: Learning) => void} */
export function edit(status, before) {
  const [id, folder] = [before.id, folderOf(before, status)];
  const form = controls(status, folder, before);
  const [was, isWithdrawn] = [form.read(), before.freshness === "FRESHNESS_WITHDRAWN"];
  const note = isWithdrawn
    ? "With new words, it no longer cites what is gone."
    : "New words are taken to be about the source as it is now.";
  ask({
    title: "Edit",
    body: [form.body(), isOutdated(before) && h("p", { class: "quiet" }, note)],
    verb: "Save",
    async submit() {
      const now = form.read();
      /** @type {<K extends keyof typeof now>(key: K) => (typeof now)[K] | undefined} */
      const changed = (key) => (JSON.stringify(now[key]) === JSON.stringify(was[key]) ? undefined : now[key]);
      const text = changed("text");
      const cites = isWithdrawn && text !== undefined ? now.cites : changed("cites");
      const revises = text !== undefined && !cites && isOutdated(before);
      if (revises) await call("Confirm", { folder, id, text });
      const rest = { kind: changed("kind"), reach: changed("reach"), bank: changed("bank"), cites: cites && { cites } };
      const { learning, outcome, masked } = await call("Edit", { folder, id, text, ...rest });
      // Anchoring anew cannot be taken back: the old words would then pass for fresh.
      const undo =
        revises || (cites && isOutdated(before)) ? undefined : () => undoEdit(before, folder, cites && was.cites);
      return waiting({ learning, outcome }) ?? { said: `Saved.${secrets(masked)}`, undo };
    },
  });
}

/** @type {(before: Learning, folder: string, cites: string[] | undefined) => Promise<void>} */
async function undoEdit(before, folder, cites) {
  await putBack(before, folder);
  if (cites) await call("Edit", { folder, id: before.id, cites: { cites } });
}

/** @param {GetStatusResponse} status @param {string} folder @param {Partial<Learning>} learning */
function controls({ checkouts }, folder, learning) {
  const project = checkouts.find(({ root }) => root === folder)?.project?.name ?? folder.split("/").at(-1);
  const text = h("textarea", { required: true, rows: 4, autofocus: true, dir: "auto" }, learning.text);
  const kind = select(KINDS, learning.kind ?? "KIND_FACT");
  const bank = h("input", { value: learning.bank, placeholder: "general", spellcheck: "false" });
  const paths = h("textarea", { rows: 2, class: "mono", placeholder: "db/**" }, learning.reach?.paths.join("\n"));
  const cited = learning.cites
    ?.filter(({ tie, freshness }) => tie === "cited" && freshness !== "FRESHNESS_WITHDRAWN")
    .map(({ citation }) => citation);
  const cites = h("textarea", { rows: 2, class: "mono", placeholder: "src/limits.py#retries" }, cited?.join("\n"));

  const reaches = [
    ...(learning.id
      ? []
      : [["REACH_KIND_UNSPECIFIED", folder ? `Everywhere, or in ${project} if it cites code` : "Everywhere"]]),
    ...(learning.id || folder ? [["REACH_KIND_EVERYWHERE", "Everywhere"]] : []),
    ...(folder
      ? [
          ["REACH_KIND_PROJECT", `Only in ${project}`],
          ["REACH_KIND_PATHS", `Only for some files of ${project}`],
        ]
      : []),
    ["REACH_KIND_BANK", "Wherever its bank is in use"],
  ];
  const pathsField = field("Files", paths, "One pattern to a line, as in `.gitignore`.");
  const reach = select(reaches, learning.reach?.kind ?? "", { onchange: () => showPaths() });
  const showPaths = () => (pathsField.hidden = reach.value !== "REACH_KIND_PATHS");
  showPaths();

  return {
    /** @param {HTMLElement[]} more */
    body: (...more) => [
      field("What should agents know?", text),
      field("Kind", kind),
      field("Where it applies", reach),
      pathsField,
      folder &&
        field(
          "What it rests on",
          cites,
          "Optional. One `PATH`, `PATH#NAME` or `PATH:10-20` to a line. It goes out of date when that changes.",
        ),
      h("div", { class: "pair" }, field("Bank", bank), more),
    ],
    read: () => ({
      text: text.value,
      kind: /** @type {Kind} */ (kind.value),
      reach: { kind: /** @type {ReachKind} */ (reach.value), paths: pathsField.hidden ? [] : lines(paths) },
      bank: bank.value.trim() || (learning.id && "general"),
      cites: lines(cites),
    }),
  };
}
