// What has happened to a learning since a dialog opened with it.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Failure, failureOf } from "../api/failure";
import { type Why, why } from "../api/learnings";
import { Kind, type Learning, Status } from "../api/messages";
import { Prose, Terms } from "../parts/layout";
import { useQuery } from "../state/query";
import { capital, isOutdated, reach, word } from "../words";

/**
 * The learning and the diff that a dialog shows, and that its write names. They do not follow the daemon: they move on
 * only when a write has been refused because of them, so that the person sees the change before it counts as seen.
 */
export function useSeen(opened: Learning) {
  const [conflict, setConflict] = useState<{ before: Learning; now: Why }>();
  const first = useQuery("", async () => (isOutdated(opened) ? why(opened) : undefined), { once: true });
  const learning = conflict?.now.learning ?? opened;

  /** Runs a write. `onConflict` is given the learning as it is now. */
  async function write<T>(send: () => Promise<T>, onConflict?: (now: Learning) => void) {
    try {
      return await send();
    } catch (error) {
      const { isConflict, reason } = failureOf(error);
      if (!isConflict) throw error;
      const now = await why(learning);
      setConflict({ before: learning, now });
      onConflict?.(now.learning);
      const subject =
        reason === "SOURCES_CHANGED" ? "What it rests on has changed again" : "It has been changed elsewhere";
      throw new Failure(
        reason,
        `${subject}, so nothing was saved. Look at the change, and try again if you still want to.`,
      );
    }
  }
  return {
    learning,
    why: conflict?.now ?? first.data,
    write,
    notice: conflict && <Conflict key={conflict} before={conflict.before} now={conflict.now.learning} />,
  };
}

const ASPECTS: [string, (learning: Learning) => string][] = [
  ["Words", ({ text }) => text],
  ["Kind", ({ kind }) => capital(word(Kind, kind))],
  ["Status", ({ status }) => capital(word(Status, status))],
  ["Reach", (learning) => capital(reach(learning))],
  ["Bank", ({ bank }) => bank],
  ["Rests on", ({ cites }) => cites.map(({ citation }) => `\`${citation}\``).join(", ") || "Nothing"],
  [
    "Guards",
    ({ guards }) =>
      guards.map(({ description, paused }) => capital(description) + (paused ? " (paused)" : "")).join("\n") || "None",
  ],
];

function Conflict({ before, now }: { before: Learning; now: Learning }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    element.current?.scrollIntoView({ block: "nearest" });
  }, []);
  const changed = ASPECTS.filter(([, read]) => read(before) !== read(now));
  if (changed.length === 0) return null;
  return (
    <div ref={element} class="notice warn conflict">
      <strong>As it is now</strong>
      <Terms
        entries={changed.map(([name, read]) => [
          name,
          <span key={name} class="text">
            <Prose text={read(now)} />
          </span>,
        ])}
      />
    </div>
  );
}
