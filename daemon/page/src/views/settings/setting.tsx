// One line of the settings.

import type { ComponentChildren } from "preact";

import { Action } from "../../parts/controls";
import { type Parent, Prose } from "../../parts/layout";

export function Setting({ name, about, children }: Parent & { name: string; about: ComponentChildren }) {
  return (
    <li class="row">
      <div>
        <strong>{name}</strong>
        <p class="quiet text">{typeof about === "string" ? <Prose text={about} /> : about}</p>
      </div>
      {children && <div class="beside">{children}</div>}
    </li>
  );
}

export function Toggle({ name, isOn, flip }: { name: string; isOn: boolean; flip: () => void }) {
  return (
    <Action role="switch" aria-checked={isOn} aria-label={name} onClick={flip}>
      <span aria-hidden="true">{isOn ? "On" : "Off"}</span>
    </Action>
  );
}
