// The changes that outdated a learning.

import type { Why } from "../api/learnings";
import type { SourceDiff } from "../api/messages";
import { short } from "../words";
import { Time } from "./layout";

const changesOf = ({ evidence }: Why) =>
  evidence.flatMap(({ basis }) =>
    basis.case === "anchor" && basis.value.change ? { anchor: basis.value.anchor, change: basis.value.change } : [],
  );

export const hasChanges = (why: Why) => changesOf(why).length > 0;

export function Changes({ why }: { why: Why }) {
  const changes = changesOf(why);
  if (changes.length === 0) return <p>A learning that it was drawn from is out of date, or no longer in use.</p>;
  return (
    <>
      {changes.map(({ anchor, change }, n) => (
        <figure key={n}>
          <figcaption>
            <code>{anchor?.citation}</code> <Cause change={change} />
          </figcaption>
          {change.diff && <Diff diff={change.diff} />}
        </figure>
      ))}
    </>
  );
}

/** A unified diff, which may have the headers of several files. */
export function Diff({ diff }: { diff: string }) {
  const lines = diff.replace(/\n$/, "").split("\n");
  const startsFile = (n: number) =>
    !!(lines[n]?.startsWith("--- ") && lines[n + 1]?.startsWith("+++ ") && lines[n + 2]?.startsWith("@@"));
  function line(text: string, n: number) {
    if (startsFile(n)) return undefined;
    if (startsFile(n - 1)) return <strong key={n}>{`${text.replace(/^\+\+\+ (b\/)?/, "")}\n`}</strong>;
    if (text.startsWith("@@"))
      return (
        n > 0 &&
        !startsFile(n - 2) && (
          <span key={n} class="quiet">
            {"⋮\n"}
          </span>
        )
      );
    const Tag = text.startsWith("+") ? "ins" : text.startsWith("-") ? "del" : "span";
    return <Tag key={n}>{`${text}\n`}</Tag>;
  }
  return <pre class="diff">{lines.map(line)}</pre>;
}

function Cause({ change: { cause } }: { change: SourceDiff }) {
  switch (cause.case) {
    case "commit": {
      const { id, subject, author, time } = cause.value;
      return (
        <>
          was changed by <code>{short(id)}</code> “{subject}” ({author}, <Time at={time} />)
        </>
      );
    }
    case "unmergedBranch":
      return <>was cited on {cause.value}, which is not merged here</>;
    case "uncommitted":
      return <>was changed by an edit that is not committed</>;
    default:
      return <>has changed</>;
  }
}
