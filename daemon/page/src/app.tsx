// The frame, and in it the view that the address names.

import type { ComponentType } from "preact";

import { Dialogs } from "./parts/dialog";
import { Empty, Heading, Prose } from "./parts/layout";
import { Sidebar } from "./parts/sidebar";
import { Stage } from "./parts/stage";
import { Toast } from "./parts/toast";
import { connection } from "./state/live";
import { refusals, usePolling } from "./state/query";
import { type Route, route } from "./state/route";
import { status } from "./state/status";
import { useStore } from "./state/store";
import { Conversation } from "./views/conversation";
import { Graph } from "./views/graph";
import { LearningView } from "./views/learning";
import { List } from "./views/list";
import { Overview } from "./views/overview";
import { Receipts } from "./views/receipts";
import { ReviewQueue } from "./views/review";
import { Settings } from "./views/settings";
import { Trial } from "./views/trial";
import { count } from "./words";

const VIEWS = new Map<string, ComponentType<Route>>([
  ["rules", List],
  ["facts", List],
  ["learnings", List],
  ["learning", LearningView],
  ["review", ReviewQueue],
  ["receipts", Receipts],
  ["conversation", Conversation],
  ["try", Trial],
  ["graph", Graph],
  ["settings", Settings],
]);

const AWAY =
  "Tacit is not running, or has closed this page, so what you see may be out of date. It reconnects by itself after `tacit start`.";

export function App() {
  const [state, current, { version, pending, outbox }] = [useStore(connection), useStore(route), useStore(status)];
  const messages = new Set(Array.from(useStore(refusals).values(), ({ message }) => message));
  const View = VIEWS.get(current.view) ?? Overview;
  usePolling(pending > 0 || outbox > 0);
  return (
    <div id="frame" data-state={state}>
      <Sidebar />
      <main>
        <div id="connection" role="status">
          {state === "away" && (
            <p class="notice warn">
              <Prose text={AWAY} />
            </p>
          )}
        </div>
        <div id="failure" role="alert">
          {Array.from(messages, (message) => (
            <p key={message} class="notice bad">
              <Prose text={message} />
            </p>
          ))}
        </div>
        {state === "locked" ? (
          <div id="locked">
            <Heading title="Locked" />
            <Empty
              title="This page needs a link from Tacit"
              help="Run `tacit ui` for a link that lets this browser in. A link works once, within ten minutes."
            />
          </div>
        ) : (
          <>
            {outbox > 0 && (
              <p id="outbox" class="notice warn">
                <Prose
                  text={`${count(outbox, "change is", "changes are")} in the outbox, not with the team. \`tacit team\` shows why.`}
                />
              </p>
            )}
            <Stage entry={current.entry} isReady={version !== ""}>
              <View key={`${current.view}/${current.id}`} {...current} />
            </Stage>
          </>
        )}
        <Toast />
      </main>
      <Dialogs />
    </div>
  );
}
