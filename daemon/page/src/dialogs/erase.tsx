// Asks before a learning is erased.

import { Kind, type Learning } from "../api/messages";
import { knowledge } from "../api/services";
import { Dialog } from "../parts/dialog";
import { openDialog } from "../state/dialogs";

export function erase({ id, kind }: Learning) {
  async function submit() {
    const { queued } = await knowledge.erase({ id });
    location.hash = kind === Kind.RULE ? "#/rules" : "#/facts";
    return { said: queued ? "It is erased when the team's server is reached." : "Erased." };
  }
  openDialog(
    "erase",
    <Dialog title="Erase this for good?" verb="Erase" tone="danger" submit={submit}>
      <p>
        Its text is removed from Tacit's files. This cannot be undone, and what agents were sent cannot be pulled back.
      </p>
    </Dialog>,
  );
}
