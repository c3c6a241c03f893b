// How this browser gets its token, and makes sure of whom it sends it to.

import { Store } from "../state/store";
import { away, locked } from "./failure";

/** A frozen daemon must not look like a working one. */
const PATIENCE = 10_000;

/** Whether the server has shown that it has the token, and has not gone away since. */
export const isTrusted = new Store(false);

async function post(path: string, body: string) {
  try {
    const response = await fetch(path, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE) });
    return response.ok ? await response.text() : undefined;
  } catch {
    return undefined;
  }
}

/** Trades the ticket of a link for the token. Returns the folder that the link was made in. */
export async function enter(ticket: string) {
  const answer = await post("ticket", ticket);
  if (answer === undefined) return undefined;
  const [token = "", ...folder] = answer.split("\n");
  localStorage.setItem("token", token);
  return folder.join("\n");
}

const token = () => localStorage.getItem("token") ?? "";

/** While the daemon is away, anyone on this machine can take its port. So the server shows that it has the token first. */
export async function trust() {
  const nonce = crypto.randomUUID();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(nonce + token())));
  const proof = await post("proof", nonce);
  isTrusted.set(proof === Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join(""));
  if (!isTrusted.value) throw proof === undefined ? away() : locked();
}

export async function authorization() {
  if (!isTrusted.value) await trust();
  return `Bearer ${token()}`;
}
