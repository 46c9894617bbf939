import assert from "node:assert/strict";
import { after, describe } from "node:test";
import { openBrowser } from "../support/company.ts";
import { NEEDS_CHROMIUM, openViews, scenario } from "../support/views.ts";

const UNASSIGNED = { state: ["open"], assigned_to: "nobody", sort: "number", limit: 2 };
const copiesOf = ({ sim }, id, text) => sim.journal(id).filter((entry) => entry.text === text).length;

async function selectPage({ desk, view, numbers }) {
  await view.locator("thead input").press("Space");
  return (await numbers()).map((wanted) => desk.readable().find(({ number }) => number === wanted).sys_id);
}

describe("a batch", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  scenario(
    "a draft belongs to its selection, the preview shows it whole, and a lost answer is checked",
    async (t, on) => {
      const views = await openViews(t, browser, { ...on, hasStorage: true });
      const { desk, view, show, press, button, text, interceptNext } = views;
      const note = view.getByLabel("Work note", { exact: true });
      await show("list_incidents", UNASSIGNED);
      await selectPage(views);
      await note.fill("Abandoned");
      await show("list_incidents", { priority: ["1"], limit: 1 });
      await selectPage(views);
      assert.equal(await note.inputValue(), "");
      await show("list_incidents", UNASSIGNED);
      assert.equal(await note.inputValue(), "Abandoned");
      await press("Clear");
      const ids = await selectPage(views);
      assert.equal(await note.inputValue(), "");

      await note.fill("Meant");
      await press("Assign to me…");
      assert.equal(await view.locator(".editor .entry .prose").innerText(), "Meant");
      // The first call repeats the preview, and the second is the write.
      interceptNext("update_incidents", (dryRun) => {
        interceptNext("update_incidents", (call) => call().then(() => Promise.reject(new Error("gone"))));
        return dryRun();
      });
      await press("Send to 2 incidents");
      assert.match(await text(), /No answer came, so it was checked\. Done for 2 of 2/);
      assert.doesNotMatch(await text(), /nothing has been sent/);
      assert.deepEqual(
        [await button(/^Send/).count(), ...ids.map((id) => copiesOf(desk, id, "Meant"))],
        [0, 1, 1],
      );
    },
  );

  scenario(
    "a write that may still arrive is unconfirmed, cannot be sent, and checks itself later",
    async (t, on) => {
      const views = await openViews(t, browser, on);
      const { desk, view, show, press, button, text, wait } = views;
      await show("list_incidents", UNASSIGNED);
      const ids = await selectPage(views);
      await view.getByLabel("Work note", { exact: true }).fill("Once");
      await press("Preview");
      desk.sim.addFault({ kind: "status", status: 500, match: { method: "PATCH", path: ids[1] } });
      await press("Send to 2 incidents");
      assert.match(
        await text(),
        new RegExp(`Unconfirmed[\\s\\S]*${desk.number(ids[1])}: It is not there yet`),
      );
      assert.equal(await button(/^(Send|Preview)/).count(), 0);
      await wait(125_000);
      await view.getByText("Done for 1 of 2").waitFor();
      await views.settled();
      for (const name of ["Preview", "Send to 1 incident"]) await press(name);
      assert.deepEqual(
        ids.map((id) => copiesOf(desk, id, "Once")),
        [1, 1],
      );
    },
  );

  scenario(
    "each row says why, in Portuguese: closed, half saved, refused; and once all are refused, Send goes",
    async (t, on) => {
      const views = await openViews(t, browser, { ...on, locale: "pt-BR" });
      const { desk, view, show, press, button, text, assertAccessible } = views;
      const { sim, marks } = desk;
      const [closed, half, refused] = [marks.closed, marks.unassigned, marks.stale].map(desk.number);
      const row = (number) => view.locator(".results > li", { hasText: number }).innerText();
      await show("list_incidents", { query: `numberIN${closed},${half},${refused}` });
      await selectPage(views);
      await view.locator("#input-work_notes").fill("Comigo");
      await press("Atribuir a mim…");
      assert.match(await text(), new RegExp(`${closed}: Está fechado ou cancelado`));
      await press("Continuar mesmo assim");
      sim.behaviours.writeProtectedFields = ["assigned_to"];
      sim.addFault({ kind: "status", status: 403, match: { method: "PATCH", path: marks.stale } });
      await press("Enviar para 3");
      assert.match(
        await row(half),
        /Salvo apenas em parte · Anotação adicionada\s+Atribuído a: o ServiceNow não salvou/,
      );
      assert.match(await row(refused), /Não alterado\s+Sua conta do ServiceNow não tem permissão/);
      await assertAccessible("a batch that partly failed");

      await show("list_incidents", { ...UNASSIGNED, sort: "-number" });
      await selectPage(views);
      await press("Atribuir a mim…");
      sim.addFault({ kind: "status", status: 403, match: { method: "PATCH" }, times: 100 });
      await press("Enviar para 2");
      assert.match(await text(), /A edição está desativada/);
      assert.equal(await button(/^(Enviar|Ver prévia|Atribuir a mim)/).count(), 0);
    },
  );

  scenario(
    "a connection that may only add notes adds one to several, with approval where that is set",
    async (t, on) => {
      let asked = 0;
      const onElicit = () => ({ action: "accept", content: { approve: ++asked > 0 } });
      const views = await openViews(t, browser, {
        ...on,
        settings: { MODE: "notes-only", CONFIRM: "all" },
        onElicit,
      });
      await views.show("list_incidents", UNASSIGNED);
      const ids = await selectPage(views);
      assert.equal(await views.view.getByLabel("Assign to").count(), 0);
      await views.view.getByLabel("Work note", { exact: true }).fill("Seen");
      for (const name of ["Preview", "Send to 2 incidents"]) await views.press(name);
      assert.deepEqual([asked, ...ids.map((id) => copiesOf(views.desk, id, "Seen"))], [2, 1, 1]);
    },
  );
});
