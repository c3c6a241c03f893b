// Opens Tacit's page in a browser, and checks what must hold on every view.

import assert from "node:assert/strict";

import axe from "axe-core";

import { PATIENCE, Tacit, eventually } from "./tacit.js";

export const VIEWS = ["", "rules", "facts", "learnings", "review", "receipts", "try", "graph", "settings"];

/** Hooks wait on a busy machine, and no pass runs but those that a test asks for. */
export const CONFIG = "[hooks]\ndeadline_milliseconds = 4000\n[curation]\nafter_episode_seconds = 3600\n";

export const card = (title) => `section:has(> header > h2:text-is("${title}"))`;

export class Visit {
  /** What the page threw, what its policy blocked, and what it asked of any other server. */
  faults = [];

  /** A new daemon, and a new browser profile that its link has let in. Both end with the test. */
  static async begin(test, browser, { switches, prepare, config = CONFIG } = {}) {
    const visit = new Visit();
    visit.tacit = new Tacit(switches, config);
    visit.context = await browser.newContext({ viewport: { width: 1280, height: 860 } });
    test.after(async () => {
      await visit.context.close();
      visit.tacit.end();
      assert.deepEqual(visit.faults, []);
    });
    visit.prepared = await prepare?.(visit.tacit);
    visit.link = visit.tacit.run("ui").url;
    visit.origin = new URL(visit.link).origin;
    visit.context.setDefaultTimeout(PATIENCE);
    visit.context.on(
      "request",
      (request) => request.url().startsWith(visit.origin) || visit.faults.push(request.url()),
    );
    visit.context.on("weberror", (error) => visit.faults.push(error.error().stack));
    visit.context.on(
      "console",
      (line) => /Content Security Policy/.test(line.text()) && visit.faults.push(line.text()),
    );
    await visit.open(visit.link);
    return visit;
  }

  async open(address) {
    this.page = await this.context.newPage();
    await this.page.goto(address);
    await this.sees("Learned lately");
    // A reload would lose this.
    await this.page.evaluate(() => (window.isFirstLoad = true));
  }

  /** Another tab of the same browser. */
  async secondTab(path) {
    const tab = Object.assign(new Visit(), this);
    await tab.open(this.origin);
    await tab.go(path);
    return tab;
  }

  /** Goes to a view as a link would, and waits until it has been filled in. */
  async go(path) {
    await this.page.evaluate(async (hash) => {
      if (location.hash === hash) return;
      const changed = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
      location.hash = hash;
      await changed;
    }, `#/${path}`);
    await this.isFilled();
  }

  isFilled() {
    return this.page.locator("#view:not([aria-busy])").waitFor();
  }

  sees(text, within = "main") {
    return this.page.locator(within).getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Waits for the toast, which comes once the view shows what was done. */
  isTold(text) {
    return this.sees(text, "#toast");
  }

  loses(text, within = "#view") {
    return this.page.locator(within).getByText(text).first().waitFor({ state: "detached" });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" }).last();
  }

  click(name) {
    return this.button(name).click();
  }

  /** Presses a dialog's button, and waits until it has closed. */
  async submit(name) {
    await this.click(name);
    await this.page.locator("dialog").waitFor({ state: "detached" });
  }

  /** The editor's field for a learning's text. */
  get words() {
    return this.page.getByLabel("What should agents know?");
  }

  async reword(text) {
    await this.click(/^Edit/);
    await this.words.fill(text);
    await this.submit("Save");
  }

  async undo() {
    await this.click("Undo");
    await this.isTold("Undone");
  }

  /** The second click comes only after the first has had its effect, on whatever is under the pointer by then. */
  async doubleClick(target, effect) {
    await target.click();
    await this.isTold(effect);
    const sent = this.writes();
    await this.page.mouse.down({ clickCount: 2 });
    await this.page.mouse.up({ clickCount: 2 });
    await this.settles();
    assert.deepEqual(sent, []);
  }

  /** Collects the names of the writes that the page sends from now on. */
  writes() {
    const names = [];
    this.page.on("request", (request) => {
      const name = /Service\/(\w+)$/.exec(request.url())?.[1];
      if (name && !/^(Get|List|Describe|Diagnose|Why|Search|Subscribe|Recall|Try)/.test(name)) names.push(name);
    });
    return names;
  }

  /** Holds up the call of a method that `cause` makes. Returns the function that lets the page have its answer. */
  async hold(method, cause) {
    const held = [];
    await this.page.route(`**/${method}`, (call) => (held.push(call) > 1 ? call.fallback() : undefined));
    await cause();
    await eventually(() => held.length > 0, true);
    return async () => held[0].fulfill({ response: await held[0].fetch() });
  }

  /** Waits for a round trip, by which time the page has acted on what came before. */
  settles() {
    return this.page.evaluate(() => fetch("icon.svg").then(() => new Promise(requestAnimationFrame)));
  }

  /** Keeps the page from hearing of changes, as if they had come a moment before a click. */
  async stopFollowing() {
    const held = this.page.waitForRequest("**/Subscribe");
    await this.page.route("**/Subscribe", () => {});
    await this.page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await held;
  }

  listed() {
    return this.page.locator("#view .row a.text").allTextContents();
  }

  /** Waits until the list has just these texts, in order. */
  lists(...texts) {
    return eventually(() => this.listed(), texts);
  }

  /** Waits until all of an element is on the screen, with nothing over its middle. */
  isInSight(locator) {
    const check = (element) => {
      const { top, bottom, x, width } = element.getBoundingClientRect();
      const above = document.elementFromPoint(x + width / 2, (top + bottom) / 2);
      return top >= 0 && bottom <= innerHeight && element.contains(above);
    };
    return eventually(() => locator.evaluate(check), true);
  }

  async wasNotReloaded() {
    assert.equal(await this.page.evaluate(() => window.isFirstLoad), true);
  }

  /** axe finds nothing, in either theme or at a phone's width, where nothing may stick out either. */
  async isAccessible(what) {
    await this.page.evaluate(axe.source);
    for (const [colorScheme, width] of [
      ["dark", 1280],
      ["light", 360],
      ["light", 1280],
    ]) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.setViewportSize({ width, height: 860 });
      const { violations } = await this.page.evaluate(() => window.axe.run({ preload: false }));
      const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
      const overflow = await this.page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
      assert.deepEqual(
        { found, sticksOut: overflow > 0 },
        { found: [], sticksOut: false },
        `${what}, ${colorScheme}, ${width} wide: ${found}`,
      );
    }
  }
}
