// Choosing the model. Its download is named, with its size, before it starts.

import { useState } from "preact/hooks";

import type { ChooseModelResponse, DescribeModelResponse } from "../../api/messages";
import { daemon } from "../../api/services";
import { Action, Field } from "../../parts/controls";
import { Dialog } from "../../parts/dialog";
import { Badge, Card, Rows } from "../../parts/layout";
import { openDialog } from "../../state/dialogs";
import { useQuery } from "../../state/query";
import { status } from "../../state/status";
import { useStore } from "../../state/store";
import { count } from "../../words";
import { Setting } from "./setting";

const CHOICES = [
  {
    name: "default",
    label: "English",
    about: "Finds learnings by meaning as well as by keyword. It runs on this machine.",
  },
  {
    name: "multilingual",
    label: "Multilingual",
    about: "Reads about fifty languages, and finds less in English. It runs on this machine.",
  },
  { name: "none", label: "No model", about: "Finds learnings by keyword only." },
];

type Choice = (typeof CHOICES)[number] & { described: DescribeModelResponse };

const megabytes = (bytes: bigint) => `${Math.ceil(Number(bytes) / 1e6)} MB`;

export function Models() {
  const { model = "", nextModel, pending } = useStore(status);
  const { data: choices } = useQuery("", () =>
    Promise.all(
      CHOICES.map(async (choice) => ({ ...choice, described: await daemon.describeModel({ name: choice.name }) })),
    ),
  );
  function item(choice: Choice) {
    const { name, label, about, described } = choice;
    const size = described.downloadBytes > 0 ? ` A download of ${megabytes(described.downloadBytes)}.` : "";
    const [isNext, isInUse] = [described.title === nextModel, described.title === model];
    return (
      <Setting key={name} name={label} about={about + size}>
        {isNext && <Badge tone="accent">takes over after {count(pending, "learning")}</Badge>}
        {isInUse && !isNext && <Badge tone="good">in use</Badge>}
        {!isNext && (!isInUse || nextModel) && (
          <Action
            class="small"
            aria-label={`Use it: ${label}`}
            onClick={() => openDialog("model", <SwitchModel {...choice} />)}
          >
            Use it
          </Action>
        )}
      </Setting>
    );
  }
  return (
    <Card title="Model">
      <Rows>
        {choices?.every(({ described }) => described.title !== model) && (
          <Setting name="Your own" about={<code>{model}</code>}>
            <Badge tone="good">in use</Badge>
          </Setting>
        )}
        {choices?.map(item)}
      </Rows>
    </Card>
  );
}

function SwitchModel({ name, label, described: { title, downloadBytes, folder } }: Choice) {
  const [progress, setProgress] = useState<ChooseModelResponse>();
  async function submit(_: string, closed: AbortSignal) {
    for await (const step of daemon.chooseModel({ name }, { signal: closed })) setProgress(step);
    return { said: `Switched to “${label}”.` };
  }
  const wait = progress?.waitSeconds
    ? `Hugging Face is busy. Trying again in ${count(progress.waitSeconds, "second")}.`
    : undefined;
  return (
    <Dialog title={`Switch to “${label}”?`} verb={downloadBytes > 0 ? "Download and switch" : "Switch"} submit={submit}>
      {downloadBytes > 0 && (
        <>
          <p>
            {title} is a download of {megabytes(downloadBytes)} from Hugging Face, into <code>{folder}</code>.
          </p>
          <Field label="Downloaded" help={wait}>
            <progress max={Number(progress?.totalBytes || downloadBytes)} value={Number(progress?.doneBytes ?? 0)} />
          </Field>
        </>
      )}
      <p>
        {title
          ? "Your learnings are then read again, in the background."
          : "Nothing is deleted, and you can switch back."}
      </p>
    </Dialog>
  );
}
