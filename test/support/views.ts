import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { addressOf, startHost, VIEW_CAPABILITIES } from "../../scripts/ui-host.mjs";
import { PROFILE_NAMES } from "../../src/simulator/profiles.ts";
import { CHROMIUM } from "./company.ts";
import { openDesk } from "./desk.ts";
import { unless } from "./files.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export const NEEDS_CHROMIUM = { skip: unless(CHROMIUM, "chromium") };
export const PHONE = { width: 360, height: 740 };

let scenarios = 0;

/**
 * A test that must pass on any of `profiles`, on a phone and by keyboard. `run` gets the options for `openViews`.
 * Scenarios take the profiles in turn, and with ALL_PROFILES=true each runs on all of them.
 */
export function scenario(name, run, profiles = PROFILE_NAMES) {
  const chosen = process.env.ALL_PROFILES === "true" ? profiles : [profiles[scenarios++ % profiles.length]];
  for (const profile of chosen)
    test(`${name} (${profile})`, (t) => run(t, { profile, viewport: PHONE, checksEachStep: true }));
}

/**
 * A page of `browser` on the stand-in host, with a desk behind it. The page's clock starts at the
 * desk's, and its own zone and locale are neither the user's nor the host's.
 * A script error or a request by the view fails the test.
 */
export async function openViews(t, browser, options = {}) {
  const {
    locale = "en-US",
    viewport = { width: 800, height: 900 },
    hasTouch,
    hasStorage,
    checksEachStep,
    ...deskOptions
  } = options;
  const desk = await openDesk({ capabilities: VIEW_CAPABILITIES, ...deskOptions });
  const calls = [];
  let intercept = (_request, call) => call();
  const callTool = (request) => {
    calls.push(request);
    return intercept(request, () => desk.client.callTool(request));
  };
  const { listTools, readResource } = desk.client;
  const host = await startHost({
    callTool,
    listTools: listTools.bind(desk.client),
    readResource: readResource.bind(desk.client),
  });
  const page = await browser.newPage({ viewport, hasTouch, locale: "de-DE", timezoneId: "Asia/Tokyo" });
  page.setDefaultTimeout(15_000);
  await page.clock.install({ time: desk.clock.now() });
  const mishaps = [];
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("request", (request) => request.frame() === page.mainFrame() || mishaps.push(request.url()));
  t.after(async () => {
    await page.close();
    host.close();
    assert.deepEqual(mishaps, []);
  });
  const view = page.frameLocator("iframe");
  const settled = () => view.locator('main:not([aria-busy="true"])').waitFor();
  async function assertAxePasses(screen) {
    const frame = page.frames()[1];
    if (!(await frame.evaluate("'axe' in window"))) await frame.evaluate(AXE);
    const { violations, passes } = await frame.evaluate("axe.run()");
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${screen} ${id} ${nodes[0].html}`),
      [],
    );
    assert.ok(passes.some(({ id }) => id === "color-contrast"));
  }
  /** The keyboard has not lost its place, and nothing overflows. Axe is slow, so it waits for a notice. */
  async function checkStep(step) {
    const faults = await view.locator("html").evaluate((html) => ({
      lostFocus: document.activeElement === document.body,
      overflows: html.scrollWidth > innerWidth,
    }));
    assert.deepEqual({ step, ...faults }, { step, lostFocus: false, overflows: false });
    if ((await view.locator(".notice").count()) > 0) await assertAxePasses(step);
  }
  return {
    desk,
    page,
    view,
    settled,
    /** The tool calls that the host has passed on. */
    calls,
    /** Stands between the host and the server for the next call of `tool`. */
    interceptNext(tool, handler) {
      intercept = (request, call) => {
        if (request.name !== tool) return call();
        intercept = (_request, next) => next();
        return handler(call);
      };
    },
    button: (name) => view.getByRole("button", { name }),
    title: () => view.locator("h1").innerText(),
    numbers: () => view.locator("tbody .number").allInnerTexts(),
    /** Moves the clocks of the instance and of the page. */
    async wait(ms) {
      desk.clock.advance(ms);
      await page.clock.fastForward(ms);
    },
    text: () => view.locator("main").innerText(),
    async show(tool, given = {}) {
      await page.goto(
        `${host.origin}${addressOf(tool, given)}&locale=${locale}${hasStorage ? "&storage" : ""}`,
      );
      await view.locator("h1").waitFor();
      await settled();
    },
    async press(name) {
      await view
        .getByRole("button", { name })
        .and(view.locator(':not([tabindex="-1"])'))
        .first()
        .press("Enter");
      await settled();
      if (checksEachStep) await checkStep(`after ${name}`);
    },
    /** The focused element has this text, and is wholly inside the window. */
    async assertFocusInView(expected) {
      const focused = view.locator(":focus");
      assert.match(await focused.innerText(), new RegExp(expected));
      const { height } = await view.locator("html").boundingBox();
      await page.waitForFunction(`Math.abs(document.querySelector("iframe").clientHeight - ${height}) < 2`);
      let box;
      const isInView = () => box.y >= 0 && box.y + box.height <= viewport.height;
      // The scroll that follows the frame's new height crosses from one process to another.
      for (let tries = 0; tries < 40; tries++) {
        await delay(50);
        box = await focused.boundingBox();
        if (isInView()) break;
      }
      assert.ok(isInView(), `${expected} is at ${box.y}`);
    },
    /** In both themes, at each width: axe finds nothing, and nothing overflows. */
    async assertAccessible(screen, widths = [PHONE.width]) {
      const frame = page.frames()[1];
      for (const colorScheme of ["dark", "light"])
        for (const width of widths) {
          await page.emulateMedia({ colorScheme });
          await page.setViewportSize({ ...viewport, width });
          await view.locator(`html[data-theme="${colorScheme}"]`).waitFor();
          await frame.waitForFunction(
            `innerWidth <= ${width} && document.documentElement.scrollWidth <= innerWidth`,
          );
          await assertAxePasses(`${screen} ${colorScheme} ${width}`);
        }
    },
  };
}
