import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { delivered, postAlerts } from "../../support/alerts.ts";
import { serveInstance } from "../../support/company.ts";
import { findProgram, ROOT, tempFile, tempFolder, unless } from "../../support/files.ts";
import { startReplica } from "../../support/team.ts";

const TOKEN = "the-long-token-of-monitoring";
const ALERTMANAGER = findProgram("prometheus-alertmanager");
const T = Date.now() - 600_000;

async function serve(t, more = {}) {
  let skippedMs = 0;
  const { sim, base, ways } = await serveInstance(t, {
    incidentCount: 60,
    now: () => Date.now() + skippedMs,
  });
  const settings = {
    ...base,
    ...ways.bearer,
    HTTP_TOKENS: `monitoring:${TOKEN}`,
    ALERTS: true,
    STATE_DIR: tempFolder(),
    ...more,
  };
  const { origin } = await startReplica(t, settings);
  return {
    sim,
    origin,
    settings,
    skip(minutes) {
      skippedMs += minutes * 60_000;
    },
    send: async (...alerts) => (await postAlerts(origin, TOKEN, alerts)).status,
    incidents: () => sim.rows("incident").filter((row) => row.correlation_id),
  };
}

test("labels give the priority, CI and group, under the server's tokens, cap and audit log", async (t) => {
  const AUDIT_LOG = tempFile("audit.log", "");
  const { sim, origin, send, incidents } = await serve(t, { AUDIT_LOG, MAX_WRITES_PER_HOUR: 2 });
  const labels = { severity: "critical", instance: "vpn-gw-01.example.com:9100", team: "Database" };
  assert.equal((await postAlerts(origin, undefined, [delivered("Down", T)])).status, 401);
  assert.equal(await send(delivered("Down", T, undefined, labels)), 200);
  const [{ priority, cmdb_ci, assignment_group }] = incidents();
  assert.deepEqual(
    [priority, sim.row("cmdb_ci", cmdb_ci).name, assignment_group],
    ["1", "vpn-gw-01", sim.landmarks.groups.database],
  );
  assert.equal(JSON.parse(readFileSync(AUDIT_LOG, "utf8").split("\n")[0]).principal, "monitoring");

  sim.addFault({ kind: "status", status: 403, match: { method: "POST" } });
  assert.equal(await send({ status: "firing", labels: null }), 403);
  sim.clearFaults();
  assert.deepEqual([await send(delivered("Two", T)), await send(delivered("Three", T))], [200, 503]);
  assert.deepEqual(
    [await send({ status: "odd" }), await send(...Array(1001).fill(delivered("Many", T)))],
    [422, 413],
  );
});

test("late and reordered deliveries do not undo newer ones, and a lost answer is a 5xx", async (t) => {
  const { sim, send, incidents } = await serve(t);
  for (const alert of [delivered("A", T, T + 1000), delivered("A", T)]) assert.equal(await send(alert), 200);
  assert.deepEqual(incidents(), []);
  for (const alert of [delivered("B", T), delivered("B", T + 2000), delivered("B", T, T + 1000)])
    await send(alert);
  for (const alert of [delivered("C", T), delivered("C", T, T + 1000), delivered("C", T)]) await send(alert);
  assert.deepEqual(
    incidents().map(({ state }) => state),
    ["1", "6"],
  );
  sim.addFault({ kind: "reset", match: { method: "POST" } });
  assert.equal(await send(delivered("D", T), delivered("B", T + 2000)), 503);
});

test("past the limit, alerts gather under one incident, and each is there once", async (t) => {
  const { sim, send, incidents } = await serve(t, { ALERT_STORM_LIMIT: 3 });
  const alerts = Array.from({ length: 20 }, (_, index) => delivered(`Storm${index}x`, T));
  assert.deepEqual([await send(...alerts), await send(...alerts), incidents().length], [200, 200, 4]);
  const storm = incidents().find(({ short_description }) => short_description.startsWith("Alert storm"));
  const told = [
    ...incidents().map((row) => `Firing: ${row.correlation_id}`),
    ...sim.journal(storm.sys_id).map(({ text }) => text),
  ].join();
  assert.deepEqual(
    alerts.map(({ labels }) => told.split(`Firing: ${labels.alertname}`).length - 1),
    Array(20).fill(1),
  );
});

test("an unknown priority label leaves it to the severity, and a critical alert makes the storm critical", async (t) => {
  const { send, incidents } = await serve(t, { ALERT_STORM_LIMIT: 1 });
  await send(delivered("A", T, undefined, { priority: "gold", severity: "page" }));
  await send(delivered("B", T));
  const priorities = () => incidents().map(({ priority }) => priority);
  assert.deepEqual(priorities(), ["2", "2"]);
  await send(delivered("C", T, undefined, { severity: "critical" }));
  assert.deepEqual(priorities(), ["2", "1"]);
});

test("an outdated firing changes nothing however late it comes, unless it keeps coming", async (t) => {
  const { send, skip, incidents } = await serve(t);
  const [start, timedOut] = [T - 7_200_000, T - 600_000];
  // The minutes that pass, the end that the delivery gives, and the state after it.
  const steps = [
    [0, undefined, "1"],
    [0, timedOut, "6"],
    [20, undefined, "6"],
    [5, undefined, "6"],
    [10, undefined, "1"],
    [0, timedOut, "1"],
    [15, undefined, "1"],
    [0, T, "6"],
    [15, undefined, "6"],
  ];
  for (const [index, [minutes, end, expected]] of steps.entries()) {
    skip(minutes);
    assert.equal(await send(delivered("A", start, end)), 200);
    assert.deepEqual(
      incidents().map(({ state }) => state),
      [expected],
      `step ${index}`,
    );
  }
});

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

test("the real Alertmanager, with the manual's receiver, drives two replicas through fire, repeat, clear and fire again", {
  skip: unless(ALERTMANAGER, "prometheus-alertmanager"),
}, async (t) => {
  const { sim, origin, settings, incidents } = await serve(t);
  const origins = [origin, (await startReplica(t, settings)).origin];
  const manual = /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/alerts.md"), "utf8"))[1];
  const [head, hook] = manual
    .replace("/etc/alertmanager/servicenow-token", tempFile("token", TOKEN))
    .split(/(?= {6}- url:)/);
  const quick = head.replace(
    "  repeat_interval: 15m\n",
    "  group_wait: 0s\n  group_interval: 1s\n  repeat_interval: 1s\n",
  );
  const config = quick + origins.map((one) => hook.replace("https://mcp.example.com", one)).join("");
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    `--config.file=${tempFile("am.yml", config)}`,
    `--storage.path=${tempFolder()}`,
    `--web.listen-address=${address}`,
    "--cluster.listen-address=",
  ];
  const manager = spawn(ALERTMANAGER, flags, { env: {}, stdio: "ignore" });
  t.after(() => manager.kill());

  async function until(condition) {
    for (let tries = 0; tries < 600 && !(await condition()); tries++) await delay(100);
    assert.ok(await condition(), JSON.stringify(incidents()));
  }
  const raise = (more) =>
    fetch(`http://${address}/api/v2/alerts`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify([
        { labels: { alertname: "DiskFull", instance: "orders-db-01:9100", severity: "warning" }, ...more },
      ]),
    }).then(
      ({ ok }) => ok,
      () => false,
    );
  const states = () =>
    incidents()
      .map(({ state }) => state)
      .join();
  const deliveries = () =>
    sim.requests.filter(({ params }) => params.sysparm_query?.startsWith("correlation_id=Disk")).length;

  await until(raise);
  await until(() => states() === "1" && deliveries() >= 4);
  await raise({ endsAt: new Date().toISOString() });
  await until(() => states() === "6");
  await raise();
  await until(() => states() === "1");
  assert.deepEqual(
    sim.requests.filter(({ method }) => method !== "GET").map(({ method }) => method),
    ["POST", "PATCH", "PATCH"],
  );
});
