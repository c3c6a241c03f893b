// The menu, the choice of a checkout, and the state of the connection.

import { focusHeading } from "../focus";
import { connection } from "../state/live";
import { place } from "../state/place";
import { refresh } from "../state/query";
import { route } from "../state/route";
import { nameOf, status } from "../state/status";
import { useStore } from "../state/store";
import { number } from "../words";
import { Button, Select } from "./controls";
import { Link } from "./layout";

const STATES = { connecting: "Connecting", live: "Live", away: "Not connected", locked: "Locked" };

export function Sidebar() {
  const [{ view }, { rules, learnings, reviews }, state] = [useStore(route), useStore(status), useStore(connection)];
  const entries: [string, string, bigint?][] = [
    ["", "Overview"],
    ["rules", "Rules", rules],
    ["facts", "Facts", learnings - rules],
    ["review", "Review", reviews],
    ["receipts", "Receipts"],
    ["try", "Try a prompt"],
    ["graph", "Graph"],
    ["settings", "Settings"],
  ];
  return (
    <header id="side">
      <Button id="skip" onClick={focusHeading}>
        Skip to the content
      </Button>
      <a id="brand" href="#/">
        <img src="icon.svg" alt="" width={26} height={26} />
        Tacit
      </a>
      <nav aria-label="Views">
        <ul id="menu">
          {entries.map(([path, label, amount]) => (
            <li key={path}>
              <Link to={path} aria-current={path === view ? "page" : undefined}>
                {label}
                {!!amount && <span class={path === "review" ? "tally due" : "tally"}> {number(amount)}</span>}
              </Link>
            </li>
          ))}
        </ul>
      </nav>
      <PlacePicker />
      <p id="state">{STATES[state]}</p>
    </header>
  );
}

function PlacePicker() {
  const [folder, { checkouts }] = [useStore(place), useStore(status)];
  const names = new Map([
    [folder, nameOf(folder)],
    ["", "No project"],
  ]);
  for (const { root, project } of checkouts) {
    const isUnique = checkouts.filter((other) => other.project?.name === project?.name).length === 1;
    names.set(root, (isUnique && project?.name) || root);
  }
  function choose(root: string) {
    place.set(root);
    void refresh();
  }
  return (
    <div id="place">
      <Select label="Working in" options={[...names]} value={folder} onChange={choose} />
    </div>
  );
}
