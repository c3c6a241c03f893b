// Shows what outdated a learning, before a person says that it still holds.

import type { Learning } from "../api/messages";
import { vouch } from "../changes/single";
import { Dialog } from "../parts/dialog";
import { Changes, hasChanges } from "../parts/diff";
import { Prose } from "../parts/layout";
import { openDialog } from "../state/dialogs";
import { isOutdated } from "../words";
import { useSeen } from "./conflict";

export const askIfItHolds = (learning: Learning) => openDialog("vouch", <Vouch opened={learning} />);

function Vouch({ opened }: { opened: Learning }) {
  const { learning, why, write, notice } = useSeen(opened);
  return (
    <Dialog
      title="Does this still hold?"
      verb="It still holds"
      content={[learning.revision, why?.sources]}
      isWaiting={!why || !hasChanges(why)}
      submit={async (requestId) => (why ? write(() => vouch({ ...why, learning }, requestId)) : { said: "" })}
    >
      {notice}
      <p class="text" dir="auto">
        <Prose text={learning.text} />
      </p>
      {why && (isOutdated(why.learning) ? <Changes why={why} /> : <p>It is no longer out of date.</p>)}
    </Dialog>
  );
}
