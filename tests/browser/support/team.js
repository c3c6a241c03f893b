// A team's server on the loopback address, and laptops that join it.

import { once } from "node:events";
import { createServer } from "node:net";

import { Tacit, eventually } from "./tacit.js";

/** Below the ports that the system hands out, so it stays free while the server restarts. */
async function freePort() {
  for (let port = 10_000 + (process.pid % 20_000); ; port++) {
    const probe = createServer().listen(port, "127.0.0.1");
    const isFree = await once(probe, "listening").then(
      () => true,
      () => false,
    );
    if (isFree) return once(probe.close(), "close").then(() => port);
  }
}

/** Returns the server, and the invitation for `ada`, the admin of `acme`. */
export async function startServer(test) {
  const server = new Tacit([], `[server]\nlisten = "127.0.0.1:${await freePort()}"\n`);
  test.after(() => server.end());
  return { server, invitation: server.run("server", "add", "acme", "--admin", "ada").invitation };
}

export async function join(tacit, invitation) {
  tacit.run("team", "join", invitation, "--yes");
  await isFollowing(tacit, true);
}

export const isFollowing = (tacit, isOnline) => eventually(() => !!tacit.run("team").team.following, isOnline);
