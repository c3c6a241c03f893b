// A failure has a cause and a next step. The daemon gives the cause; the next step is added here.

import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { type ClientError, Status } from "nice-grpc";

import { line } from "./words.js";

export class Failure extends Error {
  constructor(cause: string, hint: string) {
    super(`${cause.replace(/\.$/, "")}. ${hint}`);
  }
}

export class NotRunning extends Failure {
  constructor() {
    super("the daemon is not running", "Start it from the status bar, and try again.");
  }
}

export class NoProgram extends Failure {}

const SEE_DOCTOR = "Run `tacit doctor` in a terminal to find out more.";

const HINTS: Record<string, string> = {
  EMPTY: "Type a few words.",
  TOO_LARGE: "Keep a learning to one point: split it up, or cite the file that has the rest.",
  BAD_FOLDER: "Open the folder of the project that it belongs to, and try there.",
  READ_ONLY: "Remember your own version of it instead.",
  UNKNOWN_ID: "It may have been erased; search for it.",
  PROJECT_OFF: "Run `tacit project on` in a terminal to turn it on again.",
  FORGOTTEN: "Run `tacit forget ID --undo` in a terminal to bring it back.",
  SUPERSEDED: "Change its successor instead, which “See why” names.",
  NOTHING_TO_UNDO: "An erasure or a setting cannot be undone.",
  CHANGED_SINCE: "Nothing was changed. “See why” shows what has happened to it.",
  SOURCES_CHANGED: "Nothing was changed. Close this, look at the code, and edit it again.",
  SOURCE_GONE: "Forget it, or cite something else with `tacit edit ID --cite …` in a terminal.",
  DEADLINE: "A change may still have been made; look before you try again.",
  BUSY: "Try again in a moment.",
  DISK_FULL: "Make room on the disk, and try again.",
  WRITE_FAILED: "Check that the disk has room, and try again.",
};

/** `details` is the call's `grpc-status-details-bin` trailer. */
export function refusal(error: ClientError, details: Uint8Array | undefined): Failure {
  if (error.code === Status.UNAVAILABLE) return new NotRunning();
  if (error.code === Status.UNIMPLEMENTED) {
    return new Failure("the daemon is of another version", "Run `tacit stop` and then `tacit start` in a terminal.");
  }
  // Status.details, then Any.value, then ErrorInfo.reason.
  const reason = new TextDecoder().decode(field(field(field(details, 3), 2), 1));
  return new Failure(error.details, HINTS[reason] ?? SEE_DOCTOR);
}

export function tooSlow(): Failure {
  return new Failure("the daemon did not answer in time", SEE_DOCTOR);
}

/** Inert, since a cause may quote a stored text or a path. */
export function explain(error: unknown): string {
  const said = line(error instanceof Error ? error.message : String(error), 600);
  return said.replace(/^[a-z]+(?= )/, (first) => first.charAt(0).toUpperCase() + first.slice(1));
}

function field(message: Uint8Array | undefined, wanted: number): Uint8Array | undefined {
  const reader = new BinaryReader(message ?? new Uint8Array());
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === wanted && type === WireType.LengthDelimited) return reader.bytes();
    reader.skip(type);
  }
  return undefined;
}
