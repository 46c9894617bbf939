// A small stand-in for an AI client: it calls a tool, and shows the tool's view in a sandboxed frame.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

async function ask(route: string, body: object) {
  const response = await fetch(route, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const address = new URLSearchParams(location.search);
const request = { name: address.get("tool") ?? "", arguments: JSON.parse(address.get("arguments") ?? "{}") };
const frame = document.querySelector("iframe");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const context = () => ({
  theme: prefersDark.matches ? ("dark" as const) : ("light" as const),
  locale: address.get("locale") ?? navigator.language,
});

if (frame?.contentWindow) {
  const bridge = new AppBridge(
    null,
    { name: "demo host", version: "1" },
    { serverTools: {}, openLinks: {} },
    { hostContext: context() },
  );
  const [{ html }, result] = await Promise.all([ask("/view", request), ask("/call", request)]);
  bridge.oncalltool = (params) => ask("/call", params);
  bridge.onopenlink = async ({ url }) => {
    document.querySelector("output")?.replaceChildren(`A real host would open ${url}`);
    return {};
  };
  bridge.onsizechange = ({ height }) => frame.style.setProperty("height", `${height}px`);
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: request.arguments });
    await bridge.sendToolResult(result);
  };
  prefersDark.addEventListener("change", () => bridge.setHostContext(context()));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  // Some hosts give a view an origin of its own, and with it storage.
  if (address.has("storage")) frame.sandbox.add("allow-same-origin");
  frame.srcdoc = html;
}
