// The daemon's counts, switches and checkouts, which every view uses.

import { create } from "@bufbuild/protobuf";

import { failureOf } from "../api/failure";
import { GetStatusResponseSchema, type Learning } from "../api/messages";
import { daemon } from "../api/services";
import { place } from "./place";
import { Store } from "./store";

/** Empty until the daemon has answered once. */
export const status = new Store(create(GetStatusResponseSchema));

let [asked, answered] = [0, 0];

export async function refreshStatus() {
  const [turn, folder] = [++asked, place.value];
  const found = await daemon.getStatus({ folder }).catch((error: unknown) => {
    if (failureOf(error).reason !== "BAD_FOLDER") throw error;
    // The folder has been moved or deleted.
    if (place.value === folder) place.set("");
    return daemon.getStatus({});
  });
  if (turn < answered) return;
  answered = turn;
  const holding = found.checkouts.filter(({ root }) => `${place.value}/`.startsWith(`${root}/`));
  place.set(holding.sort((a, b) => b.root.length - a.root.length)[0]?.root ?? place.value);
  status.set(found);
}

/** A checkout of a project: the page's if it is one, or else the oldest. */
export function rootOf(projectId: string | undefined) {
  const roots = status.value.checkouts.filter(({ project }) => project?.id === projectId).map(({ root }) => root);
  return roots.includes(place.value) ? place.value : roots[0];
}

/** The checkout in which a learning's sources are looked at. */
export const folderOf = ({ cites, reach }: Learning) => rootOf((cites[0] ?? reach)?.project?.id) ?? place.value;

export const projectAt = (folder: string) => status.value.checkouts.find(({ root }) => root === folder)?.project;

export const nameOf = (folder: string) => projectAt(folder)?.name ?? (folder.split("/").at(-1) || folder);
