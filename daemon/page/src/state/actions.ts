// Runs what a person asks for, one thing at a time, and keeps what came of it for the toast.

import { isTrusted } from "../api/access";
import { type Failure, failureOf } from "../api/failure";
import { knowledge } from "../api/services";
import { place } from "./place";
import { refresh } from "./query";
import { Store } from "./store";

/** What an action did. */
export interface Done {
  said: string;
  /** The write's `request_id`, if it changed something that the daemon can take back. */
  undo?: string;
  onUndone?: () => void;
  /** A way to go on. */
  offer?: { label: string; run: () => void };
}

export const isBusy = new Store(false);
/** It stays until the next one, or until it is dismissed: a screen reader's user needs time to reach Undo. */
export const lastDone = new Store<Done | undefined>(undefined);
export const lastFailure = new Store<{ failure: Failure; retry?: () => void } | undefined>(undefined);

isTrusted.subscribe((isBack) => {
  if (isBack && lastFailure.value?.failure.wasNotSent) lastFailure.set(undefined);
});

export function announce(done: Done) {
  lastFailure.set(undefined);
  lastDone.set(done);
}

/**
 * Does nothing while another action runs. It lasts until the page shows the result, so that the next one is not taken
 * on old values. If the answer is lost, trying again sends the same `requestId`.
 */
export function act(action: (requestId: string) => Promise<Done | undefined>, requestId: string = crypto.randomUUID()) {
  if (isBusy.value) return;
  isBusy.set(true);
  lastFailure.set(undefined);
  void (async () => {
    try {
      const done = await action(requestId);
      await refresh();
      if (done) announce(done);
    } catch (error) {
      const failure = failureOf(error);
      if (!failure.isUnanswered) await refresh();
      lastFailure.set({ failure, retry: failure.reason === "CUT_OFF" ? () => act(action, requestId) : undefined });
    } finally {
      isBusy.set(false);
    }
  })();
}

export const undone = (queued: boolean): Done => ({
  said: queued ? "Undone, once the team's server is reached." : "Undone.",
});

/** The offer stays while the daemon is away, and goes once it has refused for good. */
export function undo(done: Done) {
  const { undo: write } = done;
  if (!write) return;
  act(async (requestId) => {
    try {
      const { queued } = await knowledge.undo({
        folder: place.value,
        requestId,
        write: { case: "ofRequest", value: write },
      });
      done.onUndone?.();
      return undone(queued);
    } catch (error) {
      if (["CHANGED_SINCE", "NOTHING_TO_UNDO"].includes(failureOf(error).reason)) lastDone.set(undefined);
      throw error;
    }
  }, `undo-${write}`);
}
