import assert from "node:assert/strict";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { describe, test } from "node:test";
import { readSettings } from "../../src/config/settings.ts";
import { network } from "../../src/servicenow/network.ts";
import { networkFailure } from "../../src/servicenow/network-failure.ts";
import { createSimulator, listen } from "../../src/simulator/index.ts";
import { incidentList, openDesk, prefixed } from "../support/desk.ts";
import { findProgram, privateCa, tempFile, unless } from "../support/files.ts";
import { cleanEnv, reaching, run } from "../support/program.ts";

describe("over a real HTTPS socket with a private CA", {
  skip: unless(findProgram("openssl"), "openssl"),
}, () => {
  async function serve(t, { altName, tls } = {}) {
    const ca = privateCa();
    const sim = createSimulator();
    const server = await listen(sim, { tls: { ...ca.issue("server", altName), ca: ca.pem, ...tls } });
    t.after(() => server.close());
    const desk = (settings) =>
      openDesk({ sim, network: true, settings: { INSTANCE_URL: server.url, CA_FILE: ca.file, ...settings } });
    return { ca, sim, server, desk };
  }

  test("answers come zipped, on connections that are kept alive", async (t) => {
    const { sim, server, desk } = await serve(t);
    const { ok } = await desk();
    for (let call = 0; call < 15; call++) assert.equal((await ok("list_incidents")).data.total, 300);
    assert.match(sim.requests.at(-1).headers["accept-encoding"], /gzip/);
    assert.ok(server.connections() <= 5, `${server.connections()} connections`);
  });

  test("the size limit applies after unzipping", async (t) => {
    const { sim, desk } = await serve(t);
    sim.addFault({ kind: "oversized", bytes: 40_000_000, match: incidentList });
    await (await desk()).fails("unexpected_response", "list_incidents", {}, /larger than 32 MB/);
  });

  test("an untrusted certificate stops a write before it leaves, whatever the environment says", async (t) => {
    const { sim, server } = await serve(t);
    const env = cleanEnv(reaching(sim, server.url), { NODE_TLS_REJECT_UNAUTHORIZED: "0" });
    const { code, stdout } = await run(["call", "create_incident", '{"short_description":"x"}'], { env });
    assert.equal(code, 1);
    assert.match(stdout, /^connection: .*SERVICENOW_CA_FILE.*Nothing was changed/);
    assert.deepEqual(sim.requests, []);
  });

  test("a certificate for another name, and a CA file that is none, are each named", async (t) => {
    const { desk } = await serve(t, { altName: "DNS:elsewhere.invalid" });
    await (await desk()).fails("connection", "list_incidents", {}, /another host name/);
    await (await desk({ CA_FILE: tempFile("ca.pem", "hello") })).fails(
      "config",
      "list_incidents",
      {},
      /SERVICENOW_CA_FILE.*not a PEM/,
    );
  });

  test("a client certificate is presented, and its lack is named", async (t) => {
    const { ca, desk } = await serve(t, { tls: { requestCert: true } });
    const { certFile, keyFile } = ca.issue("client");
    await (await desk({ CLIENT_CERT_FILE: certFile, CLIENT_KEY_FILE: keyFile })).ok("list_incidents");
    await (await desk()).fails("connection", "list_incidents", {}, /SERVICENOW_CLIENT_CERT_FILE/);
    await (await desk({ CLIENT_CERT_FILE: certFile, CLIENT_KEY_FILE: ca.issue("other").keyFile })).fails(
      "config",
      "list_incidents",
      {},
      /its own/,
    );
  });
});

describe("a slow network", { concurrency: true }, () => {
  test("a handshake that never ends stops a write as one that was not sent", async (t) => {
    const sockets = [];
    const silent = createTcpServer((socket) => sockets.push(socket));
    await new Promise((resolve) => silent.listen(0, "127.0.0.1", resolve));
    t.after(() => {
      for (const socket of sockets) socket.destroy();
      silent.close();
    });
    const INSTANCE_URL = `https://127.0.0.1:${silent.address().port}`;
    const { send } = network(readSettings(prefixed({ INSTANCE_URL, ACCESS_TOKEN: "t" })).settings);
    const error = await send(INSTANCE_URL, { method: "POST", headers: {}, body: "{}" }).catch(
      (cause) => cause,
    );
    const { message, details } = networkFailure(error, INSTANCE_URL);
    assert.match(message, /nothing accepted the connection/);
    assert.equal(details.transient, false);
  });

  test("an answer may take longer than a connection may be idle, or take to open", async (t) => {
    const sim = createSimulator();
    const server = await listen(sim);
    t.after(() => server.close());
    sim.addFault({ kind: "delay", ms: 10_500, match: ({ path }) => path.includes("/ui/meta/") });
    const desk = await openDesk({ sim, network: true, settings: { INSTANCE_URL: server.url, RETRIES: 0 } });
    assert.equal((await desk.ok("describe_instance")).data.metadata_source, "metadata");
  });
});

async function bystander(t) {
  const server = createServer((_, response) => response.end());
  let visits = 0;
  server.on("connection", () => visits++);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close());
  return { server, url: `http://127.0.0.1:${server.address().port}`, visits: () => visits };
}

test("neither a redirect nor a proxy from the environment is followed", async (t) => {
  const other = await bystander(t);
  const sim = createSimulator();
  const server = await listen(sim);
  t.after(() => server.close());
  sim.addFault({ kind: "redirect", location: other.url, match: incidentList });
  const env = cleanEnv(reaching(sim, server.url), {
    HTTP_PROXY: other.url,
    HTTPS_PROXY: other.url,
    NODE_USE_ENV_PROXY: "1",
  });
  assert.match((await run(["call", "list_incidents"], { env })).stdout, /^unexpected_response: .*HTTP 302/);
  assert.equal(other.visits(), 0);
});

test("a closed port is a connection error that mentions an unused HTTPS_PROXY", async (t) => {
  const { server, url } = await bystander(t);
  server.close();
  const env = cleanEnv({ INSTANCE_URL: url, ACCESS_TOKEN: "t" }, { HTTPS_PROXY: url });
  assert.match(
    (await run(["call", "list_incidents"], { env })).stdout,
    /^connection: .*ECONNREFUSED.*HTTPS_PROXY is set but is not used/,
  );
});
