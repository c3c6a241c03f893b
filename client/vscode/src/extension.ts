// Puts the parts together, and gives each command its action.

import { type ExtensionContext, ProgressLocation, UIKind, Uri, commands, env, window, workspace } from "vscode";

import { Kind } from "../stubs/tacit/v1/learning.js";
import { Changes } from "./changes.js";
import { goToCode } from "./cited-code.js";
import { Failure } from "./failure.js";
import { Language } from "./language.js";
import { Link } from "./link.js";
import { attempt, complain, tell } from "./notify.js";
import { Overview } from "./overview.js";
import { type Target, panel } from "./panel.js";
import { run } from "./program.js";
import { search } from "./search.js";
import { statusBar } from "./status-bar.js";
import { showWhy, targetOf, whyDocuments } from "./why.js";

let running: Language | undefined;

export function activate({ subscriptions }: ExtensionContext): void {
  const link = new Link();
  const overview = new Overview(link);
  const changes = new Changes(link, overview);
  const language = (running = new Language(changes));

  const actions: Record<string, (argument?: Target | Uri) => unknown> = {
    search: () => search(link, overview.folder),
    add: () => changes.add(),
    addRule: () => changes.add(Kind.KIND_RULE),
    addFact: () => changes.add(Kind.KIND_FACT),
    rememberSelection: () => language.rememberSelection(),
    undoLast: () => changes.undoLast(),
    refresh: () => overview.refresh(),
    start: () =>
      window.withProgress({ location: ProgressLocation.Window, title: "Starting Tacit" }, () => run("start")),
    openPage: () => openPage(overview.folder),
    "learning.why": onTarget(showWhy),
    "learning.code": onTarget((target) => goToCode(link, target)),
    "learning.confirm": onTarget((target) => changes.confirm(target)),
    "learning.edit": onTarget((target) => changes.edit(target)),
    "learning.forget": onTarget((target) => changes.forget(target)),
  };

  subscriptions.push(
    link,
    overview,
    panel(link, overview),
    statusBar(link, overview),
    whyDocuments(link, overview),
    ...Object.entries(actions).map(([name, act]) =>
      commands.registerCommand(`tacit.${name}`, (argument?: Target | Uri) => attempt(() => act(argument))),
    ),
    link.onState(() => {
      if (link.state.name === "missing") complain(link.state.why);
      else language.start();
    }),
    workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("tacit.path") && !change.affectsConfiguration("tacit.home")) return;
      void language.stop();
      link.open();
    }),
  );
  link.open();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

/** A row's menu gives the row, a document's title bar gives its address, and the palette gives nothing. */
function onTarget(act: (target: Target) => Promise<void>) {
  return (argument: Target | Uri | undefined = window.activeTextEditor?.document.uri) => {
    const target = argument instanceof Uri ? targetOf(argument) : argument;
    if (!target) throw new Failure("no learning is chosen", "Open one from Tacit's panel or its search.");
    return act({ id: target.id, folder: target.folder });
  };
}

async function openPage(folder: string): Promise<void> {
  const { url } = (await run("ui", ["--no-open"], folder || undefined)) as { url: string };
  if (env.uiKind === UIKind.Desktop) {
    await env.openExternal(Uri.parse(url, true));
  } else {
    // An editor in a browser would send the address through its own proxy, which the page refuses.
    const advice = "The web page opens only in a browser on the machine that runs Tacit. Paste its address there.";
    tell(advice, ["Copy the address", () => env.clipboard.writeText(url)]);
  }
}
