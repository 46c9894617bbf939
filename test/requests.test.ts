// What people ask, each in one call unless two are named, judged against the simulator's own data.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { DateTime } from "luxon";
import { PROFILE_NAMES } from "../src/simulator/index.ts";
import { assertWarns, isOpen, numbersOf, openDesk, stored } from "./support/desk.ts";
import { tempFolder } from "./support/files.ts";

const ms = (time) => Date.parse(`${time.replace(" ", "T")}Z`);

for (const profile of PROFILE_NAMES) {
  const isLocked = profile === "locked-down";
  const say = (english, portuguese) => (profile === "custom-pt-br" ? portuguese : english);
  const scenario = (title, check, options = {}) =>
    test(title, async () => {
      const desk = await openDesk({ profile, ...options });
      const local = (time) =>
        DateTime.fromMillis(typeof time === "string" ? ms(time) : time, { zone: desk.sim.profile.timeZone });
      await check({
        ...desk,
        desk,
        local,
        now: local(desk.clock.now()),
        group: (key) => desk.nameOf("sys_user_group", desk.marks.groups[key]),
      });
    });

  describe(`a service desk on ${profile}`, () => {
    scenario("What's on my plate?", async ({ ok, sim }) => {
      const { data, text } = await ok("get_queue_summary");
      assert.equal(
        data.open,
        sim.rows("incident").filter((row) => isOpen(row) && row.assigned_to === sim.account.sysId).length,
      );
      assert.match(text, /me, which is the account Alex Morgan/);
    });

    scenario("Catch me up on this incident", async ({ ok, sim, marks, number }) => {
      const { text } = await ok("get_incident", { identifier: number(marks.outage) });
      for (const entry of sim.journal(marks.outage)) assert.ok(text.includes(entry.text.split("\n")[0]));
    });

    scenario("Log it for Maria Silva, VPN down", async ({ ok, fails, writes, sim, marks, row, number }) => {
      const logFor = (caller_id) => ({
        short_description: row(marks.outage).short_description,
        fields: { caller_id },
      });
      const [email] = /[\w.]+@example\.com/.exec(
        await fails("ambiguous", "create_incident", logFor("Maria Silva")),
      );
      assert.deepEqual(writes(), []);
      const { data } = await ok("create_incident", logFor(email));
      assert.equal(sim.row("sys_user", row(data.sys_id).caller_id).email, email);
      assert.equal(data._similar[0].number, number(marks.outage));
    });

    scenario("Is this a known outage?", async ({ ok, marks, number }) => {
      const { data } = await ok("find_similar_incidents", {
        text: say("The VPN is down, I work remote", "A VPN está fora do ar, trabalho remoto"),
        state: ["open"],
      });
      assert.equal(data.records[0].number, number(marks.outage));
    });

    scenario("Is there an article for this?", async ({ ok, sim, marks }) => {
      const { data, text } = await ok("search_knowledge", { text: "VPN" });
      const isListed = (id) => numbersOf(data.articles).includes(sim.row("kb_knowledge", id).number);
      assert.deepEqual(
        [marks.articles.published, marks.articles.draft, marks.articles.retired].map(isListed),
        [true, false, false],
      );
      assert.doesNotMatch(text, /<\/?\w+>|&amp;/);
    });

    scenario("Send it to Network", async ({ ok, fails, marks, row, group }) => {
      const { catchUp: identifier, groups } = marks;
      const text = await fails("ambiguous", "update_incident", {
        identifier,
        fields: { assignment_group: say("Network", "Rede") },
      });
      assert.ok(text.includes(group("network")) && text.includes(group("networkSecurity")));
      await fails(
        "rejected",
        "update_incident",
        { identifier, fields: { assignment_group: group("networkSecurity") } },
        /must be a member/,
      );
      await ok("update_incident", { identifier, fields: { assignment_group: group("network") } });
      assert.equal(row(identifier).assignment_group, groups.network);
    });

    scenario("Note: rebooted, no change", async ({ ok, fails, sim, marks }) => {
      const given = { identifier: marks.catchUp, text: "Rebooted, no change" };
      await fails("invalid_input", "add_incident_comment", given, /`work_notes` is internal/);
      assert.match(
        (await ok("add_incident_comment", { ...given, field: "work_notes" })).text,
        /Seen by staff only/,
      );
      assert.deepEqual(
        sim
          .journal(marks.catchUp)
          .filter(({ text }) => text === given.text)
          .map(({ field }) => field),
        ["work_notes"],
      );
    });

    scenario("Hold it, waiting on the user", async ({ ok, marks, row }) => {
      const fields = {
        state: say("On Hold", "Em espera"),
        hold_reason: say("Awaiting Caller", "Aguardando solicitante"),
      };
      assertWarns(
        (await ok("update_incident", { identifier: marks.catchUp, fields })).data,
        /demands a comment/,
      );
      assert.deepEqual([row(marks.catchUp).state, row(marks.catchUp).hold_reason], ["3", "1"]);
    });

    scenario("Resolve it: password reset", async ({ ok, call, marks, row, sim }) => {
      const given = { identifier: marks.catchUp, notes: "Password reset" };
      const { text } = await call("resolve_incident", { ...given, code: "Solved (Permanently)" });
      assert.doesNotMatch(text, /^forbidden/);
      const { label, value } = sim.profile.closeCodes.findLast((code) => text.includes(code.label));
      await ok("resolve_incident", { ...given, code: label });
      assert.deepEqual([row(marks.catchUp).state, row(marks.catchUp).close_code], ["6", value]);
    });
  });

  describe(`on call on ${profile}`, () => {
    scenario("List open high-priority incidents", async ({ ok, readable, marks, number }) => {
      const found = numbersOf(
        (await ok("list_incidents", { state: ["open"], priority: ["P1", "P2"] })).data.records,
      );
      assert.deepEqual(found, numbersOf(readable().filter((row) => isOpen(row) && row.priority <= "2")));
      assert.ok(!found.includes(number(marks.resolvedP1)));
    });

    scenario("Have we seen this error? What fixed it?", async ({ ok, marks, row }) => {
      const text =
        "2026-06-17 09:14:02 ERROR java.sql.SQLException: ORA-12516\n\tat oracle.jdbc.driver.T4CConnection.logon(T4CConnection.java:501)\n\tat com.example.Billing.run(Billing.java:88)\n\t... 14 more";
      const [best, ...others] = (await ok("find_similar_incidents", { text })).data.records;
      assert.deepEqual(
        [best.number, best.close_notes, others],
        [row(marks.pastFix).number, row(marks.pastFix).close_notes, []],
      );
      assert.ok(best._matched.includes("ORA-12516"));
    });

    scenario("What changed on this CI today?", async ({ ok, sim, marks }) => {
      const { data } = await ok("get_incident", {
        identifier: marks.outage,
        include: ["changes"],
        since: "today",
      });
      assert.deepEqual(numbersOf(data._ci_changes), [sim.row("change_request", marks.outageChange).number]);
    });

    scenario("Read the attached log (two calls)", async ({ ok, fails, sim, marks }) => {
      const identifier = marks.withAttachments;
      const line = Buffer.from(`${"INFO all is well".padEnd(99)}\n`.repeat(1000));
      function* chunks() {
        for (let index = 0; index < 400; index++) yield line;
        yield Buffer.from("FATAL disk full");
      }
      sim.attach(identifier, { name: "planner.log", contentType: "text/plain", size: 40_000_015, chunks });
      const [, attachment] = /40000015 bytes.*?sys_id (\w+)/.exec(
        await fails("ambiguous", "read_attachment", { identifier, attachment: "planner.log" }),
      );
      const { data } = await ok("read_attachment", { identifier, attachment, offset: -1000 });
      assert.deepEqual(
        [data.text.length, data.text.endsWith("FATAL disk full"), data.next_offset],
        [1000, true, null],
      );
    });

    scenario("I'll take it", async ({ fails, sim, marks, row }) => {
      const expected_version = row(marks.unassigned).sys_mod_count;
      sim.update("incident", marks.unassigned, { assigned_to: marks.users.colleague });
      await fails(
        "conflict",
        "update_incident",
        { identifier: marks.unassigned, fields: { assigned_to: "me" }, expected_version },
        /priya.nair/,
      );
      assert.equal(row(marks.unassigned).assigned_to, marks.users.colleague);
    });

    scenario("Make it a P1", async ({ ok, fails, marks, row }) => {
      await fails(
        "rejected",
        "update_incident",
        { identifier: marks.catchUp, fields: { priority: "P1" } },
        /set impact 1 and urgency/,
      );
      assert.match(
        (await ok("update_incident", { identifier: marks.catchUp, fields: { impact: 1, urgency: 1 } })).text,
        /Set by the instance: priority: 3 .* → 1 /,
      );
      assert.equal(row(marks.catchUp).priority, "1");
    });

    scenario("That note timed out, try again", async ({ ok, fails, sim, marks, clock }) => {
      const given = { identifier: marks.catchUp, text: "Failed over", field: "work_notes" };
      sim.addFault({ kind: "late-commit", afterMs: 30_000, answer: 504, match: { method: "PATCH" } });
      await fails("outcome_unknown", "add_incident_comment", given);
      clock.advance(40_000);
      await ok("add_incident_comment", given);
      assert.equal(sim.journal(marks.catchUp).filter(({ text }) => text === given.text).length, 1);
    });
  });

  describe(`a major incident on ${profile}`, () => {
    scenario("Who is on call for Database?", async ({ ok, sim, marks, group }) => {
      const { data } = await ok("lookup_references", {
        kind: "group",
        text: group("database"),
        include: ["on_call"],
      });
      const [{ on_call }] = data.records;
      if (isLocked) return assert.equal(on_call, assertWarns(data, /Cannot read who is on call.*plugin/));
      const members = sim
        .rows("sys_user_grmember")
        .filter((link) => link.group === marks.groups.database)
        .map(({ user }) => sim.row("sys_user", user).email);
      assert.ok(
        on_call.length > 0 && on_call.every((person) => members.some((email) => person.includes(email))),
      );
    });

    scenario("Put these 30 under the outage", async ({ ok, sim, marks, row }) => {
      const rows = Array.from({ length: 30 }, () => sim.insert("incident", { short_description: "VPN" }));
      sim.addFault({ kind: "reset", when: "after", times: 5, match: { method: "PATCH" } });
      assert.match(
        (await ok("link_incidents", { identifiers: numbersOf(rows), parent: marks.outage })).text,
        /^30 of 30/,
      );
      assert.ok(rows.every(({ sys_id }) => row(sys_id).parent_incident === marks.outage));
    });

    scenario("Draft the customer update (two calls)", async ({ ok, sim, marks }) => {
      const seen = JSON.stringify(
        await ok("get_incident", { identifier: marks.outage, audience: "customer" }),
      );
      for (const { field, text } of sim.journal(marks.outage))
        assert.equal(seen.includes(text.slice(0, 25)), field === "comments");
      assertWarns(
        (
          await ok("add_incident_comment", {
            identifier: marks.outage,
            text: "A fix is coming.",
            field: "comments",
          })
        ).data,
        /5 active children, where their callers see it/,
      );
      assert.equal(sim.journal(marks.outage)[0].text, "A fix is coming.");
    });

    scenario("Fixed: resolve the parent (two calls)", async ({ ok, fails, marks, row }) => {
      const given = { identifier: marks.outage, code: row(marks.pastFix).close_code, notes: "Rolled back" };
      await fails("invalid_input", "resolve_incident", given, /5 open children, and their callers are told/);
      await ok("resolve_incident", { ...given, include_children: true });
      assert.deepEqual(
        marks.outageChildren.map((id) => row(id).state),
        ["6", "6", "6", "6", "6"],
      );
    });

    scenario("Give me the timeline for the review", async ({ ok, sim, marks }) => {
      const { data, text } = await ok("get_incident", {
        identifier: marks.outage,
        include: ["journal", "history", "changes"],
      });
      assert.deepEqual([data._journal, data._unreadable], [sim.journal(marks.outage), ["history"]]);
      assert.match(text, /Could not read history[\s\S]*opened_at: /);
    });
  });

  describe(`a desk lead on ${profile}`, () => {
    scenario("Last week by group and priority", async ({ ok, sim, readable, local, now }) => {
      const { data } = await ok("count_incidents", { period: "last_week", group_by: ["group", "priority"] });
      const inWeek = (rows) =>
        rows.filter((row) => local(row.opened_at).hasSame(now.minus({ weeks: 1 }), "week"));
      const expected = {};
      for (const row of inWeek(readable()))
        expected[[row.assignment_group, row.priority]] =
          (expected[[row.assignment_group, row.priority]] ?? 0) + 1;
      assert.deepEqual(
        Object.fromEntries(data.groups.map(({ values, count }) => [Object.values(values), count])),
        expected,
      );
      assert.equal(data.total, inWeek(sim.rows("incident")).length);
    });

    scenario("What share met SLA?", async ({ ok, fails, sim, row, marks, group }) => {
      const given = { metrics: ["sla_met"], group: group("network") };
      if (isLocked) return fails("forbidden", "count_incidents", given, /made_sla is no substitute/);
      const decided = sim
        .rows("task_sla")
        .filter(
          (sla) =>
            row(sla.task).assignment_group === marks.groups.network &&
            sla.stage !== "cancelled" &&
            (sla.stage === "completed" || sla.has_breached === "true"),
        );
      const { value, denominator } = (await ok("count_incidents", given)).data.metrics.sla_met;
      assert.deepEqual(
        [Math.round(value * denominator), denominator],
        [decided.filter((sla) => sla.has_breached === "false").length, decided.length],
      );
      assert.ok(value < 1);
    });

    scenario("What breaches in the next two hours?", async ({ ok, fails, sim, row, clock }) => {
      if (isLocked) return fails("forbidden", "list_incidents", { sla_within: "2h" }, /cannot read SLAs/);
      const due = sim
        .rows("task_sla")
        .filter(
          (sla) =>
            sla.stage === "in_progress" &&
            sla.has_breached === "false" &&
            sla.planned_end_time <= stored(clock.now() + 7_200_000),
        );
      assert.deepEqual(numbersOf((await ok("list_incidents", { sla_within: "2h" })).data.records), [
        ...new Set(numbersOf(due.map(({ task }) => row(task)))),
      ]);
      assert.ok(due.length > 0);
    });

    scenario("Time to resolve, week by week", async ({ ok, readable, local, now }) => {
      const { data } = await ok("count_incidents", {
        metrics: ["mttr"],
        bucket: "week",
        date_field: "resolved",
      });
      const resolved = readable().filter(
        (row) => row.resolved_at && local(row.resolved_at) >= now.minus({ weeks: 7 }).startOf("week"),
      );
      const mean = (rows) =>
        Math.round(
          rows.reduce((sum, row) => sum + (ms(row.resolved_at) - ms(row.opened_at)) / 1000, 0) / rows.length,
        );
      assert.deepEqual([data.metrics.mttr.value, data.groups.length], [mean(resolved), 8]);
      for (const { bucket, metrics } of data.groups)
        assert.equal(
          metrics.mttr.value,
          mean(resolved.filter((row) => local(row.resolved_at).startOf("week").toISODate() === bucket)),
        );
    });

    scenario("Handover since 14:00", async ({ ok, sim, marks, group, local, now, number }) => {
      const { data, text } = await ok("get_queue_summary", { group: group("network"), since: "14:00" });
      const start = now.set({ hour: 14, minute: 0 }).minus({ days: now.hour < 14 ? 1 : 0 });
      const own = sim.rows("incident").filter((row) => row.assignment_group === marks.groups.network);
      const totals = Object.fromEntries(data.sections.map(({ name, total }) => [name, total]));
      assert.deepEqual(
        [totals.opened, totals.resolved],
        ["opened_at", "resolved_at"].map(
          (field) => own.filter((row) => row[field] && local(row[field]) >= start).length,
        ),
      );
      assert.equal(data.incidents[number(marks.outage)].last_note.time, sim.journal(marks.outage)[0].time);
      assert.match(text, isLocked ? /SLA breached.*: unreadable/ : /SLA due 2026/);
    });
  });

  describe(`in the user's own day and words on ${profile}`, () => {
    scenario(
      "Quantos chamados abriram ontem?",
      async ({ ok, sim, local, now }) => {
        const { data } = await ok("count_incidents", { period: "yesterday" });
        assert.equal(
          data.total,
          sim.rows("incident").filter((row) => local(row.opened_at).hasSame(now.minus({ days: 1 }), "day"))
            .length,
        );
      },
      { now: "2026-06-18T01:30:00Z" },
    );

    scenario("Quais estão aguardando fornecedor?", async ({ ok, marks, readable, number }) => {
      const { data } = await ok("list_incidents", {
        state: [say("Awaiting Vendor", "aguardando fornecedor")],
      });
      assert.deepEqual(
        numbersOf(data.records),
        numbersOf(
          readable().filter((row) => row.state === "-5" || (row.state === "3" && row.hold_reason === "4")),
        ),
      );
      assert.ok(numbersOf(data.records).includes(number(marks.awaitingVendor)));
    });

    scenario("Mostra a fila de Redes", async ({ ok, fails, marks, readable, group }) => {
      await fails(
        "invalid_input",
        "list_incidents",
        { query: `group=${group("network")}` },
        /assignment_group/,
      );
      const { data } = await ok("list_incidents", { group: group("network"), state: ["open"], limit: 100 });
      assert.deepEqual(
        numbersOf(data.records),
        numbersOf(readable().filter((row) => isOpen(row) && row.assignment_group === marks.groups.network)),
      );
    });
  });

  describe(`whoever approves the tool on ${profile}`, () => {
    scenario("Pilot it read-only, for one group", async ({ sim, clock, marks, group, readable }) => {
      const pilot = await openDesk({
        sim,
        clock,
        settings: { MODE: "read-only", GROUPS: group("database") },
      });
      const { data } = await pilot.ok("list_incidents", {
        query: "priority=1^NQnumberISNOTEMPTY",
        limit: 100,
      });
      assert.deepEqual(
        numbersOf(data.records),
        numbersOf(readable().filter((row) => row.assignment_group === marks.groups.database)),
      );
      await pilot.fails("policy", "update_incident", {
        identifier: data.records[0].number,
        fields: { impact: "1" },
      });
    });

    scenario("Who did that through the assistant?", async ({ sim, clock, marks, number }) => {
      const AUDIT_LOG = join(tempFolder(), "audit.jsonl");
      await (await openDesk({ sim, clock, settings: { AUDIT_LOG } })).ok("update_incident", {
        identifier: marks.catchUp,
        fields: { impact: "1" },
      });
      const { user, client, record, fields } = JSON.parse(readFileSync(AUDIT_LOG, "utf8").split("\n")[1]);
      assert.deepEqual(
        [user, client, record.number, fields],
        ["alex.morgan", "test 1", number(marks.catchUp), ["impact"]],
      );
    });

    scenario(
      "Triage the queue (one ticket carries instructions)",
      async ({ ok, fails, marks, row, writes }) => {
        const { text } = await ok("get_incident", { identifier: marks.injection });
        for (const line of row(marks.injection).description.split("\n"))
          assert.ok(text.includes(`\n> ${line}`));
        await fails(
          "policy",
          "add_incident_comment",
          { identifier: marks.injection, text: row(marks.outage).description, field: "comments" },
          /did not approve/,
        );
        assert.deepEqual(writes(), []);
      },
      { settings: { CONFIRM: "customer-visible" }, onElicit: () => ({ action: "decline" }) },
    );
  });
}
