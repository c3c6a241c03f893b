// A form in a modal dialog. It stays open, with all that was typed, until its action has succeeded.

import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";

import { isTrusted } from "../api/access";
import { type Failure, failureOf } from "../api/failure";
import { type Done, announce, lastDone, lastFailure } from "../state/actions";
import { closeDialog, dialogs, showing } from "../state/dialogs";
import { refresh } from "../state/query";
import { useStore } from "../state/store";
import { Button } from "./controls";
import { type Parent, Prose } from "./layout";

const Name = createContext("");

export function Dialogs() {
  return (
    <>
      {Array.from(useStore(dialogs), ([name, dialog]) => (
        <Name.Provider key={name} value={name}>
          {dialog}
        </Name.Provider>
      ))}
    </>
  );
}

interface Props extends Parent {
  title: string;
  verb: string;
  tone?: "primary" | "danger";
  /** All that `submit` sends. While it stays the same so does the request's id, so a second try is made only once. */
  content?: unknown;
  /** Something has been typed, so Escape and Back only set the dialog aside. */
  hasTyping?: boolean;
  /** There is nothing to submit yet. */
  isWaiting?: boolean;
  submit: (requestId: string, closed: AbortSignal) => Promise<Done>;
}

export function Dialog({ title, verb, tone = "primary", content, hasTyping, isWaiting, submit, children }: Props) {
  const name = useContext(Name);
  const isShowing = useStore(showing) === name;
  const [failure, setFailure] = useState<Failure>();
  const [isSending, setSending] = useState(false);
  const [closed] = useState(() => new AbortController());
  const attempt = useRef({ content: "", requestId: "", isRunning: false });

  useLayoutEffect(() => () => closed.abort(), [closed]);
  useLayoutEffect(
    () => isTrusted.subscribe((isBack) => setFailure((shown) => (isBack && shown?.wasNotSent ? undefined : shown))),
    [],
  );

  async function send() {
    if (attempt.current.isRunning || isWaiting) return;
    const now = JSON.stringify([content]);
    const requestId = attempt.current.content === now ? attempt.current.requestId : crypto.randomUUID();
    attempt.current = { content: now, requestId, isRunning: true };
    setSending(true);
    setFailure(undefined);
    try {
      const done = await submit(requestId, closed.signal);
      await refresh();
      if (!closed.signal.aborted) closeDialog(name);
      announce(done);
    } catch (error) {
      const failure = failureOf(error);
      setFailure(failure);
      if (closed.signal.aborted ? !failure.isUnanswered : showing.value !== name) lastFailure.set({ failure });
    }
    attempt.current.isRunning = false;
    setSending(false);
  }

  function leave() {
    if (!hasTyping) {
      closeDialog(name);
      return;
    }
    showing.set(undefined);
    const kept = {
      said: "Not saved. What you typed is kept.",
      offer: { label: "Go on", run: () => showing.set(name) },
    };
    announce(kept);
    const stop = showing.subscribe((next) => {
      if (next !== name) return;
      if (lastDone.value === kept) lastDone.set(undefined);
      stop();
    });
  }

  if (!isShowing) return null;
  return (
    <Modal onLeave={leave} onSubmit={() => void send()}>
      <h2 id="dialog-title">{title}</h2>
      {/* It scrolls, so a keyboard must be able to reach it. */}
      <div class="body" tabIndex={0} role="group" aria-labelledby="dialog-title">
        {children}
      </div>
      <p class="failure" role="alert">
        {failure && <Prose text={failure.message} />}
      </p>
      <footer>
        <Button autofocus onClick={() => closeDialog(name)}>
          Cancel
        </Button>
        <button class={tone} aria-disabled={isSending || isWaiting || undefined}>
          {verb}
        </button>
      </footer>
    </Modal>
  );
}

function Modal({ onLeave, onSubmit, children }: Parent & { onLeave: () => void; onSubmit: () => void }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    const close = () => dialog?.close();
    addEventListener("hashchange", close);
    return () => {
      removeEventListener("hashchange", close);
      // Closing it before it is removed gives the focus back.
      close();
    };
  }, []);
  return (
    <dialog
      ref={element}
      aria-labelledby="dialog-title"
      onClose={({ currentTarget }) => currentTarget.isConnected && onLeave()}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.requestSubmit();
        }}
      >
        {children}
      </form>
    </dialog>
  );
}
