// A memory with something in every view, made through the real programs.

export const RETRIED = "An upload is retried three times before it fails.";
export const CHUNKS = "Uploads are sent in chunks of 8 MiB.";

export const LIMITS = `def retries():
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

/** Calls the hook as Claude Code would. */
export function hook(tacit, conversation, name, fields = {}) {
  const event = { hook_event_name: name, session_id: conversation, cwd: tacit.cwd, ...fields };
  return tacit.feed(JSON.stringify(event), "hook", "claude");
}

export const say = (tacit, conversation, prompt) => hook(tacit, conversation, "UserPromptSubmit", { prompt });

export const bash = (command) => ({ tool_name: "Bash", tool_input: { command } });

/** Remembers them in this order, so that a list shows the last one first. Returns their ids. */
export const remember = (tacit, ...texts) => texts.map((text) => tacit.run("remember", text).id);

/** Remembers many facts at once. Their order among themselves is not fixed. */
export function rememberMany(tacit, amount, ...flags) {
  const lines = Array.from({ length: amount }, (_, n) =>
    JSON.stringify({ text: `Pump ${n} is in hall ${n % 7}.`, key: `pump-${n}` }),
  );
  tacit.feed(lines.join("\n"), "remember", "--jsonl", "-", "--fact", ...flags);
}

/** Returns the id of a fact whose cited code has changed. */
export function staleFact(tacit) {
  tacit.write("src/limits.py", LIMITS);
  tacit.commit("Add the uploader");
  const { id } = tacit.run("remember", CHUNKS, "--cite", "src/limits.py#chunk_size");
  setChunkSize(tacit, 32);
  return id;
}

export const setChunkSize = (tacit, size) => tacit.write("src/limits.py", LIMITS.replace("8 *", `${size} *`));

/** Studies three instructions, each of which waits in the review. */
export function studyInstructions(tacit) {
  tacit.write(
    "AGENTS.md",
    "# Working here\n\n- Never edit files under `generated`.\n- Always run the linter before you commit.\n- Do not log request bodies.\n",
  );
  tacit.commit("Add the instructions");
  tacit.run("study", "AGENTS.md");
}

/** Studies a document with a fact in each of its sections. */
export function studyGuide(tacit, path, sections, thing = "valve") {
  const section = (_, n) =>
    `## The ${thing} in hall ${n}\n\nThe ${thing} in hall ${n} is serviced on day ${n + 1} of the year by the night shift.\n`;
  tacit.write(path, `# Guide\n\n${Array.from({ length: sections }, section).join("\n")}`);
  tacit.commit("Add a guide");
  tacit.run("study", path);
}

/** Returns the ids of the fact that cites `retries`, which is fresh, and of the one that is stale. */
export function fillMemory(tacit) {
  tacit.write("src/limits.py", LIMITS);
  studyInstructions(tacit);
  EPISODES.forEach((steps, n) => episode(tacit, `c${n}`, steps));
  tacit.run("curate");
  tacit.feed(EPISODES[4][2], "recall", "--error");
  episode(tacit, "again", EPISODES[4]);
  tacit.run("curate");

  tacit.run("remember", "Always use metric units in reports.", "--scope", "org");
  const stale = tacit.run("remember", CHUNKS, "--cite", "src/limits.py#chunk_size").id;
  const fresh = tacit.run("remember", RETRIED, "--cite", "src/limits.py#retries").id;
  setChunkSize(tacit, 32);
  tacit.commit("Send bigger chunks");
  say(tacit, "one", "From now on, use pnpm, not npm.");
  say(tacit, "two", "Change how many times a failed upload is retried");
  return { fresh, stale };
}
