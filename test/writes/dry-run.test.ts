import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "../support/desk.ts";

test("a dry run shows the changes and their audience, and writes nothing", async () => {
  const desk = await openDesk();
  const comment = await desk.ok("add_incident_comment", {
    identifier: desk.marks.outage,
    text: "Soon",
    field: "comments",
    dry_run: true,
  });
  assert.match(comment.text, /^Dry run[\s\S]*Seen by the caller[\s\S]*5 active children/);
  const { data } = await desk.ok("create_incident", {
    short_description: "x",
    fields: { urgency: "High" },
    dry_run: true,
  });
  assert.deepEqual(
    [data._dry_run, data._changes[1]],
    [
      true,
      { field: "urgency", status: "planned", from: "", to: "1", from_label: undefined, to_label: "1 - High" },
    ],
  );
  assert.deepEqual(desk.writes(), []);
});
