// The pieces that every view is made of.

import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { type ComponentChildren, Fragment, toChildArray } from "preact";
import { useLayoutEffect } from "preact/hooks";

import { number, sentence, when } from "../words";

export interface Parent {
  children?: ComponentChildren;
}

export type Tone = "" | "accent" | "good" | "warn" | "bad" | "outline";

export function Heading({ title, about, children }: Parent & { title: string; about?: string }) {
  useLayoutEffect(() => {
    document.title = `${title} · Tacit`;
  }, [title]);
  return (
    <header class="heading">
      <div>
        <h1 tabIndex={-1}>{title}</h1>
        {about && <p>{about}</p>}
      </div>
      {children}
    </header>
  );
}

export function Card({
  title,
  aside,
  tone = "",
  children,
}: Parent & { title: string; aside?: ComponentChildren; tone?: Tone }) {
  return (
    <section class={`card ${tone}`}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, help, children }: Parent & { title: string; help: string }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>
        <Prose text={help} />
      </p>
      {children}
    </div>
  );
}

/** A list, or `none` if it would be empty. */
export function Rows({ none, children }: Parent & { none?: ComponentChildren }) {
  return toChildArray(children).length > 0 ? <ul class="rows">{children}</ul> : <>{none}</>;
}

/** Sets what is between two backticks as code. It is all still text. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, n) => (n % 2 ? <code key={n}>{part}</code> : part))}</>;
}

/** What the daemon has to say beside an answer. */
export function Notices({ notices }: { notices: string[] }) {
  return (
    <>
      {notices.map((notice) => (
        <p key={notice} class="notice warn">
          <Prose text={sentence(notice)} />
        </p>
      ))}
    </>
  );
}

export function Badge({ tone = "", children }: Parent & { tone?: Tone }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Tally({ amount }: { amount: number }) {
  return <span class="tally">{number(amount)}</span>;
}

interface LinkProps extends Parent {
  to: string;
  class?: string;
  dir?: "auto";
  "aria-current"?: "page";
}

export function Link({ to, ...rest }: LinkProps) {
  return <a href={`#/${to}`} {...rest} />;
}

export function Time({ at }: { at: Timestamp | undefined }) {
  if (!at) return null;
  const date = timestampDate(at);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {when(date)}
    </time>
  );
}

/** Short notes on one line: one for each child. */
export function Meta({ children }: Parent) {
  return <p class="meta">{toChildArray(children).map((item, n) => item !== "" && <span key={n}>{item} </span>)}</p>;
}

/** Names and their values. One without a value is left out. */
export function Terms({ entries }: { entries: [string, ComponentChildren][] }) {
  const shown = entries.filter(([, value]) => value);
  if (shown.length === 0) return null;
  return (
    <dl>
      {shown.map(([term, value]) => (
        <Fragment key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** Commands, in order. */
export function Steps({ steps }: { steps: string[] }) {
  if (steps.length === 0) return null;
  return (
    <ol class="steps">
      {steps.map((step, n) => (
        <li key={n}>
          <code>{step}</code>
        </li>
      ))}
    </ol>
  );
}
