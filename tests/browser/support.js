// Runs the binary on copies of the sample, and opens its pages in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Browser, BrowserContextOptions, Locator, Page } from "playwright-core" */

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.WHOLOADS ?? path.join(checkout, "target/debug/wholoads");
/** Only ends a test that would otherwise hang. */
export const PATIENCE = 120_000;

export const SHOP_MODEL = "webapps/shop/WEB-INF/lib/model-1.4.0.jar";
export const MARKUP_JAR = `<img src=x onerror="document.title='ran'"><!--<script>&amp;.jar`;

/** @param {TestContext} test */
export function sampleCopy(test) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "wholoads-"));
  test.after(() => fs.rmSync(root, { recursive: true }));
  for (const folder of ["conf", "webapps"]) fs.cpSync(path.join(checkout, folder), path.join(root, folder), { recursive: true });
  return root;
}

/**
 * Each file's name and contents.
 * @param {string} root
 */
export function filesIn(root) {
  const names = fs.readdirSync(root, { recursive: true, encoding: "utf8" }).sort();
  return names.map((name) => [name, fs.statSync(path.join(root, name)).isFile() && fs.readFileSync(path.join(root, name), "hex")]);
}

/**
 * @param {string} root
 * @param {...string} words
 */
export const run = (root, ...words) => spawnSync(binary, words, { cwd: root, encoding: "utf8", maxBuffer: 1 << 28, timeout: PATIENCE });

/**
 * Starts a command that goes on running. `until` reads its output, and gives all up to the first line that matches.
 * @param {TestContext} test
 * @param {string} root
 * @param {...string} words
 */
export function start(test, root, ...words) {
  const child = spawn(binary, words, { cwd: root, env: { ...process.env, NO_COLOR: "1" }, timeout: 5 * PATIENCE });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGINT");
    return (await exited)[0];
  };
  test.after(stop);
  const [stdout, stderr] = [child.stdout, child.stderr].map((input) => createInterface({ input })[Symbol.asyncIterator]());
  /**
   * @param {RegExp} pattern
   * @param {"stdout" | "stderr"} stream
   */
  const until = async (pattern, stream = "stdout") => {
    for (let text = ""; ; ) {
      const { value, done } = await { stdout, stderr }[stream].next();
      assert(!done, `the command ended before it printed ${pattern}:\n${text}`);
      text += `${value}\n`;
      if (pattern.test(value)) return text;
    }
  };
  return { until, stop };
}

/**
 * @param {TestContext} test
 * @param {string} root
 * @param {...string} flags
 */
export async function serve(test, root, ...flags) {
  const server = start(test, root, "serve", ...(flags.includes("--port") ? flags : ["--port", "0", ...flags]));
  const url = new URL(/http:\S+/.exec(await server.until(/^Serving/))?.[0] ?? "");
  return { url, stop: server.stop };
}

/**
 * Writes the report of `root`, and gives its address.
 * @param {string} root
 * @param {...string} flags
 */
export function report(root, ...flags) {
  const { stdout, stderr } = run(root, "check", "--format", "html", ...flags);
  assert.match(stdout, /^<!doctype html>/, stderr);
  const file = path.join(root, "report.html");
  fs.writeFileSync(file, stdout);
  return pathToFileURL(file);
}

export function launch() {
  const onPath = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.WHOLOADS_CHROMIUM ?? onPath.find((file) => fs.existsSync(file));
  assert(executablePath, "the tests need chromium on PATH, or WHOLOADS_CHROMIUM");
  const args = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  // Chromium's sandbox does not work for root.
  return chromium.launch({ executablePath, args, chromiumSandbox: process.getuid?.() !== 0 });
}

/** Starts a browser for a file's tests, and gives the function that opens a page in it. */
export function useBrowser() {
  /** @type {Browser} */
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());
  /**
   * The test fails if the page throws, breaks its own security policy, or asks for anything from elsewhere.
   * @param {TestContext} test
   * @param {URL} url
   * @param {BrowserContextOptions} [options]
   */
  return async (test, url, options) => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE);
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url.href) || faults.push(request.url()));
    test.after(() => page.close());
    test.after(() => assert.deepEqual(faults, []));
    await page.goto(url.href);
    await page.locator("h1").waitFor();
    return page;
  };
}

/**
 * Waits until the element has the text.
 * @param {Locator} locator
 * @param {string | RegExp} hasText
 */
export const shows = (locator, hasText) => locator.filter({ hasText }).first().waitFor();

/**
 * The visible text of each match, on one line.
 * @param {Locator} locator
 */
export const lines = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

/**
 * @param {Page} page
 * @param {string} name
 */
export async function openTab(page, name) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
  await shows(page.locator("nav [aria-current]"), name);
}

/**
 * In the view for stack traces.
 * @param {Page} page
 * @param {string} log
 */
export async function explain(page, log) {
  await page.getByLabel("Stack trace").fill(log);
  await page.getByRole("button", { name: "Explain" }).click();
}

/**
 * Writes a jar whose classes, all in the package `p`, have these texts for bytes.
 * @param {string} root
 * @param {string} jar
 * @param {Record<string, string>} classes
 */
export function writeJar(root, jar, classes) {
  const folder = fs.mkdtempSync(path.join(root, "classes-"));
  fs.mkdirSync(path.join(folder, "p"));
  for (const [name, bytes] of Object.entries(classes)) fs.writeFileSync(path.join(folder, `p/${name}.class`), bytes);
  execFileSync("jar", ["cfM", path.join(root, jar), "-C", folder, "p"]);
}
