// Says what an action did or why it failed, and offers to undo it.

import { lastDone, lastFailure, undo } from "../state/actions";
import { useStore } from "../state/store";
import { Action, Button } from "./controls";
import { Prose } from "./layout";

export function Toast() {
  const [done, failed] = [useStore(lastDone), useStore(lastFailure)];
  return (
    <div id="toast" role="status">
      {failed && (
        <div class="toast failed" role="alert">
          <p>
            <Prose text={failed.failure.message} />
          </p>
          {failed.retry && <Action onClick={failed.retry}>Try again</Action>}
          <Dismiss onClick={() => lastFailure.set(undefined)} />
        </div>
      )}
      {done && (
        <div class="toast" key={done}>
          <p>
            <Prose text={done.said} />
          </p>
          {done.offer && <Button onClick={done.offer.run}>{done.offer.label}</Button>}
          {done.undo && (
            <Action onClick={() => undo(done)} aria-keyshortcuts="u">
              Undo<kbd aria-hidden="true">U</kbd>
            </Action>
          )}
          <Dismiss onClick={() => lastDone.set(undefined)} />
        </div>
      )}
    </div>
  );
}

function Dismiss({ onClick }: { onClick: () => void }) {
  return (
    <Button class="close" aria-label="Dismiss" onClick={onClick}>
      ×
    </Button>
  );
}
