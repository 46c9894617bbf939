import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { createSimulator } from "../../src/simulator/index.ts";
import { openBrowser } from "../support/company.ts";
import { testClock } from "../support/desk.ts";
import { NEEDS_CHROMIUM, openViews, PHONE, scenario } from "../support/views.ts";

const copiesOf = ({ sim }, id, text) => sim.journal(id).filter((entry) => entry.text === text).length;
const WITH_APPROVALS = ["itil", "custom-pt-br"];
const formsIn = (view) => view.locator(".choices button[id^=open-]").allInnerTexts();

describe("tasks and approvals", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  scenario("closing an item's last task says that the item closes too", async (t, on) => {
    const { desk, view, show, press, text } = await openViews(t, browser, {
      ...on,
      settings: { TASK_WRITES: "sc_task" },
    });
    const { sim, marks } = desk;
    const item = sim.row("sc_req_item", marks.requestedItem).number;
    const done = sim
      .rows("sc_task")
      .find((row) => row.request_item === marks.requestedItem && row.active === "false");
    const { _labels } = (await desk.ok("get_task", { identifier: done.number })).data;
    await show("get_task", { identifier: sim.row("sc_task", marks.catalogTask).number });
    await press("Update this task");
    await view.locator("#input-state").pressSequentially(_labels.state);
    await press("Preview");
    assert.match(await text(), new RegExp(`→ ${_labels.state}[\\s\\S]*nothing else open under ${item}`));
    await press("Save the task");
    assert.match(await text(), new RegExp(`That closed ${item} too`));
    assert.deepEqual([sim.row("sc_task", marks.catalogTask).state, await formsIn(view)], [done.state, []]);
  });

  scenario(
    "a rejection needs a reason, which is kept if the person declines to confirm",
    async (t, on) => {
      const answers = [{ action: "decline" }, { action: "accept", content: { approve: true } }];
      const { desk, view, show, press, text } = await openViews(t, browser, {
        ...on,
        settings: { TASK_WRITES: "sysapproval_approver" },
        onElicit: () => answers.shift(),
      });
      const { sim, marks } = desk;
      const mine = () =>
        sim
          .rows("sysapproval_approver")
          .find((row) => row.sysapproval === marks.itemToApprove && row.approver === sim.account.sysId);
      await show("get_task", { identifier: sim.row("sc_req_item", marks.itemToApprove).number });
      assert.deepEqual(await formsIn(view), ["Approve…", "Reject…"]);
      for (const name of ["Reject…", "Preview"]) await press(name);
      assert.equal(await view.locator(":focus").getAttribute("aria-invalid"), "true");
      assert.match(await view.locator(".input .warnings").innerText(), /^Reason: /);
      await view.getByLabel("Reason").fill("Over budget");
      for (const name of ["Preview", "Send my rejection"]) await press(name);
      assert.match(await view.getByRole("alert").innerText(), /You did not approve it/);
      assert.equal(mine().state, "requested");
      for (const name of ["Preview", "Send my rejection"]) await press(name);
      assert.match(await text(), /Done\./);
      assert.deepEqual(
        [mine().state, copiesOf(desk, mine().sys_id, "Over budget"), await formsIn(view)],
        ["rejected", 1, []],
      );
    },
    WITH_APPROVALS,
  );
});

describe("a requester", NEEDS_CHROMIUM, async () => {
  const browser = await openBrowser({ after });

  /** Views for an account with no role. */
  function openAsEmployee(t, on) {
    const clock = testClock();
    const sim = createSimulator({ profile: on.profile, now: clock.now });
    const account = sim.addAccount({ userName: "erin", roles: [] });
    const options = { ...on, clock, sim, account, settings: { MODE: "requester" } };
    return openViews(t, browser, options).then((views) => ({ ...views, me: account.sysId }));
  }

  scenario("replies, reopens, and keeps their words if the ticket has closed meanwhile", async (t, on) => {
    const { desk, view, show, press, text, me } = await openAsEmployee(t, on);
    const { sim } = desk;
    const { close_code } = desk.row(desk.marks.closed);
    const fixed = { state: "6", close_code, close_notes: "New cable" };
    const { sys_id, number } = sim.insert("incident", {
      short_description: "No network",
      caller_id: me,
      active: "true",
      ...fixed,
    });
    const say = async (form, words) => {
      await press(form);
      await view.getByLabel("Your message").fill(words);
      await press(/^Send$/);
    };
    await show("list_tasks", { text: "No network" });
    await press(number);
    await say("Write to the service desk", "Trying it");
    assert.deepEqual([copiesOf(desk, sys_id, "Trying it"), desk.row(sys_id).state], [1, "6"]);
    await say("It is not fixed", "Still down");
    assert.deepEqual([copiesOf(desk, sys_id, "Still down"), desk.row(sys_id).state], [1, "2"]);
    assert.deepEqual(await formsIn(view), ["Write to the service desk…", "It is urgent…", "It works again…"]);
    await say("It works again", "Back now");
    // The customised instance has no code for a fix by the caller, so there only the desk can resolve it.
    assert.match(await text(), on.profile === "custom-pt-br" ? /Only the service desk can/ : /→ Resolved/);

    sim.update("incident", sys_id, fixed);
    await press("Refresh");
    sim.update("incident", sys_id, { state: "7" });
    await say("It is not fixed", "Down again");
    assert.match(await text(), /It is finished, and nobody looks at it/);
    assert.equal(await view.getByLabel("Your message").inputValue(), "Down again");
  });

  scenario("can only write on their own order, and that works", async (t, on) => {
    const { desk, view, show, press, me } = await openAsEmployee(t, on);
    const { sim, marks } = desk;
    sim.update("sc_req_item", marks.itemToApprove, { requested_for: me });
    await show("list_tasks");
    await press(sim.row("sc_req_item", marks.itemToApprove).number);
    assert.deepEqual(await formsIn(view), ["Write to the service desk…"]);
    await press("Write to the service desk");
    await view.getByLabel("Your message").fill("Any news?");
    await press(/^Send$/);
    assert.deepEqual(
      [copiesOf(desk, marks.itemToApprove, "Any news?"), await view.locator(".entry .prose").allInnerTexts()],
      [1, ["Any news?"]],
    );
  });

  test("sees where their tickets stand, in their language, and is told when only the desk can act", async (t) => {
    const options = {
      settings: { MODE: "requester" },
      profile: "custom-pt-br",
      locale: "pt-BR",
      viewport: PHONE,
    };
    const { desk, view, show, press, text, assertAccessible } = await openViews(t, browser, options);
    const { sim } = desk;
    const { sys_id, number } = sim.insert("incident", {
      short_description: "Sem rede",
      caller_id: sim.account.sysId,
      active: "true",
      state: "3",
      hold_reason: "1",
      urgency: "3",
    });
    sim.addJournal(sys_id, { field: "work_notes", text: "Interno" });
    await show("list_tasks", { text: "Sem rede" });
    assert.match(await text(), /Seus chamados[\s\S]*aguarda a resposta do solicitante/);
    await assertAccessible("tickets");
    for (const name of [number, "É urgente"]) await press(name);
    sim.behaviours.writeProtectedFields = ["urgency"];
    await view.getByLabel("Sua mensagem").fill("Não consigo trabalhar");
    await press(/^Enviar$/);
    assert.match(await text(), /Comentário adicionado[\s\S]*só a central de serviços pode/);
    assert.doesNotMatch(await text(), /Interno|\b(the|your)\b/i);
    assert.deepEqual(
      [copiesOf(desk, sys_id, "Não consigo trabalhar"), await view.getByLabel("Sua mensagem").inputValue()],
      [1, ""],
    );
    await assertAccessible("a ticket");
  });
});
