// Buttons and form fields. Each shows the value that it is given, and only that.

import type { AriaAttributes } from "preact";

import { isBusy } from "../state/actions";
import { useStore } from "../state/store";
import { type Parent, Prose } from "./layout";

interface ButtonProps extends Parent, AriaAttributes {
  onClick: () => void;
  id?: string;
  class?: string;
  role?: "switch";
  autofocus?: boolean;
}

export function Button({ onClick, ...rest }: ButtonProps) {
  return <button type="button" onClick={() => onClick()} {...rest} />;
}

/** A button that changes something. It is inert while another change is under way, and keeps the focus. */
export function Action({ onClick, ...rest }: ButtonProps) {
  const isInert = useStore(isBusy);
  return <Button aria-disabled={isInert || undefined} onClick={() => isBusy.value || onClick()} {...rest} />;
}

export function Field({ label, help, children }: Parent & { label: string; help?: string }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {help && (
        <small>
          <Prose text={help} />
        </small>
      )}
    </label>
  );
}

interface MenuProps<T> {
  label?: string;
  /** Each is a value and its label. */
  options: (readonly [T, string])[];
  value: T;
  onChange: (value: T) => void;
}

/** A menu whose label is not shown. */
export function Menu<T extends string | number>({ label, options, value, onChange }: MenuProps<T>) {
  function choose(menu: HTMLSelectElement) {
    const chosen = options[menu.selectedIndex];
    // It moves when the owner of the value has taken the new one.
    menu.value = String(value);
    if (chosen) onChange(chosen[0]);
  }
  return (
    <select aria-label={label} value={String(value)} onChange={({ currentTarget }) => choose(currentTarget)}>
      {options.map(([value, name]) => (
        <option key={value} value={String(value)}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function Select<T extends string | number>({ label, ...menu }: MenuProps<T> & { label: string }) {
  return (
    <Field label={label}>
      <Menu {...menu} />
    </Field>
  );
}

interface TextProps {
  label: string;
  value: string;
  onInput: (value: string) => void;
  help?: string;
  placeholder?: string;
  required?: boolean;
  autofocus?: boolean;
  /** Set for more than one line. */
  rows?: number;
  /** It holds code or paths. */
  mono?: boolean;
}

export function Text({ label, help, rows, mono, onInput, ...rest }: TextProps) {
  const shared = {
    ...rest,
    class: mono ? "mono" : undefined,
    spellcheck: !mono,
    dir: "auto" as const,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onInput(currentTarget.value),
  };
  return (
    <Field label={label} help={help}>
      {rows ? <textarea rows={rows} {...shared} /> : <input type="text" {...shared} />}
    </Field>
  );
}

interface CheckProps extends Parent {
  checked: boolean;
  onChange: (checked: boolean) => void;
  /** For one with no words beside it. */
  label?: string;
}

export function Check({ checked, onChange, label, children }: CheckProps) {
  return (
    <label class="check">
      <input
        type="checkbox"
        aria-label={label}
        checked={checked}
        onChange={({ currentTarget }) => onChange(currentTarget.checked)}
      />
      {children && <span>{children}</span>}
    </label>
  );
}
