// The dialog that is showing, and those that were left with something typed in them.

import type { VNode } from "preact";

import { Store } from "./store";

/** By name. One that is set aside stays here, so that its component keeps its state. */
export const dialogs = new Store<ReadonlyMap<string, VNode>>(new Map());
export const showing = new Store<string | undefined>(undefined);

/** If one of this name was set aside, it comes back as it was left. */
export function openDialog(name: string, dialog: VNode) {
  if (!dialogs.value.has(name)) dialogs.set(new Map(dialogs.value).set(name, dialog));
  showing.set(name);
}

export function closeDialog(name: string) {
  dialogs.set(new Map([...dialogs.value].filter(([other]) => other !== name)));
  if (showing.value === name) showing.set(undefined);
}
