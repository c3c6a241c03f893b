// The connection to the team's server, and the changes that wait for it.

import { Role } from "../../api/messages";
import { teams } from "../../api/services";
import { Action } from "../../parts/controls";
import { Badge, Card, Meta, Prose, Rows, Time } from "../../parts/layout";
import { act } from "../../state/actions";
import { usePolling, useQuery } from "../../state/query";
import { count, joined, sentence, word } from "../../words";
import { Setting } from "./setting";

const MOST_LISTED = 20;

function discard(id: string) {
  act(async () => {
    await teams.discardQueued({ id });
    return { said: "It is taken out of the outbox." };
  });
}

export function Team() {
  usePolling();
  const team = useQuery("", () => teams.getTeam({})).data?.team;
  if (!team) return null;
  const { organisation, member, role, following, trouble, removed, outbox, outboxSize } = team;
  const about = joined([
    `You are ${member}, with the role of ${word(Role, role)}.`,
    trouble && sentence(trouble),
    outboxSize > 0 ? `The outbox has ${count(outboxSize, "change")}.` : "The outbox is empty.",
  ]);
  return (
    <Card title="Team">
      <Rows>
        <Setting name={organisation} about={about}>
          <Badge tone={following ? "good" : "warn"}>{following ? "connected" : removed ? "removed" : "offline"}</Badge>
        </Setting>
        {outbox.slice(0, MOST_LISTED).map(({ id, summary, time, refusal }) => (
          <li key={id} class="row">
            <div>
              <p class="text">
                <Prose text={sentence(summary)} />
              </p>
              <Meta>
                <Badge tone={refusal ? "bad" : "outline"}>{refusal ? "turned down" : "waiting"}</Badge>
                {refusal}
                <Time at={time} />
              </Meta>
            </div>
            {refusal && (
              <div class="beside">
                <Action class="small" aria-label={`Discard: ${summary}`} onClick={() => discard(id)}>
                  Discard
                </Action>
              </div>
            )}
          </li>
        ))}
      </Rows>
    </Card>
  );
}
