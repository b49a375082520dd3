// What `serve` refuses, and `check --watch`. These need no browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { SHOP_MODEL, run, sampleCopy, serve, start } from "./support.js";

/**
 * @param {URL} server
 * @param {string} target
 * @param {Record<string, string>} [headers]
 * @param {string} [body] Makes it a POST.
 */
async function statusOf(server, target, headers = {}, body) {
  const request = http.request(server, { path: target, headers, method: body ? "POST" : "GET", agent: false }).end(body);
  const [response] = await once(request, "response");
  return response.resume().statusCode;
}

test("the server answers only its own page, and serves no file", async (t) => {
  const root = sampleCopy(t);
  const { url } = await serve(t, root, "--allow-host", "build.test");
  assert.equal(url.hostname, "127.0.0.1");
  for (const [host, status] of Object.entries({ localhost: 200, "[::1]:80": 200, "Build.test": 200, "other.test": 403, "localhost.other.test": 403 })) {
    assert.equal(await statusOf(url, "/", { host }), status, host);
  }
  assert.equal(await statusOf(url, "/view", { origin: url.origin }, "{}"), 200);
  for (const origin of ["http://other.test", "http://127.0.0.1:1", "null"]) {
    assert.equal(await statusOf(url, "/view", { origin }, "{}"), 403, origin);
  }
  assert.equal(await statusOf(url, "/", { "sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors" }), 403);
  assert.equal(await statusOf(url, "/", { "sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate" }), 200);
  for (const file of ["/conf/wholoads.toml", `/${SHOP_MODEL}`, "/../conf/wholoads.toml", `${root}/conf/wholoads.toml`]) {
    assert.equal(await statusOf(url, file), 404, file);
  }
  assert.equal(await statusOf(url, "/view", {}, "{ not JSON"), 400);

  const outside = path.join(root, "outside.jar");
  fs.copyFileSync(path.join(root, SHOP_MODEL), outside);
  for (const edit of [{ action: "copy", jar: outside, loader: "common" }, { action: "jvm-option", option: `-javaagent:${outside}` }]) {
    const answer = await fetch(new URL("view", url), { method: "POST", body: JSON.stringify({ edits: [edit] }) });
    assert.match((await answer.json()).error.message, /has no jar|cannot be tried/);
  }

  const second = run(root, "serve", "--port", url.port);
  assert.equal(second.status, 2);
  assert.match(second.stderr, /cannot listen on 127\.0\.0\.1:\d+/);
});

test("bad input at the start ends serve and check --watch", (t) => {
  const root = sampleCopy(t);
  for (const words of [["serve", "--port", "0", "nowhere"], ["check", "--watch", "nowhere"], ["check", "--watch", "--format", "html"]]) {
    assert.equal(run(root, ...words).status, 2, words.join(" "));
  }
});

test("check --watch reports each change, and survives a broken file", async (t) => {
  const root = sampleCopy(t);
  const { until, stop } = start(t, root, "check", "--watch");
  await until(/^Checked .* 1 error/);

  const [jar, away] = [path.join(root, SHOP_MODEL), path.join(root, "model.away")];
  fs.renameSync(jar, away);
  assert.match(await until(/^cured: error\[loader-constraint\]/), new RegExp(`changed: ${SHOP_MODEL}\n[^]*no errors`));

  const file = path.join(root, "conf/wholoads.toml");
  const settings = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, "java = \n");
  await until(/conf\/wholoads\.toml:1/, "stderr");
  fs.writeFileSync(file, settings);
  await until(/^Checked .* no errors/);

  fs.renameSync(away, jar);
  await until(/^new: error\[loader-constraint\]/);
  assert.equal(await stop(), 130);
});
