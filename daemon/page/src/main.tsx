// Starts the page.

import { render } from "preact";

import { App } from "./app";
import { keepFocus } from "./focus";
import { listenForKeys } from "./keys";
import { ignoreRepeats } from "./repeats";
import { follow } from "./state/live";
import { startRouting } from "./state/route";

await startRouting();
const root = document.getElementById("app") ?? document.body;
render(<App />, root);
ignoreRepeats();
keepFocus(root);
listenForKeys();
void follow();
