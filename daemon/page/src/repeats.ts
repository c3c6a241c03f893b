// A double click, or a held Enter, acts once. Its second half would land on whatever had slid into that place.

const CONTROLS = "a, button, label, summary, [type=checkbox]";

function ignore(event: Event) {
  const control = event.target instanceof Element && event.target.closest(CONTROLS);
  if (!control || control.closest("[data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}

export function ignoreRepeats() {
  addEventListener("click", (event) => event.detail > 1 && ignore(event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement) && ignore(event),
    true,
  );
}
