// Which changes the daemon takes for a learning, so that the page offers no others.

import { Freshness, type Learning, Scope, Status } from "../api/messages";

/** It comes from a pack. */
export const isReadOnly = ({ scope }: Learning) => scope === Scope.GLOBAL;

export const isEditable = (learning: Learning) =>
  !isReadOnly(learning) && ![Status.FORGOTTEN, Status.SUPERSEDED].includes(learning.status);

/** Whether a person could say that it still holds. One whose source is gone has to drop that citation first. */
export const mayHold = (learning: Learning) =>
  isEditable(learning) &&
  learning.cites.some(({ freshness }) => freshness === Freshness.STALE) &&
  learning.cites.every(({ freshness }) => freshness !== Freshness.WITHDRAWN);
