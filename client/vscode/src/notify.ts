// Tells the person how something went.

import { commands, window } from "vscode";

import { NoProgram, NotRunning, explain } from "./failure.js";

export type Action = [title: string, act: () => Thenable<unknown>];

function offer(choice: Thenable<string | undefined>, actions: Action[]): void {
  void choice.then((chosen) => attempt(() => actions.find(([title]) => title === chosen)?.[1]()));
}

/** `message` must be inert already. */
export function tell(message: string, ...actions: Action[]): void {
  offer(window.showInformationMessage(message, ...actions.map(([title]) => title)), actions);
}

export function complain(error: unknown): void {
  const actions: Action[] = [];
  if (error instanceof NotRunning) actions.push(["Start", () => commands.executeCommand("tacit.start")]);
  if (error instanceof NoProgram) {
    actions.push(["Open settings", () => commands.executeCommand("workbench.action.openSettings", "@ext:tacit.tacit")]);
  }
  offer(window.showErrorMessage(explain(error), ...actions.map(([title]) => title)), actions);
}

/** Left to VS Code, a command's failure would be shown as it is, with any link in it live. */
export async function attempt(act: () => unknown): Promise<void> {
  try {
    await act();
  } catch (error) {
    complain(error);
  }
}
