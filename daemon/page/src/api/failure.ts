// Why a call failed, in words for a person.

import { Code, ConnectError } from "@connectrpc/connect";

import { sentence } from "../words";
import { HINTS } from "./hints";
import { ErrorInfoSchema } from "./messages";

/** `reason` is the daemon's, or one of the page's own: `AWAY`, `CUT_OFF` or `LOCKED`. */
export class Failure extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }

  /** The daemon gave no answer. */
  get isUnanswered() {
    return this.wasNotSent || this.reason === "CUT_OFF";
  }

  get wasNotSent() {
    return this.reason === "AWAY" || this.reason === "LOCKED";
  }

  /** What the person saw is no longer so. */
  get isConflict() {
    return this.reason === "CHANGED_SINCE" || this.reason === "SOURCES_CHANGED";
  }
}

export const away = () => new Failure("AWAY", "Tacit is not running, so this was not sent. Try again when it is back.");

export const locked = () => new Failure("LOCKED", "This browser is not let in. Run `tacit ui` for a new link.");

export const cutOff = () =>
  new Failure(
    "CUT_OFF",
    "Tacit went away before it answered, so this may not have been done. It is safe to try again.",
  );

export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof ConnectError)) return new Failure("", sentence(String(error)));
  if (error.cause instanceof Failure) return error.cause;
  const reason = error.findDetails(ErrorInfoSchema)[0]?.reason ?? "";
  if (reason === "STOPPING") return cutOff();
  if (!reason && error.code === Code.Unauthenticated) return locked();
  if (!reason && [Code.Unknown, Code.Unavailable, Code.Canceled].includes(error.code)) return cutOff();
  return new Failure(
    reason,
    [sentence(error.rawMessage || `Tacit refused the call (${Code[error.code]})`), HINTS[reason]]
      .filter(Boolean)
      .join(" "),
  );
}
