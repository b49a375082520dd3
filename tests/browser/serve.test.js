// The live page of `serve`.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { MARKUP_JAR, SHOP_MODEL, explain, filesIn, lines, openTab, sampleCopy, serve, shows, useBrowser } from "./support.js";

const open = useBrowser();

test("a fix, delegate, a move and a drop are tried, and nothing is written", async (t) => {
  const root = sampleCopy(t);
  const before = filesIn(root);
  const page = await open(t, (await serve(t, root)).url);
  const [verdict, effect] = [page.locator("h1"), page.locator(".effect")];

  await page.getByRole("button", { name: `Try: remove ${SHOP_MODEL}` }).click();
  await shows(verdict, "No errors");
  assert.match((await lines(effect))[0], /^Cures 1 error .*model\.User.* Causes nothing$/);
  await page.getByRole("button", { name: "Undo" }).click();
  await shows(verdict, "1 error in /shop");

  await openTab(page, "Loaders");
  await page.locator(".node", { hasText: "/admin" }).click();
  await page.getByRole("switch").press("Space");
  await shows(verdict, "2 errors in /admin, /shop");
  await shows(effect, /Cures nothing.*Causes 1 error.*\/admin/);
  await page.keyboard.press("Space");
  await shows(verdict, "1 error in /shop");
  assert.equal(await page.getByRole("button", { name: "Undo" }).count(), 0);

  await page.locator(".node[data-key=common]").click();
  await page.getByRole("button", { name: "Move conf/lib/accounts-2.0.0.jar" }).click();
  await page.getByRole("button", { name: "to /shop" }).click();
  await shows(effect, /Cures 1 error.*Causes 1 error.*accounts\.Accounts/);
  await shows(verdict, "1 error in /admin");
  await page.locator(".node", { hasText: "/shop" }).click();
  await page.getByRole("button", { name: "Drop webapps/shop/WEB-INF/lib/accounts-2.0.0.jar" }).click();
  await shows(verdict, "2 errors in /admin, /shop");
  await page.getByRole("button", { name: "Reset" }).click();
  await shows(verdict, "1 error in /shop");
  assert.deepEqual(filesIn(root), before);
});

test("another Java or Tomcat is tried, in this tab alone", async (t) => {
  const { url } = await serve(t, sampleCopy(t));
  const page = await open(t, url);
  await page.getByLabel("Java version").selectOption("21");
  await shows(page.locator(".facts"), "Java 21");
  await page.getByLabel("Tomcat version").selectOption("9");
  await shows(page.locator(".facts"), /Tomcat 9.*Java 21/);
  await shows(page.locator(".effect"), /^May only hide 1 error.*Causes 3 errors/);
  await shows((await open(t, url)).locator(".facts"), /Tomcat 10\.1.*Java 17/);
});

test("a jar that is replaced on disk shows, half written and then whole", async (t) => {
  const root = sampleCopy(t);
  const page = await open(t, (await serve(t, root)).url);
  await openTab(page, "Classes");
  await page.getByLabel("Class name").fill("greeting.Greeting");
  await shows(page.locator(".answer[open]"), "different bytes");

  const jar = path.join(root, "webapps/blog/WEB-INF/lib/greeting-2.0.0.jar");
  const older = fs.readFileSync(path.join(root, "conf/lib/greeting-1.0.0.jar"));
  fs.writeFileSync(jar, older.subarray(0, older.length / 2));
  await shows(page.locator("h1"), "/blog");
  await shows(page.locator(".liveness"), "greeting-2.0.0.jar changed");
  fs.writeFileSync(jar, older);
  await shows(page.locator(".answer[open]"), "same bytes");
  assert.equal(await page.locator("input:focus").inputValue(), "greeting.Greeting");

  fs.renameSync(path.join(root, SHOP_MODEL), path.join(root, SHOP_MODEL, "..", MARKUP_JAR));
  await openTab(page, "Findings");
  await page.getByLabel("Filter findings").fill("loader-constraint");
  await shows(page.locator(".diagram .jar-name"), MARKUP_JAR);
  assert.equal(await page.locator("img").count(), 0);
});

test("broken settings show their error until they are mended", async (t) => {
  const root = sampleCopy(t);
  const page = await open(t, (await serve(t, root)).url);
  const file = path.join(root, "conf/wholoads.toml");
  const settings = fs.readFileSync(file, "utf8");
  const setDelegate = (/** @type {string} */ value) => fs.writeFileSync(file, settings.replace('"webapps/shop"', `$&\ndelegate = ${value}`));
  setDelegate("tr");
  await shows(page.getByRole("alert"), /wholoads\.toml:\d+/);
  await shows(page.locator("h1"), "Out of date: 1 error in /shop");
  setDelegate("true");
  await shows(page.locator("h1"), "No errors");
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a pasted stack trace is explained, and its fix can be tried", async (t) => {
  const page = await open(t, (await serve(t, sampleCopy(t))).url);
  const thrown = await page.locator(".thrown").textContent();
  await openTab(page, "Stack trace");
  await page.getByLabel("Stack trace").fill("java.lang.IllegalStateException: no stock\n\tat shop.Main.order(Main.java:1)\n");
  await page.getByRole("button", { name: "Explain" }).click();
  await shows(page.locator(".explanations"), "No class loading failure");
  await page.getByLabel("Stack trace").fill(`${thrown}\n\tat shop.Main.contextInitialized(Main.java:13)\n`);
  await page.getByRole("button", { name: "Explain" }).click();
  await shows(page.locator(".explanations h2"), "each have their own model.User");
  await page.getByRole("button", { name: `Try: remove ${SHOP_MODEL}` }).click();
  await shows(page.locator(".explanations h2"), "Cured: this deployment no longer fails in this way");
});

test("a wrapped trace shows its root cause, and a log of class loads its results", async (t) => {
  const root = sampleCopy(t);
  const page = await open(t, (await serve(t, root)).url);
  await openTab(page, "Stack trace");
  await explain(page, "a.StartException: no start\n\tat crm.Main.run(Main.java:1)\nCaused by: java.lang.NoClassDefFoundError: gone/Mailer\n\tat crm.Mail.send(Mail.java:1)");
  await shows(page.locator(".logged"), /a\.StartException: no start\s+Caused by: java\.lang\.NoClassDefFoundError: gone\/Mailer/);

  const loaded = [["model.User", "conf/lib/model-1.4.0.jar"], ["model.User", SHOP_MODEL], ["greeting.Greeting", "conf/lib/other.jar"]];
  await explain(page, loaded.map(([name, jar]) => `[0.5s][info][class,load] ${name} source: file:${path.join(root, jar)}`).join("\n"));
  await shows(page.locator(".class-loads h2"), "3 class definitions: 1 class defined twice, 1 not as predicted");
  const [otherwise, twice] = await lines(page.locator(".load-groups"));
  assert.match(otherwise, /^greeting\.Greeting Really from .*other\.jar/);
  assert.match(twice, /^model\.User .*common .*\/shop A loader and its parent/);
});

test("the page outlives its server", async (t) => {
  const root = sampleCopy(t);
  const first = await serve(t, root);
  const page = await open(t, first.url);
  assert.equal(await first.stop(), 130);
  await shows(page.getByRole("alert"), "does not answer");
  await openTab(page, "Stack trace");
  await explain(page, "java.lang.NoClassDefFoundError: a/B");
  await shows(page.locator(".explanations"), "wholoads serve does not answer");
  assert.doesNotMatch(await page.locator("body").innerText(), /Failed to fetch/);
  await serve(t, root, "--port", first.url.port, "--delegate", "/shop");
  await shows(page.locator(".explanations h2"), "does not fail in this way");
  await shows(page.locator("h1"), "No errors");
  assert.equal(await page.getByRole("alert").count(), 0);
});
