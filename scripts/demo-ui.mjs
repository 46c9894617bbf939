// Shows the views on the simulator. With --screenshot, writes the README's picture instead.
import { execSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { addressOf, startHost, VIEW_CAPABILITIES } from "./ui-host.mjs";

const client = new Client({ name: "demo host", version: "1" }, { capabilities: VIEW_CAPABILITIES });
await client.connect(
  new StdioClientTransport({ command: process.execPath, args: ["dist/cli.js", "--demo"] }),
);
const { structuredContent } = await client.callTool({
  name: "list_incidents",
  arguments: { state: ["open"], priority: ["P1"] },
});

const EXAMPLES = {
  "Incident card": ["get_incident", { identifier: structuredContent.records[0].number }],
  "Queue summary": ["get_queue_summary", { group: "Network Operations" }],
  List: ["list_incidents", { state: ["open"], limit: 10 }],
  Bars: ["count_incidents", { state: ["open"], group_by: ["category"] }],
  "Stacked bars": ["count_incidents", { since: "30d", group_by: ["assignment_group", "priority"] }],
  Trend: ["count_incidents", { bucket: "week", date_field: "resolved", metrics: ["mttr", "sla_met"] }],
};
const host = await startHost(client, EXAMPLES);
const first = host.origin + addressOf(...EXAMPLES["Incident card"]);

if (process.argv.includes("--screenshot")) {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({
    executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  });
  const page = await browser.newPage({ viewport: { width: 760, height: 1100 } });
  await page.goto(first);
  const view = page.frameLocator("iframe");
  const { y, height } = await view.locator(".entry").nth(2).boundingBox();
  const { y: top } = await page.locator("iframe").boundingBox();
  await page.waitForFunction(() => document.querySelector("iframe").clientHeight > 600);
  await page.screenshot({
    path: "docs/card.png",
    clip: { x: 0, y: top, width: 760, height: y + height + 6 - top },
  });
  await Promise.all([browser.close(), client.close(), host.close()]);
} else {
  console.log(`The views, on a simulated instance. Ctrl+C ends this.\n\n${first}\n`);
  if (process.stdout.isTTY) await (await import("open")).default(first);
}
