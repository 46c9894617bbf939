// The views inside the MCP Inspector, a host that we did not write. Run by `npm run test:hosts`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { freePort, openBrowser, serveInstance, untilListening } from "../support/company.ts";
import { NODE_22, tempFolder, unless } from "../support/files.ts";
import { reaching } from "../support/program.ts";
import { startReplica } from "../support/team.ts";
import { NEEDS_CHROMIUM } from "../support/views.ts";

assert.ok(
  process.env.HOSTS_FOLDER && Object.keys(networkInterfaces()).join() === "lo",
  "The Inspector runs only where it cannot call out: use npm run test:hosts.",
);

const SHORT_WINDOW = { width: 1280, height: 800 };
const TALL_WINDOW = { width: 1600, height: 4000 };

/** Sizes and scrolling cross three frames, and arrive a moment after their cause. */
async function eventually(check) {
  for (let tries = 0; tries < 100; tries++) {
    try {
      return await check();
    } catch {
      await delay(100);
    }
  }
  return check();
}

async function startInspector(t) {
  const [port, token] = [await freePort(), randomUUID()];
  const child = spawn(NODE_22, [join(process.env.HOSTS_FOLDER, "node_modules/.bin/mcp-inspector")], {
    stdio: "ignore",
    env: {
      HOME: tempFolder(),
      CLIENT_PORT: port,
      MCP_SANDBOX_PORT: await freePort(),
      MCP_INSPECTOR_API_TOKEN: token,
      MCP_INSPECTOR_SECRET_STORE: "memory",
      MCP_AUTO_OPEN_ENABLED: "false",
    },
  });
  t.after(() => child.kill());
  await untilListening(port);
  return { origin: `http://127.0.0.1:${port}`, token };
}

/** The Inspector in a browser, connected to the built server, with a simulated instance behind it. */
async function openInspector(t, browser, { viewport = SHORT_WINDOW, settings } = {}) {
  const { sim, server } = await serveInstance(t);
  const [{ url }, { origin, token }] = await Promise.all([
    startReplica(t, { ...reaching(sim, server.url), ...settings }),
    startInspector(t),
  ]);
  const page = await browser.newPage({ viewport, locale: "en-US" });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  const view = page.frameLocator("iframe").frameLocator("iframe");
  const settled = () => view.locator('main[aria-busy="false"]').waitFor();
  const frameBox = () => page.locator("iframe").boundingBox();
  return {
    sim,
    instance: server.url,
    page,
    view,
    settled,
    frameBox,
    async show(tool, given) {
      const link = new URLSearchParams({
        serverUrl: url,
        autoConnect: token,
        autoOpen: token,
        openApp: tool,
        appArgs: Buffer.from(JSON.stringify(given)).toString("base64url"),
      });
      await page.goto(`${origin}/?${link}`);
      await view.locator("h1").waitFor();
      await settled();
    },
    async click(name) {
      await view.getByRole("button", { name }).first().click();
      await settled();
    },
    assertInFrame: (element) =>
      eventually(async () => {
        const [frame, { y, height }] = [await frameBox(), await element.boundingBox()];
        assert.ok(y >= frame.y - 1 && y + height <= frame.y + frame.height + 1, `${element} is at ${y}`);
      }),
  };
}

const skip = NEEDS_CHROMIUM.skip || unless(NODE_22, "Node 22, as NODE_22");

describe("MCP Inspector", { skip }, async () => {
  const browser = await openBrowser({ after });

  test("the frame is as tall as each view, and grows and shrinks with it", async (t) => {
    const { sim, view, show, click, frameBox } = await openInspector(t, browser, { viewport: TALL_WINDOW });
    const fittedHeight = () =>
      eventually(async () => {
        const [frame, content] = [await frameBox(), await view.locator("main").boundingBox()];
        assert.ok(Math.abs(frame.height - content.height) < 2, `${frame.height} for ${content.height}`);
        assert.ok(await view.locator("html").evaluate((own) => own.scrollWidth <= own.clientWidth));
        return frame.height;
      });
    const { number, short_description } = sim.row("incident", sim.landmarks.outage);
    for (const [tool, given, title] of [
      ["get_incident", { identifier: number }, new RegExp(short_description)],
      ["get_queue_summary", { group: "Network Operations" }, /\d+ open incidents/],
      ["count_incidents", { group_by: ["priority"] }, /^Incidents by priority/],
      ["list_incidents", { query: `number=${number}` }, /^1 incident/],
    ]) {
      await show(tool, given);
      assert.match(await view.locator("h1").innerText(), title);
      await fittedHeight();
    }
    const ofList = await fittedHeight();
    await click(number);
    assert.ok((await fittedHeight()) > 2 * ofList);
    await click("Back");
    assert.equal(await fittedHeight(), ofList);
  });

  test("in a frame that the host keeps short, the view scrolls, and what changes comes into view", async (t) => {
    const { page, view, show, click, frameBox, assertInFrame } = await openInspector(t, browser);
    await show("list_incidents", { state: ["open"] });
    const frame = await frameBox();
    assert.ok((await view.locator("main").boundingBox()).height > 2 * frame.height);
    await page.mouse.move(frame.x + frame.width / 2, frame.y + 50);
    await page.mouse.wheel(0, 10_000);
    await assertInFrame(view.locator("footer"));

    await click("Next");
    await assertInFrame(view.locator("h1"));
    const number = await view.locator("tbody .number").nth(15).innerText();
    await click(number);
    await assertInFrame(view.locator("h1"));
    await click("Back");
    await assertInFrame(view.locator("tr", { hasText: number }));
  });

  test("links open in a new tab, and the view follows the host's theme", async (t) => {
    const { sim, instance, page, view, show, click } = await openInspector(t, browser);
    async function addressBehind(name) {
      const [request] = await Promise.all([
        page.context().waitForEvent("request", (own) => own.url().startsWith(instance)),
        click(name),
      ]);
      await page.bringToFront();
      return request.url();
    }
    const identifier = sim.landmarks.outage;
    await show("get_incident", { identifier });
    assert.equal(await addressBehind("Open in ServiceNow"), `${instance}/incident.do?sys_id=${identifier}`);
    await show("list_incidents", { priority: ["1"] });
    await click("Export");
    assert.match(await addressBehind("Download the CSV"), /incident_list\.do\?.*CSV.*priority%3D1/);

    const background = () => view.locator("body").evaluate((own) => getComputedStyle(own).backgroundColor);
    const light = await background();
    await page.getByRole("button", { name: "Toggle color scheme" }).click();
    await view.locator('html[data-theme="dark"]').waitFor();
    await eventually(async () => assert.notEqual(await background(), light));
  });

  test("a note waits for approval: declined, it stays a draft, and approved, it is stored once", async (t) => {
    const { sim, page, view, show, settled, assertInFrame } = await openInspector(t, browser, {
      settings: { CONFIRM: "all" },
    });
    const identifier = sim.landmarks.catchUp;
    const text = "Swapped the cable";
    const timesStored = () => sim.journal(identifier).filter((entry) => entry.text === text).length;
    const [note, question] = [view.getByLabel("Work note on"), page.getByRole("dialog")];
    async function send() {
      await view.getByRole("button", { name: "Add work note" }).click();
      await question.getByText(text).waitFor();
      assert.equal(timesStored(), 0);
    }
    await show("get_incident", { identifier });
    await note.fill(text);

    await send();
    await question.getByRole("button", { name: "Decline" }).click();
    await settled();
    assert.match(await view.getByRole("alert").innerText(), /not approved/);
    await assertInFrame(view.getByRole("alert"));
    assert.deepEqual([timesStored(), await note.inputValue()], [0, text]);

    await send();
    await question.getByLabel("Approve").check();
    await question.getByRole("button", { name: "Submit" }).click();
    await settled();
    assert.match(await view.getByRole("status").innerText(), /^Note added/);
    await assertInFrame(view.getByRole("status"));
    assert.deepEqual(
      [timesStored(), await note.inputValue(), await view.locator(".entry .prose").first().innerText()],
      [1, "", text],
    );
  });
});
