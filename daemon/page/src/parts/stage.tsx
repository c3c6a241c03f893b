// Holds the view. A new one starts at its top, and one that is gone back to starts where it was left.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { focusHeading } from "../focus";
import { loading } from "../state/query";
import { scrollOf } from "../state/route";
import { useStore } from "../state/store";

export function Stage({ entry, isReady, children }: { entry: string; isReady: boolean; children: ComponentChildren }) {
  const isBusy = useStore(loading) > 0 || !isReady;
  const shown = useRef(entry);
  const wanted = useRef<number | undefined>(undefined);
  useLayoutEffect(() => {
    if (shown.current !== entry) {
      shown.current = entry;
      wanted.current = scrollOf(entry);
      scrollTo(0, 0);
      focusHeading();
    }
    // The page is long enough only once the view is filled.
    if (wanted.current !== undefined && loading.value === 0) {
      scrollTo(0, wanted.current);
      wanted.current = undefined;
    }
  });
  return (
    <div id="view" aria-busy={isBusy || undefined}>
      {isReady && children}
    </div>
  );
}
