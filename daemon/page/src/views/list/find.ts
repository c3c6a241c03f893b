// The learnings that a list's address asks for.

import { BATCH, listAll } from "../../api/learnings";
import { Form, Freshness, type Kind, type Learning, Status, Tier } from "../../api/messages";
import { knowledge } from "../../api/services";
import { place } from "../../state/place";
import { valueOf } from "../../words";

const PAGE = 50;
/** The most that can be selected at once. */
export const MOST_SELECTED = 10_000;

export interface Page {
  learnings: Learning[];
  /** The `page` of the next one, if there is one. */
  next: string;
  isRanked: boolean;
  notices: string[];
}

function read(kind: Kind, query: URLSearchParams) {
  const status = valueOf(Status, query.get("status"));
  const filter = {
    kind,
    outdated: query.get("freshness") === "outdated",
    freshness: valueOf(Freshness, query.get("freshness")),
    tier: valueOf(Tier, query.get("tier")),
    form: valueOf(Form, query.get("form")),
    project: query.get("project") || undefined,
    document: query.get("document") || undefined,
    bank: query.get("bank") || undefined,
  };
  const words = query.get("q")?.trim() ?? "";
  const isActive = status === Status.UNSPECIFIED || status === Status.ACTIVE;
  return {
    list: { ...filter, folder: place.value, newestFirst: true, statuses: isActive ? [] : [status] },
    search: words && isActive ? { ...filter, folder: place.value, query: words, relatedOnly: true } : undefined,
    notices: words && !isActive ? ["only what is active can be searched, so these are not narrowed by your words"] : [],
  };
}

export async function findPage(kind: Kind, query: URLSearchParams): Promise<Page> {
  const [{ list, search, notices }, page] = [read(kind, query), query.get("page") ?? ""];
  if (!search) {
    const { learnings, nextPageToken } = await knowledge.listLearnings({ ...list, pageSize: PAGE, pageToken: page });
    return { learnings, next: nextPageToken, isRanked: false, notices };
  }
  // A search has no pages, so `page` is how many of its results to pass over.
  const start = Math.max(0, Number.parseInt(page) || 0);
  const end = start + PAGE;
  const found = await knowledge.search({ ...search, limit: Math.min(BATCH, end + 1) });
  const next = found.results.length > end ? String(end) : "";
  return { learnings: found.results.slice(start, end), next, isRanked: true, notices: found.notices };
}

/** What matches on every page. `isCut` says that there may be more. */
export async function findAll(kind: Kind, query: URLSearchParams) {
  const { list, search } = read(kind, query);
  const learnings = search
    ? (await knowledge.search({ ...search, limit: BATCH })).results
    : await listAll(list, MOST_SELECTED);
  return { learnings, isCut: learnings.length === (search ? BATCH : MOST_SELECTED) };
}
