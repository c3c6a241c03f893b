// Reads of learnings that take more than one call.

import type { MessageInitShape } from "@bufbuild/protobuf";

import { place } from "../state/place";
import { folderOf } from "../state/status";
import type { Learning, ListLearningsRequestSchema, WhyResponse } from "./messages";
import { knowledge } from "./services";

/** The most items that one call takes or gives. */
export const BATCH = 1_000;

export type Learnings = ReadonlyMap<string, Learning>;
export type Filter = Omit<MessageInitShape<typeof ListLearningsRequestSchema>, "$typeName" | "$unknown">;
export type Why = WhyResponse & { learning: Learning };

export function batches<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH) }, (_, n) => items.slice(n * BATCH, (n + 1) * BATCH));
}

/** Goes through the pages, until there are `most`. */
export async function listAll(filter: Filter, most = Infinity) {
  const found: Learning[] = [];
  let pageToken = "";
  do {
    const page = await knowledge.listLearnings({ ...filter, folder: place.value, pageSize: BATCH, pageToken });
    found.push(...page.learnings);
    pageToken = page.nextPageToken;
  } while (pageToken && found.length < most);
  return found.slice(0, most);
}

/** Learnings by id, whatever their status. One that was erased is missing. */
export async function learningsOf(wanted: string[]): Promise<Learnings> {
  const found = await Promise.all(batches([...new Set(wanted)]).map((ids) => listAll({ ids })));
  return new Map(found.flat().map((learning) => [learning.id, learning]));
}

export async function whyIn(folder: string, id: string): Promise<Why> {
  const answer = await knowledge.why({ folder, id });
  if (!answer.learning) throw new Error("the answer has no learning");
  return { ...answer, learning: answer.learning };
}

/** A learning as it is now, in the checkout that a write to it would name. */
export const why = (learning: Learning) => whyIn(folderOf(learning), learning.id);
