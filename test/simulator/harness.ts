import { createSimulator } from "../../src/simulator/index.ts";

export const NOW = Date.parse("2026-03-10T18:00:00Z");

/** A simulator on a clock that the test moves, and a bare HTTP caller for it. */
export function start(options: Parameters<typeof createSimulator>[0] = {}) {
  const clock = { now: NOW };
  const simulator = createSimulator({ now: () => clock.now, ...options });
  const send = (path: string, params: Record<string, string> = {}, init: RequestInit = {}) =>
    simulator.fetch(`https://test.example.com/api/${path}?${new URLSearchParams(params)}`, {
      ...init,
      headers: {
        authorization: `Bearer ${simulator.account.accessToken}`,
        accept: "application/json",
        "content-type": "application/json",
        ...init.headers,
      },
    });
  const call = async (...request: Parameters<typeof send>) => {
    const response = await send(...request);
    return { ...JSON.parse(await response.text()), status: response.status, headers: response.headers };
  };
  const write = (method: string, path: string, body: object) =>
    call(path, { sysparm_exclude_reference_link: "true" }, { method, body: JSON.stringify(body) });
  return {
    simulator,
    clock,
    landmarks: simulator.landmarks,
    send,
    call,
    list: (query: string, params: Record<string, string> = {}) =>
      call("now/table/incident", { sysparm_query: query, sysparm_fields: "sys_id", ...params }),
    create: (body: object) => write("POST", "now/table/incident", body),
    patch: (sysId: string, body: object) => write("PATCH", `now/table/incident/${sysId}`, body),
  };
}
