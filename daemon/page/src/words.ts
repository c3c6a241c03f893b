// The API's values, as people read them.

import {
  Caller,
  Confidence,
  Freshness,
  Kind,
  type Learning,
  Occasion,
  Omission,
  type Origin,
  ReachKind,
  Tier,
} from "./api/messages";

/** `word(Tier, Tier.KNOW_HOW)` is `know-how`. */
export const word = (names: Record<number, string>, value: number) =>
  (names[value] ?? "unknown").toLowerCase().replaceAll("_", "-");

/** The reverse of `word`. One that is not known is the unspecified value. */
export function valueOf<E extends { UNSPECIFIED: number }>(values: E, name: string | null) {
  const key = (name ?? "").toUpperCase().replaceAll("-", "_") as keyof E;
  return (typeof values[key] === "number" ? values[key] : values.UNSPECIFIED) as E[keyof E];
}

/** Leaves a text alone that opens with a path or a name from code. */
export const capital = (text: string) =>
  text.replace(/^[a-z](?=[a-z'-]*(?:[ ,:]|$))/, (letter) => letter.toUpperCase());

/** The daemon's messages are written for a terminal. */
export const sentence = (text: string) => capital(text) + (/[.?!]”?$/.test(text) ? "" : ".");

/** `cause:wrong-mode` is `Wrong mode`. */
export const labelName = (label: string) => capital(label.slice(label.indexOf(":") + 1).replaceAll("-", " "));

export const number = (amount: number | bigint) => amount.toLocaleString("en");

export const count = (amount: number | bigint, one: string, many = `${one}s`) =>
  `${number(amount)} ${Number(amount) === 1 ? one : many}`;

export const short = (id: string) => id.slice(0, 8);

/** Joins the parts that there are. */
export const joined = (parts: (string | false | undefined)[], between = " ") => parts.filter(Boolean).join(between);

/** The items of a typed list. */
export const split = (text: string, between: string | RegExp = "\n") =>
  text
    .split(between)
    .map((item) => item.trim())
    .filter(Boolean);

export const isOutdated = ({ freshness }: { freshness: Freshness }) =>
  freshness === Freshness.STALE || freshness === Freshness.WITHDRAWN;

export function when(time: Date) {
  const minutes = Math.floor((Date.now() - time.getTime()) / 60_000);
  if (minutes < -1 || minutes >= 7 * 24 * 60) return time.toLocaleDateString("en-GB", { dateStyle: "medium" });
  if (minutes >= 24 * 60) return `${count(Math.floor(minutes / (24 * 60)), "day")} ago`;
  if (minutes >= 60) return `${count(Math.floor(minutes / 60), "hour")} ago`;
  return minutes >= 1 ? `${count(minutes, "minute")} ago` : "just now";
}

export function reach({ reach, bank }: Learning) {
  const project = reach?.project?.name ?? "one project";
  if (reach?.kind === ReachKind.PATHS) return `in ${project}, for ${reach.paths.join(", ")}`;
  if (reach?.kind === ReachKind.PROJECT) return `in ${project}`;
  return reach?.kind === ReachKind.BANK ? `wherever ${bank} is in use` : "everywhere";
}

const CHANNELS: Partial<Record<string, string>> = {
  cli: "at the command line",
  hook: "in a conversation",
  mcp: "over MCP",
  api: "through the API",
  web: "on this page",
  editor: "in an editor",
};

export const channel = (name: string) => CHANNELS[name] ?? name;

export function origin(origin: Origin | undefined) {
  if (!origin) return "";
  if (origin.channel === "study") return "a document";
  if (origin.channel === "daemon") return origin.caller === Caller.ASSESSOR ? "curation" : "Tacit";
  const caller = word(Caller, origin.caller);
  return `${caller.startsWith("a") ? "an" : "a"} ${caller}, ${channel(origin.channel)}`;
}

/** A later daemon may send a value that is not here. */
export type Meanings<E extends number> = Partial<Record<E, string>>;

export const KINDS: Meanings<Kind> = {
  [Kind.RULE]: "Goes with every task in its reach",
  [Kind.FACT]: "Recalled only when relevant",
};

export const TIERS: Meanings<Tier> = {
  [Tier.STANDARD]: "Stated for the organisation, so it wins any conflict",
  [Tier.PREFERENCE]: "Stated by you, so it wins over know-how",
  [Tier.KNOW_HOW]: "Gives way to standards and preferences",
};

export const CONFIDENCES: Meanings<Confidence> = {
  [Confidence.STATED]: "A person said it",
  [Confidence.DOCUMENTED]: "A document says it",
  [Confidence.ANECDOTE]: "It rests on little evidence so far",
  [Confidence.MIXED]: "There is evidence both ways",
  [Confidence.SUPPORTED]: "It has held in more than one conversation",
  [Confidence.ESTABLISHED]: "It has held again and again",
};

export const FRESHNESSES: Meanings<Freshness> = {
  [Freshness.FRESH]: "Nothing that it rests on has changed",
  [Freshness.STALE]: "What it rests on has changed",
  [Freshness.WITHDRAWN]: "What it rests on is gone",
  [Freshness.UNCHECKED]: "Its source cannot be looked at here",
};

export const OCCASIONS: Meanings<Occasion> = {
  [Occasion.RECALL]: "Recall",
  [Occasion.OPENING]: "Briefing",
  [Occasion.MESSAGE]: "Message",
  [Occasion.CALL]: "Tool call",
  [Occasion.FAILURE]: "Failed call",
  [Occasion.STOPPED_CALL]: "Stopped call",
  [Occasion.HELD_TURN]: "Held turn",
};

export const OMISSIONS: Meanings<Omission> = {
  [Omission.NOT_ACTIVE]: "It is not in use",
  [Omission.OUT_OF_REACH]: "It does not reach this project or these files",
  [Omission.OTHER_BANK]: "Nothing points to its bank",
  [Omission.NOT_RELEVANT]: "Not relevant enough",
  [Omission.NO_ANSWER]: "On the topic, but it does not answer the question",
  [Omission.UNHELPFUL]: "It was marked as no help for a request like this",
  [Omission.TOO_LITTLE_EVIDENCE]: "Its bank wants more evidence than it has",
  [Omission.CONTRADICTED]: "One of a higher tier says otherwise",
  [Omission.OLDER]: "There is a newer version of it",
  [Omission.DUPLICATE]: "Another says the same",
  [Omission.OTHER_VERSION]: "It is for another version than the one in use",
  [Omission.MISSING_FILES]: "Its steps need files that this project does not have",
  [Omission.OUTDATED]: "What it rests on has changed",
  [Omission.ALREADY_KNOWN]: "The agent has it already",
  [Omission.NO_ROOM]: "Better matches took the room",
  [Omission.ON_TRIAL]: "It was left out, to see whether its mistake is still made",
  [Omission.UNFIT]: "It could do harm or is no cure, and nobody has reviewed it",
};
