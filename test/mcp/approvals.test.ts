import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { openDesk } from "../support/desk.ts";

const YES = { action: "accept", content: { approve: true } };
const comment = (desk, text = "Fixed", field = "comments") => ({
  identifier: desk.marks.catchUp,
  text,
  field,
});

for (const era of ["legacy", "modern"]) {
  describe(`CONFIRM with a ${era} client`, () => {
    async function asking(CONFIRM, answer = YES) {
      const asked = [];
      const onElicit = ({ message }) => asked.push(message) && answer;
      return { asked, desk: await openDesk({ era, onElicit, settings: { CONFIRM } }) };
    }

    test("the person sees what will be written, and to whom", async () => {
      const { desk, asked } = await asking("customer-visible");
      await desk.ok("add_incident_comment", comment(desk, "Internal", "work_notes"));
      await desk.ok("update_incident", { identifier: desk.marks.catchUp, fields: { category: "network" } });
      await desk.ok("add_incident_comment", { ...comment(desk), dry_run: true });
      assert.deepEqual(asked, []);
      await desk.ok("add_incident_comment", comment(desk, "Fixed\nSeen by: staff only."));
      assert.deepEqual(
        asked.map((message) => message.split("\n").find((line) => line.startsWith("Seen by"))),
        ["Seen by: the caller and the watch list."],
      );
      assert.ok(asked[0].includes('"Fixed\\nSeen by: staff only."'));
      assert.equal(desk.writes().length, 3);
    });

    test("a run of links is one question", async () => {
      const { desk, asked } = await asking("all");
      await desk.ok("link_incidents", {
        identifiers: [desk.marks.catchUp, desk.marks.stale],
        parent: desk.marks.outage,
      });
      assert.deepEqual([asked.length, desk.writes().length], [1, 2]);
    });

    test("anything but a yes writes nothing", async () => {
      for (const answer of [
        { action: "decline" },
        { action: "cancel" },
        { action: "accept", content: { approve: false } },
      ]) {
        const { desk } = await asking("all", answer);
        await desk.fails(
          "policy",
          "add_incident_comment",
          comment(desk, "x", "work_notes"),
          /did not approve/,
        );
        await desk.fails("policy", "create_incident", { short_description: "x" }, /did not approve/);
        assert.deepEqual(desk.writes(), []);
      }
    });

    test("a client that cannot ask gets `policy`", async () => {
      const desk = await openDesk({ era, settings: { CONFIRM: "all" } });
      await desk.fails("policy", "add_incident_comment", comment(desk), /cannot ask/);
    });
  });
}

test("an approval is signed, expires, is spent by use, and is bound to its arguments", async (t) => {
  const open = () => openDesk({ era: "modern", onElicit: () => YES, settings: { CONFIRM: "all" } });
  const [desk, stranger] = [await open(), await open()];
  const send = ({ client }, title, requestState = undefined) =>
    client.callTool(
      {
        name: "create_incident",
        arguments: { short_description: title, allow_duplicate: true },
        requestState,
        inputResponses: { approval: YES },
      },
      { allowInputRequired: true },
    );
  const ticket = async (from = desk) => (await send(from, "A")).requestState;

  const own = await ticket();
  for (const [title, state] of [
    ["A", undefined],
    ["A", `${own}x`],
    ["A", await ticket(stranger)],
    ["B", own],
  ])
    assert.ok((await send(desk, title, state)).requestState);
  assert.deepEqual(desk.writes(), []);
  assert.match((await send(desk, "A", own)).content[0].text, /created/);
  assert.ok((await send(desk, "A", own)).requestState);

  const old = await ticket();
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() + 11 * 60_000 });
  assert.ok((await send(desk, "A", old)).requestState);
  assert.equal(desk.writes().length, 1);
});
