import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { freePort, serveInstance } from "../support/company.ts";
import { examineSimulator } from "../support/doctor.ts";
import { tempFolder } from "../support/files.ts";
import { cleanEnv, run } from "../support/program.ts";
import { connectAs, startCompany, startReplica } from "../support/team.ts";

test("the demo plays an employee", async () => {
  const { code, stdout } = await run(["--demo=requester", "call", "list_tasks"]);
  assert.equal(code, 0);
  assert.match(stdout, /^You have \d+[\s\S]*RITM/);
});

test("setup saves who the user is, and takes it back", async (t) => {
  const { sim, server } = await serveInstance(t, { incidentCount: 0 });
  const { accessToken } = sim.addAccount({ userName: "erin", roles: [] });
  const path = join(tempFolder(), ".env");
  for (const [who, mode] of [
    ["requester", /MODE=.?requester/],
    ["agent", /MODE=.?full/],
  ]) {
    const words = [
      "--config",
      path,
      "setup",
      "--instance",
      server.url,
      "--auth",
      "token",
      "--client",
      "cursor",
    ];
    const { code, stderr } = await run([...words, "--user-is", who], {
      env: cleanEnv({ ACCESS_TOKEN: accessToken }),
    });
    assert.equal(code, 0, stderr);
    assert.match(readFileSync(path, "utf8"), mode);
  }
});

test("doctor checks what a requester needs", async () => {
  const unhealthy = async (behaviours, producer) => {
    const { examination, sim } = await examineSimulator({
      behaviours,
      arrange(sim) {
        const { username, password } = sim.addAccount({ userName: "tom.becker", roles: [] });
        return {
          MODE: "requester",
          USERNAME: username,
          PASSWORD: password,
          REPORT_PRODUCER: producer ?? sim.landmarks.reportProducer,
        };
      },
    });
    assert.ok(sim.requests.every(({ method }) => method === "GET"));
    return examination.findings
      .filter(({ status }) => ["warn", "fail"].includes(status))
      .map(({ check }) => check);
  };
  assert.deepEqual(await unhealthy(), []);
  assert.deepEqual(await unhealthy({ employeeReadsOutages: false }, "e".repeat(32)), [
    "report_form",
    "outages",
  ]);
  assert.deepEqual(await unhealthy({ employeeRestApi: false }), ["sign_in"]);
});

test("the scope incidents.request gives requester mode as that person, beside their own agent's token", async (t) => {
  const port = await freePort();
  const { sim, mint, settings } = await startCompany(t, `http://127.0.0.1:${port}`, { incidentCount: 0 });
  const { url } = await startReplica(t, settings, ["--port", String(port)]);
  const { sysId } = sim.addAccount({ userName: "erin" });
  const agent = await connectAs(t, url, await mint("erin"));
  const requester = await connectAs(t, url, await mint("erin", { scope: "incidents.request" }));
  const identifier = sim.row("incident", sim.landmarks.outage).number;
  await agent.ok("get_incident", { identifier });
  await requester.fails("not_found", "get_incident", { identifier });
  await assert.rejects(requester.call("count_incidents"), /Unknown tool/);
  const { data } = await requester.ok("create_incident", { short_description: "No sound" });
  assert.equal(sim.row("incident", data.sys_id).caller_id, sysId);
  await agent.ok("get_incident", { identifier });
});

test("a team server for requesters refuses to start on a shared account", async () => {
  const { code, stderr } = await run(["--demo=requester", "serve", "--port", "0"]);
  assert.equal(code, 1);
  assert.match(stderr, /shared account cannot tell requesters apart/);
});
