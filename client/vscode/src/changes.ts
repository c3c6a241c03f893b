// Adding, editing, confirming and forgetting, and having the daemon take any of them back.

import { randomUUID } from "node:crypto";
import { basename } from "node:path";

import { ThemeIcon } from "vscode";

import { Outcome } from "../stubs/tacit/v1/knowledge.js";
import { Freshness, Kind, type Learning, ReachKind } from "../stubs/tacit/v1/learning.js";
import type { Link } from "./link.js";
import { type Action, tell } from "./notify.js";
import type { Overview } from "./overview.js";
import type { Target } from "./panel.js";
import { ask } from "./prompt.js";
import { count, isOutdated, line, reach, word } from "./words.js";

/** An input box has one line, so this stands for the end of each. */
const LINE_END = "↵";

function quoted(learning: Learning | undefined): string {
  return `“${line(learning?.text ?? "", 80)}”`;
}

function secrets(masked: number): string {
  return masked ? ` ${count(masked, "secret")} masked before anything was stored.` : "";
}

/** What to say of a write that has not taken effect in the team yet. */
function waiting({ learning, outcome }: { learning?: Learning | undefined; outcome?: Outcome }): string | undefined {
  if (learning?.queued) return "It waits in the outbox until the team's server is reached.";
  return outcome === Outcome.OUTCOME_PROPOSED ? "Proposed to the team. It waits for a review." : undefined;
}

export class Changes {
  constructor(
    private readonly link: Link,
    private readonly overview: Overview,
  ) {}

  /** Without a kind, the daemon tells a rule from a fact by the wording. */
  add(kind?: Kind): void {
    const { folder } = this.overview;
    let isHere = folder !== "";
    const prompt = () =>
      isHere ? `It will apply in ${line(basename(folder))} only.` : "It will apply in every project.";
    const button = { iconPath: new ThemeIcon("globe"), tooltip: "Switch between this project and every project" };
    const press = () => {
      isHere = !isHere;
      return prompt();
    };
    const question = {
      key: "add",
      title: kind ? `Add a ${word(Kind, kind)}` : "Remember something",
      prompt: prompt(),
      example: kind === Kind.KIND_FACT ? "Staging is reset every night" : "Always run the tests before committing",
      toggle: folder ? { button, press } : undefined,
    };
    ask(question, async (text) => {
      const where = { kind: isHere ? ReachKind.REACH_KIND_PROJECT : ReachKind.REACH_KIND_EVERYWHERE };
      const request = { folder, requestId: randomUUID(), statement: { text, kind, reach: where } };
      const { learning, outcome, masked } = await this.link.api.knowledge.remember(request);
      this.overview.refresh();
      if (!learning) return;
      const said = outcome === Outcome.OUTCOME_ADDED ? "Remembered" : "Already known";
      const other = learning.kind === Kind.KIND_RULE ? Kind.KIND_FACT : Kind.KIND_RULE;
      const change = { ...writeTo({ id: learning.id, folder }), kind: other, seen: { revision: learning.revision } };
      tell(
        `${said} as a ${word(Kind, learning.kind)}, ${line(reach(learning))}.${secrets(masked)}`,
        [`Make it a ${word(Kind, other)}`, () => this.link.api.knowledge.edit(change)],
        ...this.offerUndo(request, outcome),
      );
    });
  }

  /** A new wording for an outdated learning says what holds now, so it is also anchored to the code as it is now. */
  async edit(target: Target): Promise<void> {
    const { learning, sources } = await this.link.api.knowledge.why(target);
    if (!learning) return;
    const hasLines = learning.text.includes("\n");
    const isGone =
      learning.cites.length > 0 && learning.cites.every(({ freshness }) => freshness === Freshness.FRESHNESS_WITHDRAWN);
    const isStale = isOutdated(learning) && !isGone;
    let prompt = "The earlier wording stays in its history.";
    if (isStale) prompt = "Say what holds now. It will rest on the code as it is now.";
    if (isGone) prompt = "What it cited is gone. Say what holds now, and it will rest on your word.";
    const question = {
      key: target.id,
      title: `Edit the ${word(Kind, learning.kind)}`,
      prompt: hasLines ? `${prompt} ${LINE_END} ends a line.` : prompt,
      value: learning.text.replace(/\r?\n/g, LINE_END),
    };
    ask(question, async (typed) => {
      const request = {
        ...writeTo(target),
        text: hasLines ? typed.replaceAll(LINE_END, "\n") : typed,
        seen: { revision: learning.revision, sources },
        stillHolds: isStale,
        cites: isGone ? { cites: [] } : undefined,
      };
      const reply = await this.link.api.knowledge.edit(request);
      this.overview.refresh();
      const said = reply.outcome === Outcome.OUTCOME_UNCHANGED ? "Nothing changed." : (waiting(reply) ?? "Updated.");
      tell(`${said}${secrets(reply.masked)}`, ...this.offerUndo(request, reply.outcome));
    });
  }

  async confirm(target: Target): Promise<void> {
    const request = writeTo(target);
    const { learning, outcome } = await this.link.api.sources.confirm(request);
    this.overview.refresh();
    if (outcome !== Outcome.OUTCOME_UNCHANGED)
      tell(waiting({ learning, outcome }) ?? `Confirmed ${quoted(learning)}`, ...this.offerUndo(request, outcome));
    else if (learning?.freshness === Freshness.FRESHNESS_STALE)
      tell("It rests on a learning that is out of date. Confirm that one first.");
    else tell("It is not out of date here, so nothing changed.");
  }

  async forget(target: Target): Promise<void> {
    const request = writeTo(target);
    const reply = await this.link.api.knowledge.forget(request);
    this.overview.refresh();
    tell(waiting(reply) ?? `Forgot ${quoted(reply.learning)}`, ...this.offerUndo(request, reply.outcome));
  }

  /** The last change may have been made elsewhere, or long ago, so it is named before it is taken back. */
  async undoLast(): Promise<void> {
    const { action, summary, learnings } = await this.link.api.knowledge.undo({ dryRun: true });
    const which = learnings.length === 1 ? `: ${quoted(learnings[0])}` : "";
    tell(`Last, you ${line(summary)}${which}`, ["Undo", () => this.undo({ action })]);
  }

  private offerUndo({ requestId }: { requestId: string }, outcome: Outcome): Action[] {
    return outcome === Outcome.OUTCOME_UNCHANGED ? [] : [["Undo", () => this.undo({ ofRequest: requestId })]];
  }

  private async undo(write: { action: string } | { ofRequest: string }): Promise<void> {
    const { summary, queued } = await this.link.api.knowledge.undo({ ...write, requestId: randomUUID() });
    this.overview.refresh();
    tell(`You ${line(summary)}. That is taken back${queued ? " once the team's server is reached" : ""}.`);
  }
}

function writeTo({ id, folder }: Target) {
  return { id, folder, requestId: randomUUID() };
}
