// `check --format html`, opened from a file with no network.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { MARKUP_JAR, SHOP_MODEL, lines, openTab, report, run, sampleCopy, shows, useBrowser, writeJar } from "./support.js";

const open = useBrowser();
const offline = { offline: true };

test("a finding is drawn with its loaders, jars, route and fixes", async (t) => {
  const page = await open(t, report(sampleCopy(t)), offline);
  assert.deepEqual(await lines(page.locator("h1")), ["1 error in /shop"]);
  const [caller, callee] = await lines(page.locator(".diagram .box"));
  assert.match(caller, /^\/shop child-first shop\.Main .* sees model\.User model-1\.4\.0\.jar webapps\/shop/);
  assert.match((await lines(page.locator(".diagram .link")))[0], /^uses signIn\(model\.User\)$/);
  assert.match(callee, /^common parent-first accounts\.Accounts accounts-2\.0\.0\.jar .*sees model\.User model-1\.4\.0\.jar conf\/lib.* same bytes/);
  assert.match((await lines(page.locator(".route")))[0], /listener shop\.Main .*web\.xml:4 .*contextInitialized Main\.java:13/);
  assert.match((await lines(page.locator(".fixes > li")))[0], new RegExp(`^remove ${SHOP_MODEL} cures 1 error`));
  assert.equal(await page.getByRole("button", { name: "Try" }).count(), 0);

  await page.getByLabel("Filter findings").fill("greeting");
  await shows(page.locator(".finding h2"), "greeting");
  assert.equal(await page.locator(".choice").count(), 1);
});

test("each webapp has its verdict, and each error its phase", async (t) => {
  const page = await open(t, report(sampleCopy(t)), offline);
  assert.deepEqual(await lines(page.locator(".outcomes li")), ["/shop: fails to start", "/blog, /admin: starts"]);
  assert.deepEqual(await lines(page.locator(".finding .phase")), ["at start"]);
  await page.getByLabel("Filter findings").fill("at start");
  assert.deepEqual(await lines(page.locator(".choice .faint")), ["/shop · at start"]);
  await openTab(page, "Loaders");
  await shows(page.locator(".loader-details"), "It fails to start.");
});

test("the graph has each loader's order of search and delegate", async (t) => {
  const page = await open(t, report(sampleCopy(t)), offline);
  await openTab(page, "Loaders");
  const nodes = await lines(page.locator("li:has(> [data-key=common]) li .node"));
  assert.match(nodes[1], /^\/admin .* delegate = true 1 ?probes platform 2 ?asks common 3 ?searches its own$/);
  assert.match(nodes[2], /^\/shop 1 error .* delegate = false 1 ?probes platform 2 ?searches its own 3 ?asks common$/);
});

test("overlaps say which jar wins, and by how many classes", async (t) => {
  const page = await open(t, report(sampleCopy(t)), offline);
  await openTab(page, "Overlaps");
  const rows = await lines(page.locator(".overlaps summary"));
  assert.equal(rows.length, 3);
  assert.match(rows[0], /^greeting-2\.0\.0\.jar .* wins over for \/blog greeting-1\.0\.0\.jar .* 1 class 1 different$/);
  await page.locator(".overlaps summary").first().click();
  await page.getByRole("link", { name: "greeting.Greeting" }).click();
  await shows(page.locator("h2"), "greeting.Greeting");
});

test("the search gives the answers and steps of which", async (t) => {
  const root = sampleCopy(t);
  const page = await open(t, report(root), offline);
  await openTab(page, "Classes");
  for (const name of ["model.User", "greeting.Greeting", "shop.Main", "java.sql.Driver", "java.util.Map$Entry", "jakarta.servlet.Filter"]) {
    await page.getByLabel("Class name").fill(`${name.replaceAll(".", "/")}.class`);
    assert.deepEqual(await lines(page.locator("h2")), [name]);
    const { results } = JSON.parse(run(root, "which", ".", name, "--format", "json").stdout);
    assert.equal(results.length, 3);
    for (const [at, { loader, source, steps }] of results.entries()) {
      const answer = page.locator(".answer").nth(at);
      const short = (/** @type {string} */ it) => it.replace("webapp:", "");
      assert.deepEqual(await answer.locator("summary .loader-chip").allTextContents(), loader ? [short(loader)] : []);
      assert.equal((await answer.locator("summary .jar > *").allTextContents()).reverse().join(""), source ?? "");
      const shown = await answer.locator(".steps .action").allTextContents();
      assert.equal(shown.length, steps.length);
      shown.forEach((text, step) => assert(text.startsWith(short(steps[step].loader)) && text.endsWith(steps[step].reason), text));
    }
  }
  await page.getByLabel("Class name").fill("no.such.Thing");
  await shows(page.locator("main"), "No loader has such a class");
});

test("classes of one package get their own answers where their copies differ", async (t) => {
  const root = sampleCopy(t);
  const jars = { "conf/lib/old.jar": { Same: "1", Changed: "1", Dropped: "1" }, "webapps/blog/WEB-INF/lib/new.jar": { Same: "1", Changed: "2" } };
  for (const [jar, classes] of Object.entries(jars)) writeJar(root, jar, classes);
  const page = await open(t, report(root), offline);
  await openTab(page, "Classes");
  const expected = { Same: /new\.jar.*old\.jar.*same bytes/, Changed: /new\.jar.*old\.jar.*different bytes/, Dropped: /^\/blog gets it from common old\.jar/ };
  for (const [name, pattern] of Object.entries(expected)) {
    await page.getByLabel("Class name").fill(`p.${name}`);
    assert.match((await lines(page.locator(".answer[open]")))[0], pattern);
  }
});

test("an overlap counts all that two jars share, also where a third jar wins", async (t) => {
  const root = sampleCopy(t);
  const classes = (/** @type {number} */ count, /** @type {string} */ bytes) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`C${at}`, bytes]));
  writeJar(root, "webapps/blog/WEB-INF/lib/part.jar", classes(36, "1"));
  writeJar(root, "webapps/blog/WEB-INF/lib/whole.jar", classes(49, "2"));
  writeJar(root, "conf/lib/shared.jar", classes(49, "3"));
  const settings = path.join(root, "conf/wholoads.toml");
  fs.writeFileSync(settings, fs.readFileSync(settings, "utf8").replace('"webapps/blog"', '$&\njar_order = ["part.jar", "whole.jar"]'));
  const page = await open(t, report(root), offline);
  await openTab(page, "Overlaps");
  const row = (await lines(page.locator(".overlaps summary"))).find((text) => /^whole\.jar .*shared\.jar/.test(text));
  assert.match(row ?? "", /49 of 49 49 classes 49 different another jar wins for 36$/);
});

test("a class is found by every form of its name", async (t) => {
  const page = await open(t, report(sampleCopy(t)), offline);
  await openTab(page, "Classes");
  for (const name of ["WEB-INF/classes/shop/Main.class", "Lshop/Main;", "[[Lshop.Main;", "/srv/shop.war!/WEB-INF/classes/shop/Main.class", "x.jar!/shop/Main.class", " shop\\Main.java "]) {
    await page.getByLabel("Class name").fill(name);
    assert.deepEqual(await lines(page.locator("h2")), ["shop.Main"], name);
  }
});

test("a link to what is gone says so, and opens nothing else", async (t) => {
  const url = report(sampleCopy(t));
  const page = await open(t, url, offline);
  const links = { "view=loaders&loader=webapp:/crm": "This loader is gone", "view=classes&q=Main&class=crm.Main": "No loader has crm.Main", "finding=missing-class|/crm|gone": "This finding is gone" };
  for (const [link, words] of Object.entries(links)) {
    await page.goto(`${url.href}#${link}`);
    await shows(page.locator("main"), words);
    assert.equal(await page.locator("main h2, main [aria-current]").count(), 0);
  }
  await page.keyboard.press("/");
  await page.keyboard.press("ArrowDown");
  await shows(page.locator("main h2"), "model.User");
});

test("each view is as it was left, by tab, by key and by Back", async (t) => {
  const page = await open(t, report(sampleCopy(t)), offline);
  await page.getByLabel("Filter findings").fill("greeting");
  await openTab(page, "Overlaps");
  await page.locator(".overlaps summary").first().click();
  await openTab(page, "Classes");
  await page.getByLabel("Class name").fill("list");
  await page.locator(".choice").nth(40).click();
  const scrolled = () => page.locator(".picker-list").evaluate((list) => list.scrollTop);
  const [chosen, position] = [await lines(page.locator("h2")), await scrolled()];
  assert(position > 0);

  await openTab(page, "Findings");
  assert.equal(await page.getByLabel("Filter findings").inputValue(), "greeting");
  await page.keyboard.press("3");
  assert.equal(await page.locator(".overlaps details[open]").count(), 1);
  await page.keyboard.press("3");
  await page.goBack();
  await shows(page.locator(".finding h2"), "greeting");
  await openTab(page, "Classes");
  assert.deepEqual([await lines(page.locator("h2")), await scrolled()], [chosen, position]);
});

test("the keyboard alone reaches a class, and Back returns", async (t) => {
  const page = await open(t, report(sampleCopy(t)), offline);
  await page.keyboard.press("4");
  await page.keyboard.press("/");
  await page.keyboard.type("main");
  assert.deepEqual(await lines(page.locator("h2")), ["admin.Main"]);
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await lines(page.locator("h2")), ["blog.Main"]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("2");
  await page.locator(".graph").waitFor();
  await page.goBack();
  await shows(page.locator("h2"), "blog.Main");
});

test("a jar whose name is markup stays text", async (t) => {
  const root = sampleCopy(t);
  fs.renameSync(path.join(root, SHOP_MODEL), path.join(root, SHOP_MODEL, "..", MARKUP_JAR));
  const page = await open(t, report(root), offline);
  for (const tab of ["Findings", "Loaders", "Overlaps", "Classes"]) {
    await openTab(page, tab);
    if (tab === "Classes") await page.getByLabel("Class name").fill("model.User");
    assert((await page.locator(".jar-name").allTextContents()).includes(MARKUP_JAR), tab);
    assert.equal(await page.locator("img, body script").count(), 0);
  }
  assert.equal(await page.title(), "1 error in /shop · wholoads");
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  assert.match(policy ?? "", /^default-src 'none'; script-src 'sha256-[^' ]+'; .*connect-src 'none'/);
});

test("every view fits a phone, and follows the system into the dark", async (t) => {
  const page = await open(t, report(sampleCopy(t)), { ...offline, viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  for (const tab of ["Findings", "Loaders", "Overlaps", "Classes"]) {
    await openTab(page, tab);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, tab);
  }
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert((await red()) < 64);
  await page.getByLabel("Switch between light and dark").click();
  assert((await red()) > 192);
  await page.reload();
  await page.locator("h1").waitFor();
  assert((await red()) > 192, "the choice outlasts a reload");
});

test("the report is the same on every run, and its exit status is that of the check", (t) => {
  const root = sampleCopy(t);
  const [first, second] = [1, 2].map(() => run(root, "check", "--format", "html"));
  assert.equal(first.status, 1);
  assert(first.stdout === second.stdout);
});
