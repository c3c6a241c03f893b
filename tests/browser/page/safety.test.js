// Who gets in, what stored text can do, and whether everyone can use the page.

import assert from "node:assert/strict";
import { test } from "node:test";

import { begin, browser } from "../support/browser.js";
import { episode, fillMemory, say } from "../support/memory.js";
import { VIEWS } from "../support/page.js";

test("every view is accessible, empty and full", async (t) => {
  const visit = await begin(t);
  for (const view of VIEWS) {
    await visit.go(view);
    await visit.isAccessible(`empty ${view}`);
  }
  const { stale } = fillMemory(visit.tacit);
  const fix = visit.tacit.run("search", "alembic").results[0].id;
  for (const view of [...VIEWS, `learning/${stale}`, `learning/${fix}`, "learning/zzzz"]) {
    await visit.go(view);
    await visit.isAccessible(`full ${view}`);
  }
  await visit.page.evaluate(() => document.querySelector("main").append(document.createElement("input")));
  await assert.rejects(visit.isAccessible("a field with no label"), /label: <input>/);
});

test("a stored text that holds HTML, a script or a link stays text", async (t) => {
  const hostile = `<img src=x onerror="window.ran=1"><script>window.ran=1</script> [run](command:x) <a href="javascript:window.ran=1">pump</a> 🦀 数据`;
  const visit = await begin(t, (tacit) => {
    tacit.write("<b>.txt", hostile);
    tacit.commit("Add it");
    episode(tacit, "one", ["shell", "node a.js", `Error: Cannot find module '${hostile}'`, "npm install pump"]);
    tacit.run("curate");
    const { id } = tacit.run("remember", `Never ${hostile}`, "--rule", "--cite", "<b>.txt");
    tacit.run("remember", hostile, "--fact");
    tacit.write("<b>.txt", `${hostile} again`);
    tacit.commit(hostile);
    say(tacit, "two", "pump script onerror window ran");
    return id;
  });
  const fix = visit.tacit.run("search", "npm install").results[0].id;
  for (const view of ["", "rules", "facts", "review", "receipts", `learning/${visit.prepared}`, `learning/${fix}`]) {
    await visit.go(view);
    await visit.sees(view.endsWith(fix) ? "<img src=x" : hostile, "#view");
    assert.equal(await visit.page.locator("#view :is(img, script, b, a:not([href^='#/']))").count(), 0);
  }
  assert.equal(await visit.page.evaluate(() => window.ran), undefined);
  await assert.rejects(
    visit.page.evaluate(() => (document.body.innerHTML = "<b>")),
    /TrustedHTML/,
  );
});

test("a link lets in one browser, which stays in until the page is closed", async (t) => {
  const visit = await begin(t);
  assert.equal(visit.page.url(), `${visit.origin}/#/`);
  const stranger = await browser.newPage();
  t.after(() => stranger.close());
  await stranger.goto(visit.link);
  await stranger.getByText("This page needs a link from Tacit").waitFor();
  await stranger.goto(visit.tacit.run("ui").url);
  await stranger.getByText("Learned lately").waitFor();

  await visit.page.reload();
  await visit.go("settings");
  await visit.click("Close the page");
  await visit.click("Close it");
  await visit.sees("The page is closed", "#toast");
  await stranger.getByText("Not connected").waitFor();
  visit.tacit.run("ui", "--port", new URL(visit.origin).port);
  await visit.sees("This page needs a link from Tacit");
  await visit.isAccessible("locked");
});

test("the settings link to the licences of the bundled libraries", async (t) => {
  const visit = await begin(t);
  await visit.go("settings");
  await visit.page.getByRole("link", { name: /^Licences/ }).click();
  await visit.page.waitForURL("**/licenses.txt");
  assert.match(await visit.page.locator("body").textContent(), /@bufbuild\/protobuf.*@connectrpc\/connect.*preact/s);
});
