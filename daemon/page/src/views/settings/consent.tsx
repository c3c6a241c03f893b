// The three switches. One turns on only after what it will do has been shown.

import { type Consent, Switch } from "../../api/messages";
import { daemon } from "../../api/services";
import { Dialog } from "../../parts/dialog";
import { Card, Prose, Rows } from "../../parts/layout";
import { act } from "../../state/actions";
import { openDialog } from "../../state/dialogs";
import { useQuery } from "../../state/query";
import { capital, word } from "../../words";
import { Setting, Toggle } from "./setting";

const nameOf = (consent: Consent) => capital(word(Switch, consent.switch));

export function Consents() {
  const { data } = useQuery("", () => daemon.getConsent({}));
  return (
    <Card title="Consent">
      <Rows>
        {data?.consent.map((one) => (
          <Setting key={one.switch} name={nameOf(one)} about={one.disclosure}>
            <Toggle name={nameOf(one)} isOn={one.on} flip={() => (one.on ? revoke(one) : grant(one, data.sample))} />
          </Setting>
        ))}
      </Rows>
    </Card>
  );
}

function grant(consent: Consent, sample: string | undefined) {
  async function submit() {
    await daemon.grantConsent({ switch: consent.switch, terms: consent.terms });
    return { said: `“${nameOf(consent)}” is on.` };
  }
  openDialog(
    "consent",
    <Dialog title={`Turn on “${nameOf(consent)}”?`} verb="Turn it on" submit={submit}>
      <p class="text">
        <Prose text={consent.disclosure} />
      </p>
      {consent.switch === Switch.CURATE && sample && (
        <div>
          <p>A sending has evidence like this:</p>
          <pre>{sample}</pre>
        </div>
      )}
    </Dialog>,
  );
}

function revoke(consent: Consent) {
  act(async () => {
    await daemon.revokeConsent({ switch: consent.switch });
    return { said: `“${nameOf(consent)}” is off. What was kept stays, and what was sent cannot be pulled back.` };
  });
}
