// The watched folders: adding one, its privacy, and studying its documents.

import { useState } from "preact/hooks";

import { type Checkout, Privacy } from "../../api/messages";
import { curation, knowledge, sources } from "../../api/services";
import { Action, Button, Menu, Text } from "../../parts/controls";
import { Dialog } from "../../parts/dialog";
import { Card, Empty, Rows } from "../../parts/layout";
import { act } from "../../state/actions";
import { openDialog, showing } from "../../state/dialogs";
import { place } from "../../state/place";
import { status } from "../../state/status";
import { useStore } from "../../state/store";
import { type Meanings, capital, count, joined, word } from "../../words";
import { Setting } from "./setting";

const MOST_NAMED = 12;

const PRIVACY: Meanings<Privacy> = {
  [Privacy.ON]: "A fix that is learned here helps everywhere, without this project's name, paths or hosts.",
  [Privacy.PRIVATE]: "Nothing from here crosses to another project, or goes to an outside assessor.",
  [Privacy.OFF]: "Nothing is observed, learned or recalled here.",
};

export function Folders() {
  const { checkouts } = useStore(status);
  const help =
    "A repository is watched from the first time that something is learned in it. Any other folder can be added.";
  const adder = (
    <Button class="small" onClick={() => openDialog("watch", <Watch first={place.value} />)}>
      Watch a folder
    </Button>
  );
  return (
    <Card title="Watched folders" aside={adder}>
      <Rows none={<Empty title="No folder yet" help={help} />}>
        {checkouts.map((checkout) => (
          <Folder key={checkout.id} checkout={checkout} />
        ))}
      </Rows>
    </Card>
  );
}

function Folder({ checkout: { root: folder, project, privacy } }: { checkout: Checkout }) {
  const name = project?.name ?? folder;
  const choose = (privacy: Privacy) =>
    act(async () => {
      const { checkout } = await curation.setPrivacy({ folder, privacy });
      return { said: `${name}: ${PRIVACY[checkout?.privacy ?? privacy] ?? ""}` };
    });
  const options = [Privacy.ON, Privacy.PRIVATE, Privacy.OFF].map(
    (value) => [value, capital(word(Privacy, value))] as const,
  );
  const about = (
    <>
      <code>{folder}</code>
      <br />
      {PRIVACY[privacy]}
    </>
  );
  return (
    <Setting name={name} about={about}>
      {privacy !== Privacy.OFF && (
        <Action aria-label={`Study its documents: ${folder}`} onClick={() => askToStudy(folder)}>
          Study its documents
        </Action>
      )}
      <Menu label={`Privacy of ${folder}`} options={options} value={privacy} onChange={choose} />
    </Setting>
  );
}

function Watch({ first }: { first: string }) {
  const [path, setPath] = useState(first);
  async function submit() {
    const root = (await knowledge.watch({ folder: path.trim() })).checkout?.root ?? "";
    place.set(place.value || root);
    return { said: `Watching ${root}.` };
  }
  const help = "Learnings can then cite its files, and go out of date when those change.";
  return (
    <Dialog title="Watch a folder" verb="Watch it" hasTyping={path !== first} submit={submit}>
      <Text label="Its whole path" help={help} mono required autofocus value={path} onInput={setPath} />
    </Dialog>
  );
}

function askToStudy(folder: string) {
  async function submit() {
    const { documents } = await sources.study({ folder });
    const learned = documents.reduce((sum, { learned }) => sum + learned, 0);
    const problems = documents.map(({ path, problem }) => problem && `${path}: ${problem}.`);
    return { said: joined([`Learned ${count(learned, "new fact")}.`, ...problems]) };
  }
  act(async () => {
    const { documents } = await sources.study({ folder, dryRun: true });
    if (showing.value) return undefined;
    openDialog(
      "study",
      <Dialog title={`Study ${count(documents.length, "document")}?`} verb="Study" submit={submit}>
        <p>
          Each passage becomes a fact, and is studied again when it changes. Instructions are offered to you as rules,
          in the review.
        </p>
        <ul>
          {documents.slice(0, MOST_NAMED).map(({ path }) => (
            <li key={path}>
              <code>{path}</code>
            </li>
          ))}
          {documents.length > MOST_NAMED && <li>and {documents.length - MOST_NAMED} more</li>}
        </ul>
      </Dialog>,
    );
    return undefined;
  });
}
