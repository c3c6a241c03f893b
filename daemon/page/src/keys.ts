// The keyboard shortcuts.

import { useLayoutEffect } from "preact/hooks";

import { Kind } from "./api/messages";
import { add } from "./dialogs/add";
import { askToUndoLast } from "./dialogs/undo-last";
import { lastDone, undo } from "./state/actions";
import { showing } from "./state/dialogs";
import { route } from "./state/route";
import { Store } from "./state/store";

type Keys = Partial<Record<string, () => void>>;

export const hasShortcuts = new Store(localStorage.getItem("shortcuts") !== "off");
hasShortcuts.subscribe((isOn) => localStorage.setItem("shortcuts", isOn ? "on" : "off"));

const EVERYWHERE: Keys = {
  n: () => add(route.value.view === "rules" ? Kind.RULE : Kind.FACT),
  u: () => (lastDone.value?.undo ? undo(lastDone.value) : askToUndoLast()),
};

let ofView: Keys = {};

/** The keys of the view that is showing. */
export function useKeys(keys: Keys) {
  useLayoutEffect(() => {
    ofView = keys;
    return () => {
      if (ofView === keys) ofView = {};
    };
  });
}

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTyping = target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select");
    if (isTyping || showing.value || event.ctrlKey || event.metaKey || event.altKey || !hasShortcuts.value) return;
    // A key that is held down may move, but must not answer one question after another.
    if (event.repeat && key !== "j" && key !== "k") return;
    const run = ofView[key] ?? EVERYWHERE[key];
    if (!run) return;
    event.preventDefault();
    run();
  });
}
