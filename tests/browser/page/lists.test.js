// Finding learnings, and keeping one's place among them.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../support/browser.js";
import { CHUNKS, RETRIED, fillMemory, remember, rememberMany } from "../support/memory.js";
import { eventually } from "../support/tacit.js";

test("rules are apart from facts, and both can be searched and filtered", async (t) => {
  const visit = await begin(t, fillMemory);
  const { page } = visit;
  await visit.go("rules");
  await visit.lists("From now on, use pnpm, not npm.", "Always use metric units in reports.");
  await page.getByLabel("Tier").selectOption("Standard");
  await visit.lists("Always use metric units in reports.");

  await visit.go("facts");
  await page.keyboard.press("/");
  await page.keyboard.type("uploads chunks retried");
  await page.getByLabel("Freshness").selectOption("Out of date");
  await visit.lists(CHUNKS);
  await page.getByLabel(/^Bank/).selectOption("blender");
  await visit.click("Clear them");
  await page.getByLabel(/^Project/).selectOption("app");
  await page.getByLabel("Tier").selectOption("Preference");
  await visit.lists(RETRIED, CHUNKS);

  await page.setViewportSize({ width: 390, height: 844 });
  await visit.go("facts");
  await visit.click("Filters");
  await page.getByLabel(/^Form/).selectOption("Principle");
  await visit.sees("Check and prepare the input");
  await eventually(
    () =>
      page
        .locator("#view .row .badge")
        .allTextContents()
        .then((all) => [...new Set(all)]),
    ["principle"],
  );
});

test("a search for nonsense finds nothing, and a search has pages", async (t) => {
  const visit = await begin(t, (tacit) => rememberMany(tacit, 60));
  const { page } = visit;
  await visit.go("facts?q=xqzzv+wibblefrotz");
  await visit.sees("Nothing matches");
  await page.getByRole("searchbox").fill("pump");
  await visit.sees("50 facts on this page, best match first");
  const first = await visit.listed();
  await page.getByRole("link", { name: "More" }).click();
  await visit.sees("10 facts on this page");
  assert.equal(new Set([...first, ...(await visit.listed())]).size, 60);
});

test("Back returns to the same page of a list, with its scroll and its selection", async (t) => {
  const visit = await begin(t, (tacit) => rememberMany(tacit, 90));
  const { page } = visit;
  await visit.go("facts");
  await page.getByRole("link", { name: "Older" }).click();
  await visit.sees("40 facts on this page");
  const texts = await visit.listed();
  await page.getByLabel(`Select: ${texts[30]}`).check();
  const link = page.getByRole("link", { name: texts[30] });
  await link.hover();
  const scroll = await page.evaluate(() => scrollY);
  assert.ok(scroll > 1000);
  await link.click();
  await visit.sees("Evidence for");
  assert.equal(await page.evaluate(() => scrollY), 0);

  await page.goBack();
  await visit.lists(...texts);
  await eventually(() => page.evaluate(() => scrollY), scroll);
  await visit.sees("1 selected");
});

test("the focus stays in the list when a row goes", async (t) => {
  const visit = await begin(t, (tacit) => remember(tacit, "The east pump is loud.", "The west pump is new."));
  await visit.go("facts");
  await visit.button("Forget: The west pump is new.").press("Enter");
  await visit.lists("The east pump is loud.");
  assert.equal(await visit.page.evaluate(() => document.activeElement.textContent), "The east pump is loud.");
});
