// Shows the views on the simulator. With --screenshot, writes the pictures in docs/ instead.
import { execSync } from "node:child_process";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { addressOf, startHost, VIEW_CAPABILITIES } from "./ui-host.mjs";

const { values: flags } = parseArgs({
  options: { demo: { type: "string", default: "itil" }, screenshot: { type: "boolean" } },
  // A bare --demo means the default profile, as it does for the server.
  args: process.argv.slice(2).filter((word) => word !== "--demo"),
});
const settings = Object.entries(process.env).filter(([name]) => name.startsWith("SERVICENOW_"));
const client = new Client({ name: "demo host", version: "1" }, { capabilities: VIEW_CAPABILITIES });
const server = new StdioClientTransport({
  command: process.execPath,
  args: ["dist/cli.js", `--demo=${flags.demo}`],
  env: Object.fromEntries(settings),
});
// A server that cannot start has already said why.
await client.connect(server).catch(() => process.exit(1));

const { structuredContent, _meta, isError, content } = await client.callTool({
  name: "list_incidents",
  arguments: { state: ["open"], sort: "priority,-opened_at" },
});
if (isError) {
  console.error(content[0].text);
  process.exit(1);
}
const [urgent] = (structuredContent ?? _meta["servicenow/view"].value).records;

const EXAMPLES = {
  "Incident card": ["get_incident", { identifier: urgent.number }],
  "Queue summary": ["get_queue_summary", { group: urgent.assignment_group }],
  List: ["list_incidents", { state: ["open"], limit: 10 }],
  "My work": ["list_tasks", { assigned_to: "me", state: ["open"] }],
  Backlog: ["count_incidents", { bucket: "week", metrics: ["resolved", "backlog"] }],
  Ageing: ["count_incidents", { state: ["open"], group_by: ["age", "priority"] }],
  "Times to resolve": [
    "count_incidents",
    { since: "30d", date_field: "resolved", group_by: ["group"], metrics: ["mttr", "median_ttr"] },
  ],
  "Period before": ["count_incidents", { since: "30d", group_by: ["category"], compare: true }],
  "Heat map": ["count_incidents", { group_by: ["hour", "weekday"] }],
};
const host = await startHost(client, EXAMPLES);
const first = host.origin + addressOf(...EXAMPLES["Incident card"]);

if (flags.screenshot) {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({
    executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  });
  const pictures = { card: "Incident card", board: "List", chart: "Backlog" };
  for (const [name, example] of Object.entries(pictures)) {
    const page = await browser.newPage({ viewport: { width: 760, height: 1400 } });
    await page.goto(host.origin + addressOf(...EXAMPLES[example]));
    const view = page.frameLocator("iframe");
    await view.locator('main[aria-busy="false"] h1').waitFor();
    await page.waitForFunction(() => document.querySelector("iframe").clientHeight > 400);
    const { y, height } = await view
      .locator(".entry:nth-child(2), .board tr:nth-child(6), figure")
      .first()
      .boundingBox();
    const { y: top } = await page.locator("iframe").boundingBox();
    await page.screenshot({
      path: `docs/${name}.png`,
      clip: { x: 0, y: top, width: 760, height: y + height + 6 - top },
    });
  }
  await Promise.all([browser.close(), client.close(), host.close()]);
} else {
  console.log(`The views, on a simulated instance. Ctrl+C ends this.\n\n${first}\n`);
  if (process.stdout.isTTY) await (await import("open")).default(first);
}
