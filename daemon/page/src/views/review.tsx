// The questions that wait for a person, one at a time, each answered with a key.

import { why as whyOf } from "../api/learnings";
import { type Learning, type Review, Verdict } from "../api/messages";
import { curation } from "../api/services";
import { outcomeOf } from "../changes/outcome";
import { target } from "../changes/single";
import { useKeys } from "../keys";
import { Action, Button } from "../parts/controls";
import { Changes } from "../parts/diff";
import { Badge, Card, Empty, Heading, Prose, Rows, Steps, Tally } from "../parts/layout";
import { Row } from "../parts/learning";
import { TrialResult } from "../parts/trial";
import { act, isBusy } from "../state/actions";
import { place } from "../state/place";
import { useQuery } from "../state/query";
import { useRemembered } from "../state/route";
import { useStore } from "../state/store";
import { isOutdated, number, sentence } from "../words";

const UP_NEXT = 6;

const VERDICTS = [Verdict.ACCEPT, Verdict.REJECT, Verdict.KEEP];

/** The question, and what each verdict does. */
const CONCERNS: Partial<Record<string, [string, ...string[]]>> = {
  proposal: ["Should this be put to use?", "Accept it", "Forget it"],
  risk: ["May this fix leave its project?", "Let it be used in every project", "Forget it", "Keep it where it is"],
  harm: ["This could destroy work. May agents be offered it?", "Let agents be offered it", "Forget it"],
  contradiction: ["These two disagree", "Keep the first", "Keep the second", "Keep both"],
  twin: ["These two say the same", "Keep the first", "Keep the second", "Keep both"],
  supersession: ["Should the first replace the second?", "Switch to the first", "Stay with the second"],
  widening: ["Does this hold everywhere?", "Use it in every project", "Keep each in its project"],
  feedback: ["Should this feedback be a rule?", "Make it a rule", "Leave it as feedback"],
  instruction: ["Should this instruction be a rule?", "Make it a rule", "Leave it as a fact"],
  published: ["The repository offers this rule", "Accept it, guards included", "Leave it as it is"],
  request: ["An agent asks for a change", "Do it", "Leave it as it is"],
  amendment: ["A member proposes a change", "Do it", "Leave it as it is"],
  outdated: ["Does this still hold?", "It still holds", "Forget it", "Keep it, without its citations"],
};

const wording = ({ concern }: Review): [string, ...string[]] =>
  CONCERNS[concern] ?? ["A question", "Accept it", "Forget it"];

/** The question in view. It stays there, or a key would answer another than the one that was read. */
interface Pin {
  /** Unset, whichever question is at `at` is taken up. */
  id?: string;
  at: number;
  /** It was answered here, so the next may take its place when it goes. */
  isAnswered?: boolean;
}

export function ReviewQueue() {
  const { data: open } = useQuery("", async () => (await curation.listReviews({ folder: place.value })).reviews);
  const [pin, setPin] = useRemembered<Pin>("question", { at: 0 });
  const isWriting = useStore(isBusy);

  const reviews = open ?? [];
  const found = reviews.findIndex(({ id }) => id === pin.id);
  const isLost = found < 0 && !!pin.id && !pin.isAnswered && reviews.length > 0;
  const at = found < 0 ? Math.max(0, Math.min(pin.at, reviews.length - 1)) : found;
  const review = isLost ? undefined : reviews[at];
  if (open && !isLost && !isWriting && (pin.id !== review?.id || pin.at !== at || pin.isAnswered)) {
    setPin({ id: review?.id, at });
  }

  function move(to: number) {
    const next = Math.max(0, Math.min(to, reviews.length - 1));
    setPin({ id: reviews[next]?.id, at: next });
  }

  // Accepting can vouch for an outdated learning, so its diff is shown first.
  const { learning } = review ?? {};
  const needsDiff = !!learning && isOutdated(learning);
  const diff = useQuery(needsDiff ? learning.id : "", async () => (needsDiff ? whyOf(learning) : undefined));
  const why = diff.isCurrent ? diff.data : undefined;
  const isReady = !needsDiff || !!why;

  function settle(choice: number) {
    const label = review && wording(review)[choice + 1];
    if (!review || !learning || !label || !isReady) return;
    const { id } = review;
    act(async (requestId) => {
      setPin({ id, at, isAnswered: true });
      const verdict = VERDICTS[choice];
      const reply = await curation.settleReview({ ...target(learning, requestId, why?.sources), id, verdict });
      const onUndone = () => setPin({ id, at, isAnswered: true });
      return { ...outcomeOf(reply, requestId, `Settled: ${label.toLowerCase()}.`), onUndone };
    });
  }

  useKeys({
    j: () => move(isLost ? at : at + 1),
    k: () => move(at - 1),
    1: () => settle(0),
    2: () => settle(1),
    3: () => settle(2),
  });

  const [title, ...labels] = review ? wording(review) : [""];
  const position = `${number(at + 1)} of ${number(reviews.length)}`;
  const later = reviews.slice(isLost ? at : at + 1);
  return (
    <>
      <Heading title="Review" about="Questions that only you can settle. Press a number to answer." />
      <div class="stack">
        {review && (
          <div class="question">
            <Card title={title} aside={<span class="quiet">{position}</span>}>
              <Parties review={review} />
              {why && (
                <div class="inset">
                  <Changes why={why} />
                </div>
              )}
              <footer class="actions">
                {isReady &&
                  labels.map((label, n) => (
                    <Action
                      key={review.id + label}
                      class={n === 0 ? "primary" : ""}
                      aria-keyshortcuts={String(n + 1)}
                      onClick={() => settle(n)}
                    >
                      <kbd aria-hidden="true">{n + 1}</kbd>
                      {label}
                    </Action>
                  ))}
                {reviews.length > 1 && (
                  <span class="actions apart" data-repeats>
                    <Button class="plain" aria-keyshortcuts="k" onClick={() => move(at - 1)}>
                      <kbd aria-hidden="true">K</kbd>Back
                    </Button>
                    <Button class="plain" aria-keyshortcuts="j" onClick={() => move(at + 1)}>
                      <kbd aria-hidden="true">J</kbd>Skip
                    </Button>
                  </span>
                )}
              </footer>
            </Card>
          </div>
        )}
        {isLost && (
          <div class="card">
            <Empty
              title="That question is no longer open"
              help="It was settled elsewhere, or its learning has changed."
            >
              <Button aria-keyshortcuts="j" onClick={() => move(at)}>
                <kbd aria-hidden="true">J</kbd>Next question
              </Button>
            </Empty>
          </div>
        )}
        {open?.length === 0 && (
          <div class="card">
            <Empty
              title="Nothing waits for you"
              help="Tacit asks here when two learnings disagree, a rule's source has changed, or something is offered as a rule."
            />
          </div>
        )}
        {later.length > 0 && (
          <Card title="Up next" aside={<Tally amount={later.length} />}>
            <Rows>
              {later.slice(0, UP_NEXT).map((next) => (
                <li key={next.id}>
                  <Button class="queued" onClick={() => move(reviews.indexOf(next))}>
                    <Badge>{next.concern}</Badge>{" "}
                    <span>
                      <Prose text={next.learning?.text ?? ""} />
                    </span>
                  </Button>
                </li>
              ))}
            </Rows>
          </Card>
        )}
      </div>
      <p class="unseen" role="status">
        {review ? `${position}. ${title} ${learning?.text ?? ""}` : open && "No question is showing."}
      </p>
    </>
  );
}

function Parties({ review: { reason, concern, learning, other, wished, trials } }: { review: Review }) {
  const party = (name: string, learning: Learning | undefined) =>
    learning && (
      <Row key={name} learning={learning} beside={name && <Badge tone="outline">{name}</Badge>}>
        {["risk", "harm"].includes(concern) && <Steps steps={learning.steps} />}
      </Row>
    );
  return (
    <>
      <p class="reason text">
        <Prose text={sentence(reason)} />
      </p>
      <Rows>
        {party(other ? "first" : "", learning)}
        {party("second", other)}
        {concern !== "instruction" && party("would become", wished)}
      </Rows>
      {trials.map((trial) => (
        <TrialResult key={trial.description} trial={trial} />
      ))}
    </>
  );
}
