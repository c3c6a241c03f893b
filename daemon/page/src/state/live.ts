// Keeps the page in step with the daemon, and finds it again after a stop.

import { isTrusted, trust } from "../api/access";
import { cutOff, failureOf } from "../api/failure";
import { events } from "../api/services";
import { refresh } from "./query";
import { Store } from "./store";

const BETWEEN_REFRESHES = 150;
const BETWEEN_ATTEMPTS = 1_000;
const WITHOUT_EVENTS = 30_000;

export const connection = new Store<"connecting" | "live" | "away" | "locked">("connecting");

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Subscribes, refreshes, and hangs up at the first event. So nothing is missed, and a burst of 100,000 events costs a
 * few refreshes and no more. A hidden tab holds no connection, since a browser has only six for one server.
 */
export async function follow() {
  for (;;) {
    const [hangUp, done] = [new AbortController(), new AbortController()];
    const woken = new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { signal: done.signal }),
    );
    try {
      await trust();
      const stream = events.subscribe({ fromNow: true }, { signal: hangUp.signal })[Symbol.asyncIterator]();
      if ((await stream.next()).done) throw cutOff();
      connection.set("live");
      await refresh();
      if (document.hidden) {
        hangUp.abort();
        // It would not notice the daemon going.
        isTrusted.set(false);
        await woken;
      } else {
        await Promise.race([woken, stream.next(), sleep(WITHOUT_EVENTS)]);
        hangUp.abort();
      }
      await sleep(BETWEEN_REFRESHES);
    } catch (error) {
      isTrusted.set(false);
      connection.set(failureOf(error).reason === "LOCKED" ? "locked" : "away");
      await sleep(BETWEEN_ATTEMPTS);
    } finally {
      hangUp.abort();
      done.abort();
    }
  }
}
