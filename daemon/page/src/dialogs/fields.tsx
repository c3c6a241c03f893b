// The fields that adding and editing a learning have in common.

import { Kind, ReachKind } from "../api/messages";
import { Select, Text } from "../parts/controls";
import { nameOf } from "../state/status";
import { KINDS, split, word } from "../words";

export interface ReachDraft {
  reach: ReachKind;
  paths: string;
}

/** What has been typed and chosen. */
export interface Draft extends ReachDraft {
  text: string;
  kind: Kind;
  bank: string;
  /** Citations to add. */
  cites: string;
}

export const reachOf = ({ reach, paths }: ReachDraft) => ({
  kind: reach,
  paths: reach === ReachKind.PATHS ? split(paths) : [],
});

interface Props<T> {
  draft: T;
  change: (changes: Partial<T>) => void;
}

export function WordingFields({ draft, change }: Props<Draft>) {
  const kinds = [Kind.RULE, Kind.FACT].map(
    (kind) => [kind, `A ${word(Kind, kind)}: ${KINDS[kind]?.toLowerCase() ?? ""}`] as const,
  );
  return (
    <>
      <Text
        label="What should agents know?"
        rows={4}
        required
        autofocus
        value={draft.text}
        onInput={(text) => change({ text })}
      />
      <Select label="Kind" options={kinds} value={draft.kind} onChange={(kind) => change({ kind })} />
    </>
  );
}

/** `unset` is the label of the choice that leaves the reach to the daemon, if there is to be one. */
export function ReachFields({ draft, change, folder, unset }: Props<ReachDraft> & { folder: string; unset?: string }) {
  const all: [ReachKind, string | undefined][] = [
    [ReachKind.UNSPECIFIED, unset],
    [ReachKind.EVERYWHERE, "Everywhere"],
    [ReachKind.PROJECT, folder && `Only in ${nameOf(folder)}`],
    [ReachKind.PATHS, folder && `Only for some files of ${nameOf(folder)}`],
    [ReachKind.BANK, "Wherever its bank is in use"],
  ];
  const options = all.flatMap(([kind, label]) => (label ? [[kind, label] as const] : []));
  return (
    <>
      <Select label="Where it applies" options={options} value={draft.reach} onChange={(reach) => change({ reach })} />
      {draft.reach === ReachKind.PATHS && (
        <Text
          label="Files"
          help="Patterns as in `.gitignore`, on lines of their own or with commas between."
          placeholder="db/**"
          rows={2}
          mono
          required
          value={draft.paths}
          onInput={(paths) => change({ paths })}
        />
      )}
    </>
  );
}

export function CitesField({ draft, change, label }: Props<Draft> & { label: string }) {
  return (
    <Text
      label={label}
      help="Optional. One `PATH`, `PATH#NAME` or `PATH:10-20` to a line. It goes out of date when that changes."
      placeholder="src/limits.py#retries"
      rows={2}
      mono
      value={draft.cites}
      onInput={(cites) => change({ cites })}
    />
  );
}

export function BankField({ draft, change }: Props<Draft>) {
  return <Text label="Bank" placeholder="general" value={draft.bank} onInput={(bank) => change({ bank })} />;
}
