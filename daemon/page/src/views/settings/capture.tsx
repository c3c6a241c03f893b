// What is kept of each tool's calls.

import { useState } from "preact/hooks";

import type { Capture, Profile } from "../../api/messages";
import { curation } from "../../api/services";
import { Action, Button, Text } from "../../parts/controls";
import { Dialog } from "../../parts/dialog";
import { Card, Prose, Rows } from "../../parts/layout";
import { act } from "../../state/actions";
import { openDialog } from "../../state/dialogs";
import { useQuery } from "../../state/query";
import { joined, sentence, split } from "../../words";
import { Setting } from "./setting";

const ONLY_THAT_IT_RAN = "only that it ran, and how it ended";

const covers = ({ name, tools }: Profile, { tool }: Capture) => name === tool || tools.includes(tool.toLowerCase());

export function Captures() {
  const { profiles = [], captures = [] } = useQuery("", () => curation.listCaptures({})).data ?? {};
  const action = (label: string, tool: string, run: () => void) => (
    <Action class="small" aria-label={`${label}: ${tool}`} onClick={run}>
      {label}
    </Action>
  );
  const shipped = (profile: Profile) => (
    <Setting key={profile.name} name={profile.name} about={sentence(profile.keeps)}>
      {action("Turn off", profile.name, () => turnOff(profile, captures))}
    </Setting>
  );
  function own(capture: Capture) {
    const profile = profiles.find((profile) => covers(profile, capture));
    const override = captures.find((other) => other !== capture && other.tool === profile?.name);
    const then = override ? keeps(override) : (profile?.keeps ?? ONLY_THAT_IT_RAN);
    return (
      <Setting key={capture.tool} name={capture.tool} about={sentence(keeps(capture))}>
        {action("Reset", capture.tool, () => reset(capture, then))}
      </Setting>
    );
  }
  const adder = (
    <Button class="small" onClick={() => openDialog("opt in", <OptIn />)}>
      Opt a tool in
    </Button>
  );
  return (
    <Card title="What is kept of a tool's calls" aside={adder}>
      <Rows>
        {profiles.map((profile) => {
          const chosen = captures.find(({ tool }) => tool === profile.name);
          return chosen ? own(chosen) : shipped(profile);
        })}
        {captures.filter(({ tool }) => profiles.every(({ name }) => name !== tool)).map(own)}
        <Setting name="Any other tool" about={sentence(ONLY_THAT_IT_RAN)} />
      </Rows>
    </Card>
  );
}

function keeps({ input, attributes, errors }: Capture) {
  const fields = [...input, ...attributes].map((name) =>
    name === "*" ? "all of its arguments" : `the argument \`${name}\``,
  );
  return joined([...fields, errors && "the lines of an error"], ", ") || ONLY_THAT_IT_RAN;
}

function turnOff(profile: Profile, captures: Capture[]) {
  const dropped = captures.filter((capture) => covers(profile, capture)).map(({ tool }) => tool);
  act(async () => {
    await curation.setCapture({ capture: { tool: profile.name } });
    const also = dropped.length > 0 && `That goes for ${dropped.join(" and ")} too, which you had opted in.`;
    return { said: joined([`Of ${profile.name}, Tacit now keeps ${ONLY_THAT_IT_RAN}.`, also]) };
  });
}

/** `then` is what will be kept afterwards. */
function reset(capture: Capture, then: string) {
  const submit = () =>
    curation.setCapture({ capture, reset: true }).then(() => ({ said: `${capture.tool} is reset.` }));
  openDialog(
    "reset",
    <Dialog title={`Reset ${capture.tool}?`} verb="Reset" submit={submit}>
      <p>
        <Prose text={`Of each call, Tacit will keep ${then}.`} />
      </p>
    </Dialog>,
  );
}

function OptIn() {
  const [tool, setTool] = useState("");
  const [names, setNames] = useState("");
  async function submit() {
    const input = split(names, ",");
    await curation.setCapture({ capture: { tool: tool.trim(), input: input.length ? input : ["*"], errors: true } });
    return { said: `${tool.trim()} is opted in.` };
  }
  return (
    <Dialog title="Opt a tool in" verb="Keep that" hasTyping={tool + names !== ""} submit={submit}>
      <Text label="The tool's name, as your agent calls it" mono required autofocus value={tool} onInput={setTool} />
      <Text
        label="Arguments to keep"
        help="Their names, with commas between. Empty means all of them."
        mono
        value={names}
        onInput={setNames}
      />
      <p>
        Of each call, Tacit will keep those arguments and the lines of an error, so that it can learn fixes. Secrets are
        masked. The output is not kept.
      </p>
    </Dialog>
  );
}
