// `npm run bench`, with TACIT and TACIT_TEST_TOOLS set: how long each view takes to fill, at 1,000 learnings and 100,000,
// or at the sizes that are given.
// One in fifty cites code, and a tenth of those are stale. There is no model, so search is by keyword.

import { Visit } from "./support/page.js";
import { launch } from "./support/tacit.js";

const ROUNDS = 7;
const WORDS = "billing search gateway mailer ledger cache queue replica webhook token schema tenant region".split(" ");
const VIEWS = [
  "",
  "facts",
  "rules",
  "facts?q=ledger+webhook",
  "facts?freshness=outdated",
  "facts?tier=standard",
  "review",
  "graph",
];

function load(tacit, size) {
  const files = Array.from({ length: size / 50 }, (_, n) => `src/${n}.py`);
  files.forEach((file) => tacit.write(file, "def limit():\n    return 3\n"));
  tacit.commit("Add the limits");
  const note = (_, n) => {
    const [a, b, c] = [1, 13, 169].map((step) => WORDS[Math.floor(n / step) % WORDS.length]);
    const cites = n % 50 === 0 ? [`${files[n / 50]}#limit`] : [];
    return JSON.stringify({
      text: `The ${a} ${b} stalls on the ${c}, as in incident ${n}.`,
      kind: n < 20 ? "rule" : "fact",
      cites,
    });
  };
  tacit.feed(Array.from({ length: size }, note).join("\n"), "remember", "--jsonl", "-");
  files.forEach((file, n) => n % 10 === 0 && tacit.write(file, "def limit():\n    return 5\n"));
}

/** From the change of address to the frame after the view is filled. */
async function timeInPage(path) {
  const [view, started] = [document.getElementById("view"), performance.now()];
  location.hash = `#/${path}`;
  await new Promise((resolve) =>
    new MutationObserver(() => view.ariaBusy || resolve()).observe(view, { attributes: true }),
  );
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}

const browser = await launch();
for (const size of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1_000, 100_000]) {
  let end;
  const visit = await Visit.begin({ after: (action) => (end = action) }, browser, {
    prepare: (tacit) => load(tacit, size),
  });
  for (const view of VIEWS) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      await visit.go("try");
      times.push(await visit.page.evaluate(timeInPage, view));
    }
    times.sort((a, b) => a - b);
    console.log(
      `${size} learnings, /${view}: median ${times[ROUNDS >> 1].toFixed(0)} ms, slowest ${times.at(-1).toFixed(0)} ms`,
    );
  }
  await end();
}
await browser.close();
