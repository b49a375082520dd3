// The what-ifs of `serve`, as a person makes and undoes them.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { SHOP_MODEL, lines, openTab, sampleCopy, serve, shows, useBrowser } from "./support.js";

/** @import { Page } from "playwright-core" */

const open = useBrowser();
const COMMON_MODEL = "conf/lib/model-1.4.0.jar";

/** @param {Page} page */
const chips = (page) => page.getByRole("button", { name: "Undo" });

/**
 * Waits until the page shows the result of this many steps.
 * @param {Page} page
 * @param {number} count
 */
const settled = (page, count) => page.waitForFunction((count) => document.querySelectorAll(".edit.tried, .edit.impossible").length === count && document.querySelector("main")?.ariaBusy === "false", count);

/**
 * @param {Page} page
 * @param {string} loader
 */
async function openLoader(page, loader) {
  await openTab(page, "Loaders");
  await page.locator(`.node[data-key="${loader}"]`).click();
}

/**
 * @param {Page} page
 * @param {string} loader
 */
async function jarsOf(page, loader) {
  await openLoader(page, loader);
  return lines(page.locator(".loader-details .sources .jar"));
}

test("a fix that moves a jar moves it, and is undone whole", async (t) => {
  const root = sampleCopy(t);
  fs.rmSync(path.join(root, COMMON_MODEL));
  const page = await open(t, (await serve(t, root)).url);
  const before = await lines(page.locator("h1"));
  await page.getByRole("button", { name: /^Try: move .*admin.*model-1\.4\.0\.jar to Common/ }).first().click();
  await settled(page, 1);
  assert((await jarsOf(page, "common")).includes("model-1.4.0.jar conf/lib/"));
  assert.deepEqual(await jarsOf(page, "webapp:/admin"), ["WEB-INF/classes webapps/admin/"]);
  assert.deepEqual(await lines(page.locator(".outcomes li")), ["/shop: fails to start", "/blog, /admin: starts"]);
  await chips(page).click();
  await settled(page, 0);
  assert.deepEqual(await lines(page.locator("h1")), before);
  for (const webapp of ["/admin", "/shop"]) assert((await jarsOf(page, `webapp:${webapp}`)).some((jar) => jar.startsWith("model-1.4.0.jar")));
});

test("a jar that joins another version causes a warning, and moving it back cures nothing", async (t) => {
  const page = await open(t, (await serve(t, sampleCopy(t))).url);
  await openLoader(page, "webapp:/blog");
  await page.getByRole("button", { name: "Move webapps/blog/WEB-INF/lib/greeting-2.0.0.jar" }).click();
  await page.getByRole("button", { name: "to common" }).click();
  await shows(page.locator(".effect"), /Causes.*the disk decides between greeting-1\.0\.0\.jar and greeting-2\.0\.0\.jar/);
  await openLoader(page, "common");
  await page.getByRole("button", { name: "Move conf/lib/greeting-2.0.0.jar" }).click();
  await page.getByRole("button", { name: "to /blog" }).click();
  await settled(page, 2);
  assert.deepEqual(await lines(page.locator(".effect, .moved")), ["Cures nothing Causes nothing"]);

  // The second move names a jar that only the first one puts there.
  await chips(page).first().click();
  await shows(page.locator(".what-if"), "No longer a what-if");
  assert.deepEqual(await lines(page.locator("h1")), ["1 error in /shop"]);
});

test("an error that the disk may bring back is not called cured", async (t) => {
  const root = sampleCopy(t);
  fs.renameSync(path.join(root, "webapps/blog/WEB-INF/lib/greeting-2.0.0.jar"), path.join(root, "webapps/admin/WEB-INF/lib/greeting-2.0.0.jar"));
  const page = await open(t, (await serve(t, root)).url);
  await shows(page.locator("h1"), "/blog");
  await openLoader(page, "webapp:/admin");
  await page.getByRole("button", { name: "Move webapps/admin/WEB-INF/lib/greeting-2.0.0.jar" }).click();
  await page.getByRole("button", { name: "to common" }).click();
  await shows(page.locator(".effect"), /^Cures 1 warning.*Leaves open 1 warning.*only if the server's disk lists greeting-1\.0\.0\.jar before/);
});

test("the fix for a jar that is cut short can be tried", async (t) => {
  const root = sampleCopy(t);
  fs.truncateSync(path.join(root, SHOP_MODEL), 300);
  const page = await open(t, (await serve(t, root)).url);
  await page.getByRole("button", { name: `Try: remove ${SHOP_MODEL}` }).click();
  await shows(page.locator("h1"), /^No errors/);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a fix that is then made on disk stops being a what-if, and the page goes on following", async (t) => {
  const root = sampleCopy(t);
  const page = await open(t, (await serve(t, root)).url);
  await page.getByRole("button", { name: `Try: remove ${SHOP_MODEL}` }).click();
  await settled(page, 1);
  fs.renameSync(path.join(root, SHOP_MODEL), path.join(root, "model.bak"));
  await shows(page.locator(".what-if"), "No longer a what-if");
  assert.deepEqual([await lines(page.locator("h1")), await chips(page).count(), await page.getByRole("alert").count()], [["No errors"], 0, 0]);
  fs.renameSync(path.join(root, "model.bak"), path.join(root, SHOP_MODEL));
  await shows(page.locator("h1"), /^1 error in \/shop/);
});

test("a move of a jar that is then deleted is left out, and says why", async (t) => {
  const root = sampleCopy(t);
  const page = await open(t, (await serve(t, root)).url);
  await openLoader(page, "common");
  await page.getByRole("button", { name: "Move conf/lib/accounts-2.0.0.jar" }).click();
  await page.getByRole("button", { name: "to /shop" }).click();
  await settled(page, 1);
  fs.rmSync(path.join(root, "conf/lib/accounts-2.0.0.jar"));
  await shows(page.locator(".what-if"), "Not tried, since the deployment has no jar");
  assert.deepEqual(await lines(page.locator("h1")), ["2 errors in /admin, /shop"]);
});

test("a double click drops, moves or undoes once, even if the page is redrawn in between", async (t) => {
  const page = await open(t, (await serve(t, sampleCopy(t))).url);
  await openLoader(page, "common");
  const drop = page.getByRole("button", { name: "Drop" }).first();
  await drop.dblclick();
  await settled(page, 1);
  // The second click of a slow double click meets the button that has taken the first one's place.
  for (const button of [drop, chips(page), page.getByRole("button", { name: /^Move / }).first()]) {
    await button.hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  assert.equal(await page.getByRole("button", { name: "to /blog" }).count(), 0);
  await page.getByRole("button", { name: /^Move / }).first().click();
  await page.getByRole("button", { name: "to /blog" }).dblclick();
  await settled(page, 2);
  assert.equal(await chips(page).count(), 2);
});

test("delegate says which classes then come from which jar and version", async (t) => {
  const page = await open(t, (await serve(t, sampleCopy(t))).url);
  await openLoader(page, "webapp:/blog");
  await page.getByRole("switch").click();
  await shows(page.locator(".moved li"), /older for \/blog, greeting-1\.0\.0\.jar of Common takes 1 class over from greeting-2\.0\.0\.jar of \/blog/);
  await page.locator(".moved").getByRole("link", { name: "greeting.Greeting" }).click();
  await shows(page.locator(".answer summary"), /^\/blog.*common.*greeting-1\.0\.0\.jar/);
});

test("each new error names its webapp", async (t) => {
  const page = await open(t, (await serve(t, sampleCopy(t))).url);
  await page.getByLabel("Tomcat version").selectOption("9");
  await page.getByLabel("Java version").selectOption("8");
  await shows(page.locator(".facts"), /Tomcat 9.*Java (1\.)?8/);
  const rows = await lines(page.locator(".effect li:has(a)"));
  assert.deepEqual(rows.map((row) => /\/(blog|admin|shop)\b/.exec(row)?.[0]), ["/blog", "/admin", "/shop"]);
});

test("the result of a what-if is in sight, on a wide screen and on a phone", async (t) => {
  const { url } = await serve(t, sampleCopy(t));
  for (const viewport of [{ width: 1280, height: 480 }, { width: 360, height: 640 }]) {
    const page = await open(t, url, { viewport });
    await page.getByRole("button", { name: "Try:" }).last().click();
    await settled(page, 1);
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    for (const part of [".then", ".effect strong"]) {
      const isInSight = await page.locator(part).first().evaluate((element) => {
        const { x, y, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + 2, y + height / 2));
      });
      assert(isInSight, `${part} at ${viewport.width}`);
    }
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
  }
});

test("the keyboard tries and undoes a fix, and never loses its place", async (t) => {
  const page = await open(t, (await serve(t, sampleCopy(t))).url);
  /**
   * @param {string} key
   * @param {string} label
   */
  const reach = async (key, label) => {
    for (let presses = 0; await page.evaluate((label) => !document.activeElement?.ariaLabel?.startsWith(label), label); presses++) {
      assert(presses < 40, `${key} does not reach ${label}`);
      await page.keyboard.press(key);
    }
  };
  await reach("Tab", "Try: remove");
  await page.keyboard.press("Enter");
  await settled(page, 1);
  assert.equal(await page.locator("main:focus").count(), 1);
  await reach("Shift+Tab", "Undo: remove");
  await page.keyboard.press("Enter");
  await settled(page, 0);
  assert.equal(await page.locator(".what-if :focus").count(), 1);
});
