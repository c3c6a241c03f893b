// Asks before taking back a write that no toast tells of, which may be old or from elsewhere.

import { knowledge } from "../api/services";
import { Dialog } from "../parts/dialog";
import { Meta, Prose, Rows, Time } from "../parts/layout";
import { Row } from "../parts/learning";
import { act, undone } from "../state/actions";
import { openDialog, showing } from "../state/dialogs";
import { place } from "../state/place";
import { channel, sentence } from "../words";

const SHOWN = 3;

export function askToUndoLast() {
  act(async () => {
    const folder = place.value;
    const last = await knowledge.undo({ folder, dryRun: true });
    async function submit(requestId: string) {
      const { queued } = await knowledge.undo({ folder, requestId, write: { case: "action", value: last.action } });
      return undone(queued);
    }
    if (showing.value) return undefined;
    openDialog(
      "undo",
      <Dialog title="Undo your last change?" verb="Undo it" submit={submit}>
        <div>
          <p class="text">
            <Prose text={sentence(last.summary)} />
          </p>
          <Meta>
            <Time at={last.time} />
            {channel(last.channel)}
          </Meta>
        </div>
        <Rows>
          {last.learnings.slice(0, SHOWN).map((learning) => (
            <Row key={learning.id} learning={learning} />
          ))}
        </Rows>
      </Dialog>,
    );
    return undefined;
  });
}
