// The kinds of guard, and the fields that each has.

import { create } from "@bufbuild/protobuf";

import { type Guard, GuardSchema } from "../api/messages";
import { split } from "../words";

type OneName = "never" | "onBranch" | "neverWrite" | "before" | "require" | "remindAt" | "beforeFinishing";
type ListName = "neverEdit" | "inFiles" | "requireChange" | "remindAtFiles";

export type GuardField = { label: string; example: string; help: string; isOptional?: boolean } & (
  { name: OneName; isList?: false } | { name: ListName; isList: true }
);

export interface GuardKind {
  label: string;
  fields: GuardField[];
}

/** What is typed in each field. */
export type GuardDraft = Partial<Record<GuardField["name"], string>>;

const command = (name: OneName, label: string, example: string): GuardField => ({
  name,
  label,
  example,
  help: "A program, with the words and flags that must be among its arguments.",
});

const files = (name: ListName, label: string, example: string): GuardField => ({
  name,
  label,
  example,
  isList: true,
  help: "Patterns as in `.gitignore`, on lines of their own or with commas between.",
});

export const GUARD_KINDS: [GuardKind, ...GuardKind[]] = [
  {
    label: "Stops a command",
    fields: [
      command("never", "Command", "git push --force"),
      { name: "onBranch", label: "Only on the branch", example: "main", help: "Optional.", isOptional: true },
    ],
  },
  { label: "Stops edits of some files", fields: [files("neverEdit", "Files", "dist/**")] },
  {
    label: "Stops an edit that adds some text",
    fields: [
      { name: "neverWrite", label: "Text", example: "console\\.log", help: "A regular expression." },
      { ...files("inFiles", "Only in the files", "src/**"), isOptional: true },
    ],
  },
  {
    label: "Stops a command until a check has passed",
    fields: [command("before", "Command", "git commit"), command("require", "Check", "make test")],
  },
  {
    label: "Stops a command until a file has changed",
    fields: [command("before", "Command", "gh pr create"), files("requireChange", "Files", "CHANGELOG.md")],
  },
  { label: "Gives the rule again at a command", fields: [command("remindAt", "Command", "git commit")] },
  { label: "Gives the rule again at an edit", fields: [files("remindAtFiles", "Files", "migrations/**")] },
  {
    label: "Holds back the end of a turn until a check has passed",
    fields: [command("beforeFinishing", "Check", "make test")],
  },
];

export const isComplete = ({ fields }: GuardKind, draft: GuardDraft) =>
  fields.every(({ name, isOptional }) => isOptional || draft[name]?.trim());

export function draftOf(guard: Guard | undefined): GuardDraft {
  const fields = GUARD_KINDS.flatMap(({ fields }) => fields);
  return Object.fromEntries(fields.map(({ name }) => [name, [guard?.[name] ?? []].flat().join("\n")]));
}

/** A line's end, or a comma outside braces and brackets. */
const BETWEEN_PATTERNS = /\n|,(?![^{[\n]*[}\]])/;

export function guardOf({ fields }: GuardKind, draft: GuardDraft, paused: boolean) {
  const guard = create(GuardSchema, { paused });
  for (const field of fields) {
    const typed = draft[field.name] ?? "";
    if (field.isList) guard[field.name] = split(typed, BETWEEN_PATTERNS);
    // A space can be part of a regular expression.
    else if (typed.trim()) guard[field.name] = field.name === "neverWrite" ? typed : typed.trim();
  }
  return guard;
}
