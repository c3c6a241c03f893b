// The address, and what each entry of the browser's history remembers so that Back returns to the same place.

import { useLayoutEffect, useState } from "preact/hooks";

import { enter } from "../api/access";
import { place } from "./place";
import { Store } from "./store";

/** `#/VIEW/ID?QUERY`. */
export interface Route {
  view: string;
  id: string;
  query: URLSearchParams;
  /** Names the entry of the history. */
  entry: string;
}

const MOST_ENTRIES = 50;
const remembered = new Map<string, Map<string, unknown>>();

function memoryOf(entry: string) {
  const memory = remembered.get(entry) ?? new Map<string, unknown>();
  remembered.set(entry, memory);
  for (const old of [...remembered.keys()].slice(0, -MOST_ENTRIES)) remembered.delete(old);
  return memory;
}

function read(): Route {
  const [, view = "", id = "", query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  if (typeof history.state !== "string") history.replaceState(crypto.randomUUID(), "");
  return { view, id, query: new URLSearchParams(query), entry: history.state as string };
}

export const route = new Store(read());

async function arrive() {
  const { view, id } = read();
  if (view === "enter") {
    place.set((await enter(id)) ?? place.value);
    // The ticket is spent, and has no place in the history.
    history.replaceState(null, "", "#/");
  }
  route.set(read());
}

export function startRouting() {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => {
    memoryOf(route.value.entry).set("scroll", scrollY);
    void arrive();
  });
  return arrive();
}

/** How far the page was scrolled when this entry was last left. */
export const scrollOf = (entry: string) => memoryOf(entry).get("scroll") as number | undefined;

/** The current view's path with some parameters changed. An empty one is dropped. */
export function pathWith(changes: Record<string, string>) {
  const { view, query } = route.value;
  const kept = Object.entries({ ...Object.fromEntries(query), ...changes }).filter(([, value]) => value);
  return kept.length > 0 ? `${view}?${new URLSearchParams(kept).toString()}` : view;
}

/** Changes the address in place, so that it can be bookmarked and gone back to. */
export function setParameters(changes: Record<string, string>) {
  history.replaceState(history.state, "", `#/${pathWith(changes)}`);
  route.set(read());
}

/** Like `useState`, but Back brings the value back. */
export function useRemembered<T>(name: string, initial: T) {
  const state = useState(() => (memoryOf(route.value.entry).get(name) as T | undefined) ?? initial);
  const [value] = state;
  useLayoutEffect(() => void memoryOf(route.value.entry).set(name, value));
  return state;
}
