// Gives the keyboard a place to go on from when the element that had the focus goes.

export const focusHeading = () => document.querySelector("h1")?.focus({ preventScroll: true });

export function keepFocus(root: HTMLElement) {
  let last: { element: Element; list?: Element | null; row: number } | undefined;
  root.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element) || target.closest("dialog")) return;
    const item = target.closest("li");
    const list = item?.parentElement;
    last = { element: target, list, row: item && list ? [...list.children].indexOf(item) : 0 };
  });
  new MutationObserver(() => {
    if (!last || last.element.isConnected || document.activeElement !== document.body) return;
    const { list, row } = last;
    const nearest = list?.isConnected && (list.children[row] ?? list.lastElementChild)?.querySelector("a");
    if (nearest) nearest.focus({ preventScroll: true });
    else focusHeading();
  }).observe(root, { childList: true, subtree: true });
}
