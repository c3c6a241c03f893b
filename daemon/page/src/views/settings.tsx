// What Tacit may do, what it keeps, where it looks, and with which model.

import { daemon } from "../api/services";
import { hasShortcuts } from "../keys";
import { Button } from "../parts/controls";
import { Dialog } from "../parts/dialog";
import { Card, Heading, Meta, Rows } from "../parts/layout";
import { openDialog } from "../state/dialogs";
import { status } from "../state/status";
import { useStore } from "../state/store";
import { Captures } from "./settings/capture";
import { Consents } from "./settings/consent";
import { Folders } from "./settings/folders";
import { Models } from "./settings/model";
import { Setting, Toggle } from "./settings/setting";

export function Settings() {
  const { version, configFile } = useStore(status);
  return (
    <>
      <Heading title="Settings" about="Nothing is kept, sent or used without your consent." />
      <div class="stack">
        <Consents />
        <Folders />
        <Captures />
        <Models />
        <ThisPage />
        <Meta>
          {`Tacit ${version}`}
          <>
            Other settings are in <code>{configFile}</code>
          </>
          <a href="licenses.txt">Licences of the page's libraries</a>
        </Meta>
      </div>
    </>
  );
}

function askToClose() {
  const submit = () => daemon.closePage({}).then(() => ({ said: "The page is closed." }));
  openDialog(
    "close",
    <Dialog title="Close this page?" verb="Close it" tone="danger" submit={submit}>
      <p>
        Tacit goes on working. Every browser is locked out, and it takes <code>tacit ui</code> in a terminal to get back
        in.
      </p>
    </Dialog>,
  );
}

function ThisPage() {
  const isOn = useStore(hasShortcuts);
  return (
    <Card title="This page">
      <Rows>
        <Setting
          name="Keyboard shortcuts"
          about="`N` adds, `U` undoes and `/` searches. In the review, `1` to `3` answer, and `J` and `K` move."
        >
          <Toggle name="Keyboard shortcuts" isOn={isOn} flip={() => hasShortcuts.set(!isOn)} />
        </Setting>
        <Setting
          name="Access"
          about="This browser stays let in, so you can bookmark the page. It is served to this machine only."
        >
          <Button onClick={askToClose}>Close the page</Button>
        </Setting>
      </Rows>
    </Card>
  );
}
