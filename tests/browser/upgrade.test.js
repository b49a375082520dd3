// The Upgrade view of `serve`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lines, openTab, sampleCopy, serve, shows, useBrowser } from "./support.js";

const open = useBrowser();

test("a move is planned for each webapp, and stays when the reader comes back", async (t) => {
  const page = await open(t, (await serve(t, sampleCopy(t))).url);
  await openTab(page, "Upgrade");
  await page.getByRole("button", { name: "Plan the upgrade" }).click();
  await shows(page.locator(".empty"), "Choose a Java or a Tomcat");

  await page.getByLabel("To Java").selectOption("21");
  await page.getByLabel("To Tomcat").selectOption("11");
  await page.getByRole("button", { name: "Plan the upgrade" }).click();
  await shows(page.locator(".work-order"), /switch to Java 21.*switch to Tomcat 11/);
  await openTab(page, "Findings");
  await openTab(page, "Upgrade");
  assert.deepEqual((await lines(page.locator(".upgrade h2"))).sort(), ["/admin then passes", "/blog then passes", "/shop then passes", "Order of work"]);
  await shows(page.locator(".upgrade .panel"), /\/shop.*1 error today/);
});
