// What can be done about the document that a list is narrowed to.

import { listAll } from "../../api/learnings";
import type { KnownDocument, Learning } from "../../api/messages";
import { sources } from "../../api/services";
import { editAll } from "../../changes/batch";
import { Action } from "../../parts/controls";
import { act } from "../../state/actions";
import { place } from "../../state/place";
import { rootOf } from "../../state/status";
import { count, joined, number, sentence } from "../../words";

export function DocumentBar({
  project,
  path,
  documents,
}: {
  project: string;
  path: string;
  documents: KnownDocument[];
}) {
  // One that is studied is not listed once nothing of it is active.
  const { learnings: active = 0, studied = true } =
    documents.find((one) => one.project?.id === project && one.path === path) ?? {};
  const root = rootOf(project);

  function forgetAll() {
    let learnings: Learning[] | undefined;
    act(async (requestId) => {
      // A second try has to send the same items.
      learnings ??= await listAll({ project, document: path });
      const change = { case: "forget", value: true } as const;
      return (await editAll({ folder: root ?? place.value, learnings, change, verb: "Forgot" }, requestId)).done;
    });
  }

  function setStudied(folder: string, stop: boolean) {
    act(async () => {
      const [document] = (await sources.study({ folder, paths: [path], stop })).documents;
      if (stop) return { said: `\`${path}\` is no longer studied. What was learned from it stays.` };
      if (document?.problem) return { said: `\`${path}\` could not be studied. ${sentence(document.problem)}` };
      return { said: `\`${path}\` is studied again. Learned ${count(document?.learned ?? 0, "new fact")}.` };
    });
  }

  return (
    <section class="card row document" aria-label="The document">
      <div>
        <code>{path}</code>
        <p class="quiet">
          {joined([
            `${count(active, "learning is", "learnings are")} in use from it.`,
            studied ? "It is studied again when it changes." : "It is not studied.",
          ])}
        </p>
      </div>
      <div class="beside">
        {root && <Action onClick={() => setStudied(root, studied)}>{studied ? "Stop studying" : "Study again"}</Action>}
        {active > 0 && <Action onClick={forgetAll}>Forget all {number(active)}</Action>}
      </div>
    </section>
  );
}
