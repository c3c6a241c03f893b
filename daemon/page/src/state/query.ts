// What a component reads from the daemon. It is read again whenever something may have changed.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { type Failure, failureOf } from "../api/failure";
import { refreshStatus } from "./status";
import { Store } from "./store";

const POLL = 2_000;

/** How many queries have no answer yet for what they now ask. */
export const loading = new Store(0);
/** The reads that the daemon has refused, by who asked. */
export const refusals = new Store<ReadonlyMap<unknown, Failure>>(new Map());

const reloads = new Set<() => Promise<void>>();

function setRefusal(owner: unknown, failure?: Failure) {
  const next = new Map(refusals.value);
  if (failure) next.set(owner, failure);
  else if (!next.delete(owner)) return;
  refusals.set(next);
}

/** Reads everything that is shown again. It never fails: the frame says so if the daemon is away, or refuses. */
export async function refresh() {
  try {
    await refreshStatus();
    setRefusal(refresh);
  } catch (error) {
    const failure = failureOf(error);
    if (failure.isUnanswered) return;
    setRefusal(refresh, failure);
  }
  await Promise.all(Array.from(reloads, (reload) => reload()));
}

interface Options {
  /** How long the key has to stay the same before it is asked, for one that is being typed. */
  pause?: number;
  /** Keeps the first answer for each key. */
  once?: boolean;
}

/**
 * `key` names what `load` asks for. After it changes, `data` is the earlier key's until `isCurrent` is true again.
 * An answer never replaces one that was asked for later.
 */
export function useQuery<T>(key: string, load: () => Promise<T>, { pause = 0, once = false }: Options = {}) {
  const [answer, setAnswer] = useState<{ key: string; data?: T }>();
  const latest = useRef({ load, pause });
  latest.current = { load, pause };

  useLayoutEffect(() => {
    let [asked, answered] = [0, 0];
    async function reload() {
      if (once && answered > 0) return;
      const turn = ++asked;
      try {
        const data = await latest.current.load();
        if (turn < answered) return;
        answered = turn;
        setAnswer({ key, data });
        setRefusal(reload);
      } catch (error) {
        const failure = failureOf(error);
        if (turn < answered || failure.isUnanswered) return;
        setAnswer((earlier) => (earlier?.key === key ? earlier : { key }));
        setRefusal(reload, failure);
      }
    }
    function begin() {
      reloads.add(reload);
      void reload();
    }
    const timer = latest.current.pause > 0 ? setTimeout(begin, latest.current.pause) : undefined;
    if (timer === undefined) begin();
    return () => {
      answered = Infinity;
      clearTimeout(timer);
      reloads.delete(reload);
      setRefusal(reload);
    };
  }, [key, once]);

  const isCurrent = answer?.key === key;
  useLayoutEffect(() => {
    if (isCurrent) return;
    loading.set(loading.value + 1);
    return () => loading.set(loading.value - 1);
  }, [isCurrent]);

  return { data: answer?.data, isCurrent };
}

/** For what changes without an event, such as receipts and the outbox. */
export function usePolling(isWanted = true) {
  useEffect(() => {
    if (!isWanted) return;
    let running: Promise<unknown> | undefined;
    const timer = setInterval(() => {
      if (!document.hidden) running ??= refresh().then(() => (running = undefined));
    }, POLL);
    return () => clearInterval(timer);
  }, [isWanted]);
}
