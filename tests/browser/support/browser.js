// One browser for the tests of a file.

import { after } from "node:test";

import { Visit } from "./page.js";
import { launch } from "./tacit.js";

export const browser = await launch();
after(() => browser.close());

/** `prepare` fills the memory before the page is opened. What it returns is the visit's `prepared`. */
export const begin = (test, prepare, options) => Visit.begin(test, browser, { prepare, ...options });
