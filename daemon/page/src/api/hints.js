// The next step after a refusal, by its reason. The command line has its own, which name flags.

/** @type {Record<string, string | undefined>} */
export const HINTS = {
  TOO_LARGE: "Keep a learning to one point: split it up, or cite the file that has the rest.",
  BAD_PATTERN: "Write it from the project's root, as in `src/api/**`.",
  BAD_FOLDER: "Give the whole path of a folder that exists, or choose another under “Working in”.",
  NO_SUCH_SOURCE: "Give a file's path from the root of the project that is chosen under “Working in”.",
  OUTSIDE_CHECKOUT: "Choose that file's project under “Working in”, or watch its folder in the settings.",
  BAD_SPAN: "Cite `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, with lines counted from 1.",
  UNKNOWN_NAME: "Cite a symbol, a heading or a dotted key that the file has, or its lines.",
  AMBIGUOUS_NAME: "Cite one of those.",
  SOURCE_GONE: "Edit the learning to say what holds now, or forget it.",
  NO_DOCUMENTS: "Tacit studies instruction files such as `AGENTS.md`, READMEs and decision records.",
  OTHER_TERMS: "Cancel, and read the new terms.",
  PROJECT_OFF: "It can be turned on under the watched folders, in the settings.",
  UNKNOWN_REVIEW: "It has been settled meanwhile.",
  NEEDS_ADMIN: "Ask one; `tacit team members` shows who they are.",
  OVERTAKEN: "Look at what has changed, and try again if you still want to.",
  OVER_ALLOWANCE: "Make room, or ask the server's operator for more.",
  OUTBOX_FULL: "`tacit team` shows why the server is not reached.",
  DOWNLOAD_FAILED: "Check the network and try again: it resumes.",
  DEADLINE: "Try again in a moment.",
  BUSY: "Try again in a moment.",
  WRITE_FAILED: "Check that the disk has room, and try again.",
  DISK_FULL: "Make room on the disk, and try again.",
  DAMAGED_VIEW: "Try again in a moment: that is being mended.",
};
