// A memory with something in every view, made through the real programs.

const LIMITS = `def retries():
    """How often an upload is tried."""
    return 3


def chunk_size():
    return 8 * 1024 * 1024
`;

const BOOLEAN = "bpy.ops.object.modifier_apply(modifier='Boolean')";
const EPISODES = [
  ["blender", BOOLEAN, "RuntimeError: Boolean failed, the mesh has non-manifold edges", "bpy.ops.mesh.fill_holes()"],
  [
    "blender",
    BOOLEAN,
    "RuntimeError: result is empty, operand has inverted normals",
    "bpy.ops.mesh.normals_make_consistent()",
  ],
  ["blender", BOOLEAN, "RuntimeError: solver gave a distorted cut", "bpy.ops.object.transform_apply(scale=True)"],
  ["shell", "node server.js", "Error: listen EADDRINUSE: address already in use :::3000", "docker compose stop web"],
  ["shell", "pytest", "psycopg.errors.UndefinedColumn: column uploads.etag does not exist", "alembic upgrade head"],
  ["shell", "node build.js", "Error: Cannot find module 'esbuild'", "npm install esbuild"],
  ["shell", "python report.py", "ModuleNotFoundError: No module named 'pandas'", "source .venv/bin/activate"],
  ["shell", "python sync.py", "ModuleNotFoundError: No module named 'boto3'", "pip install boto3"],
];

/** A failure, one step, and the retry. */
export function episode(tacit, conversation, [tool, input, error, step]) {
  const calls = [
    { ok: false, input, error },
    { ok: true, input: step },
    { ok: true, input },
  ];
  const bank = tool === "shell" ? undefined : tool;
  tacit.feed(calls.map((call) => JSON.stringify({ ...call, tool, bank, conversation })).join("\n"), "observe");
}

/** Sends a message as Claude Code's hook would. */
export function say(tacit, conversation, prompt) {
  const event = { hook_event_name: "UserPromptSubmit", session_id: conversation, cwd: tacit.cwd, prompt };
  return tacit.feed(JSON.stringify(event), "hook", "claude");
}

/** Returns the ids of the fact that cites `retries`, which is fresh, and of the one that is stale. */
export function fillMemory(tacit) {
  tacit.write("src/limits.py", LIMITS);
  tacit.write(
    "AGENTS.md",
    "# Working here\n\n- Never edit files under `generated`.\n- Always run the linter before you commit.\n- Do not log request bodies.\n",
  );
  tacit.commit("Add the uploader");
  tacit.run("study", "AGENTS.md");
  EPISODES.forEach((steps, n) => episode(tacit, `c${n}`, steps));
  tacit.run("curate");
  tacit.feed(EPISODES[4][2], "recall", "--error");
  episode(tacit, "again", EPISODES[4]);
  tacit.run("curate");

  tacit.run("remember", "Always use metric units in reports.", "--scope", "org");
  const stale = tacit.run("remember", "Uploads are sent in chunks of 8 MiB.", "--cite", "src/limits.py#chunk_size").id;
  const fresh = tacit.run(
    "remember",
    "An upload is retried three times before it fails.",
    "--cite",
    "src/limits.py#retries",
  ).id;
  tacit.write("src/limits.py", LIMITS.replace("8 *", "32 *"));
  tacit.commit("Send bigger chunks");
  say(tacit, "one", "From now on, use pnpm, not npm.");
  say(tacit, "two", "Change how many times a failed upload is retried");
  return { fresh, stale };
}
