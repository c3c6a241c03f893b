// The menus that narrow a list. The address holds their values.

import { useState } from "preact/hooks";

import type { Bank, KnownDocument } from "../../api/messages";
import { Button, Select } from "../../parts/controls";
import { setParameters } from "../../state/route";
import { status } from "../../state/status";
import { useStore } from "../../state/store";
import { capital, number } from "../../words";

type Options = [string, string][];

const named = (...words: string[]): Options => words.map((word) => [word, capital(word)]);

/** Two projects can have a document at one path. */
const documentKey = (project: string, path: string) => `${project}/${path}`;

interface Props {
  query: URLSearchParams;
  banks: Bank[];
  documents: KnownDocument[];
}

export function Filters({ query, banks, documents }: Props) {
  const projects = new Map(useStore(status).checkouts.map(({ project }) => [project?.id ?? "", project?.name ?? ""]));
  const [isUnfolded, setUnfolded] = useState(false);
  const inUse = [...query].filter(([name, value]) => value && name !== "q" && name !== "page").length;
  const [project, document] = [query.get("project") ?? "", query.get("document") ?? ""];

  function filter(name: string, label: string, options: Options, others: Record<string, string> = {}) {
    const chosen = query.get(name) ?? "";
    const all: Options = [["", name === "status" ? "Active" : "All"], ...options];
    if (all.every(([value]) => value !== chosen)) all.push([chosen, chosen]);
    const choose = (value: string) => setParameters({ ...others, [name]: value, page: "" });
    return <Select label={label} options={all} value={chosen} onChange={choose} />;
  }

  const offered = documents.filter((one) => !project || one.project?.id === project);
  const hasSeveral = new Set(offered.map((one) => one.project?.id)).size > 1;
  const labels = new Map([["", "All"]]);
  if (document) labels.set(documentKey(project, document), document);
  for (const { project, path, learnings } of offered) {
    const owner = hasSeveral ? `${project?.name ?? ""}: ` : "";
    labels.set(documentKey(project?.id ?? "", path), `${owner}${path} (${number(learnings)})`);
  }
  function chooseDocument(key: string) {
    const [, owner = project, path = ""] = /^([^/]*)\/(.*)$/s.exec(key) ?? [];
    setParameters({ project: owner, document: path, page: "" });
  }

  return (
    <>
      <Button class="small fold" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
        Filters{inUse > 0 && `: ${inUse} in use`}
      </Button>
      <div class="filters">
        {filter("project", "Project", [...projects], { document: "" })}
        <Select
          label="Document"
          options={[...labels]}
          value={document && documentKey(project, document)}
          onChange={chooseDocument}
        />
        {filter("form", "Form", named("note", "fix", "workflow", "principle"))}
        {filter(
          "bank",
          "Bank",
          banks.map(({ name }) => [name, name]),
        )}
        {filter("tier", "Tier", named("standard", "preference", "know-how"))}
        {filter("freshness", "Freshness", [
          ["outdated", "Out of date"],
          ...named("fresh", "stale", "withdrawn", "unchecked"),
        ])}
        {filter("status", "Status", named("proposed", "paused", "superseded", "forgotten"))}
      </div>
    </>
  );
}
