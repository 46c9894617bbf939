import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { PROFILE_NAMES } from "../../src/simulator/index.ts";
import { assertUnderstood, assertWarns, numbersOf, openDesk } from "../support/desk.ts";

const ID = "a".repeat(32);

/** The instance answers each of these with 200 and the wrong rows. */
const REFUSED = [
  ["priorty=1", /no field `priorty`.*did you mean `priority`/],
  ["caller=x", /did you mean `caller_id`/],
  ["group=Redes", /did you mean `assignment_group`/],
  ["Priority=1", /lower-case/],
  ["priority = 1", /no space/],
  ["(priority=1^ORpriority=2)", /no parentheses/],
  ["short_descriptionNOTLIKEvpn", /with a space/],
  ["short_descriptionLIKE", /needs a value/],
  ["opened_atONToday", /label, a start and an end/],
  ["priorityBETWEEN1", /both ends/],
  ["priorityIN", /at least one value/],
  ["priority<>1", /write !=/],
  ["priorityLIKE1", /matches nothing on `priority`/],
  ["priority=High", /takes (2 for|a stored number)/],
  ["priority=1 AND state=2", /takes a stored number/],
  ["assignment_group=Database", /takes a sys_id/],
  [`assigned_toIN${ID},Priya Nair`, /takes a sys_id/],
  ["assigned_to.emial=x", /did you mean `email`/],
  ["priority.name=x", /not a reference/],
  ["opened_at>03/04/2026", /cannot read "03\/04\/2026"/],
  ["opened_at<2026-02-30 00:00:00", /cannot read/],
  ["opened_atRELATIVEGT@day@ago@2", /dayofweek/],
  ["active=yes", /true or false/],
  ["stateVALCHANGES", /business rules/],
  ["stateCHANGESTO2", /business rules/],
  ["assigned_toISEMPTYtrue", /takes no value/],
  ["work_notesLIKEreboot", /Use `text`/],
  ["priority=1^OR123TEXTQUERY321=vpn", /does not combine/],
  ["priorityNOT IN1,High", /takes (2 for|a stored number)/],
  ["opened_atBETWEEN2026-06-01 00:00:00@soon", /cannot read "soon"/],
  ["opened_atONToday@morning@evening", /cannot read "morning"/],
  ["opened_atNOTONToday@morning@evening", /cannot read "morning"/],
  ["reopen_count>many", /takes a stored number/],
  ["calendar_duration>3600", /is a duration/],
  ["activeLIKEtrue", /is a boolean/],
  ["priorityRELATIVEGT@hour@ago@1", /needs a date/],
  ["short_descriptionLIKE ^priority=1", /needs a value/],
  ["opened_atSAMEASNo Field", /name of another field/],
  ["123TEXTQUERY321= ", /no words/],
  ["123TEXTQUERY321=javascript:evil()", /cannot hold/],
  ["ORDERBYwork_notes", /cannot sort/],
  ["ORDERBY opened_at", /write a sort like/],
  ["vpn is down", /use `text`/],
  ["RLQUERYtask_sla^ENDRLQUERY", /write it like RLQUERY/],
  ["RLQUERYtask_sla.task,>=1^NQactive=true^ENDRLQUERY", /cannot stand inside/],
  ["RLQUERYtask_sla.task,>=1^123TEXTQUERY321=vpn^ENDRLQUERY", /Only plain conditions/],
  ["opened_at>javascript:gs.dateGenerate('16-06-2026','00:00:00')", /takes a real date/],
  [
    "opened_atBETWEENjavascript:gs.dateGenerate('2026-06-01','start')@javascript:gs.dateGenerate('2026-06-31','end')",
    /takes a real date/,
  ],
  ["opened_at>javascript:gs.dateGenerate('yesterday')", /takes a real date/],
  ["opened_atMORETHANresolved_at@banana@after@1", /the units are/],
  [`assignment_groupLIKE${"a".repeat(32)}`, /not its sys_id/],
  ["watch_listCONTAINSAlex Morgan", /holds sys_ids/],
  ["watch_listINAlex Morgan", /holds sys_ids/],
  ["sys_id=INC0010001", /32 hex digits/],
  ["ORpriority=1", /no term stands before/],
  ["descriptionEMPTYSTRING", /use descriptionISEMPTY/],
  ["category=netwrk", /not a known choice/],
  ["opened_at=2026-06-01", /instant of midnight/],
  ["descriptionLIKEvpn AND state=1", /is one value/],
  ["numberININC0010001 INC0010002", /is one number/],
  ["numberIN(INC0010001,INC0010002)", /brackets/],
  ['short_descriptionLIKE"vpn"', /quotes/],
  ["short_descriptionLIKE%VPN%", /no wildcards.*Write short_descriptionLIKEVPN,/],
  ["short_description=*VPN*", /Write short_descriptionLIKEVPN,/],
  ["short_descriptionNOT LIKEVPN*down", /Write short_descriptionNOT LIKEVPN\^short_descriptionNOT LIKEdown,/],
  ["ORDERBYDESCcreated", /did you mean `sys_created_on`/],
  ["opened_atSAMEASclosed@day", /did you mean `closed_at`/],
  ["active=true^NQpriorty=1", /priorty/],
  ["RLQUERYtask_sla.task,>=1^has_breached=true", /ENDRLQUERY/],
  ["SUBQUERYsys_id,task,task_sla^ENDSUBQUERY", /joins are not supported/],
  ["sys_id=javascript:new Evil().run()", /is a script/],
  ["opened_at>JavaScript:gs.daysAgo(1)+gs.getProperty('x')", /is a script/],
  [`sys_idIN${ID},javascript:evil()`, /is a script/],
];

const SURPRISING = [
  ["opened_at<=2026-06-01", /instant of midnight/],
  ["made_sla=false", /not maintained/],
];

const EXPLAINED = [
  [`assigned_to!=${ID}`, /also leaves out records in which `assigned_to` is empty/],
  ["categoryNOT INnetwork", /also leaves out/],
  ["descriptionNOT LIKEvpn", /also leaves out/],
  ["category!=network^ORsubcategoryISEMPTY", /also leaves out/],
  ["assigned_to=", /is empty/],
  ["assigned_to=NULL", /is empty/],
  ["opened_at>=2026-06-01 00:00:00", /are UTC/],
  ...["active=true", "active=True", "active!=false", "priority=1^NQactive=true^impact=1"].map((query) => [
    query,
    /includes resolved/,
  ]),
];

test("how a term was understood is part of the answer, and no warning", async () => {
  const desk = await openDesk({ incidentCount: 0 });
  for (const [query, note] of EXPLAINED) {
    const { data } = await desk.ok("list_incidents", { query });
    assertUnderstood(data, note);
    assert.deepEqual(data.warnings, []);
  }
});

test("a value that looks like a mistake is searched for where an incident holds it", async () => {
  const desk = await openDesk({ incidentCount: 0 });
  const { number } = desk.sim.insert("incident", {
    short_description: "%TEMP% is full",
    category: "retired",
  });
  for (const query of ["short_descriptionLIKE%TEMP%", "category=retired"]) {
    const { data } = await desk.ok("list_incidents", { query });
    assert.deepEqual([numbersOf(data.records), data.warnings], [[number], []]);
  }
});

test("the label of a class is refused with the name to write", async () => {
  const desk = await openDesk();
  const query = "cmdb_ci.sys_class_name=Network Gear";
  const refusal = await desk.fails("invalid_input", "list_incidents", { query }, /Write \S+=cmdb_ci_\w+\./);
  assert.ok((await desk.ok("list_incidents", { query: /Write (\S+)\./.exec(refusal)[1] })).data.total > 0);
});

/** A warning that is always there is never read. */
const UNREMARKABLE = [
  "priority=1^categoryINnetwork, software^impact<9",
  "category!=network^ORcategoryISEMPTY",
  "assigned_to!=^active!=false^state!=7",
  "active=true^incident_state=2",
  "active=false^knowledge=true",
  "short_descriptionLIKEVPN and Wi-Fi^assigned_toISNOTEMPTY ",
  "calendar_duration>1970-01-02 03:00:00",
  "opened_byINsystem,guest",
  `watch_listLIKE${ID}^NQ watch_listLIKEjavascript:gs.getUserID()^EQ `,
];

const FISCAL = `SchedulePeriod('${ID}','This fiscal month')`;

const FROM_THE_LIST_VIEW = [
  "123TEXTQUERY321=vpn^ORDERBYzztextsearchyy",
  `opened_atONThis fiscal month@javascript:gs.beginningOfThis${FISCAL}@javascript:gs.endOfThis${FISCAL}`,
  "active=true^stateNOT IN6,7^priority=1^ORpriority=2^EQ^ORDERBYDESCsys_updated_on",
  "assigned_toDYNAMIC90d1921e5f510100a9ad2572f2b477fe^NQassignment_groupDYNAMICd6435e965f510100a9ad2572f2b47744",
  "opened_atONToday@javascript:gs.beginningOfToday()@javascript:gs.endOfToday()",
  "opened_atNOTONLast 7 days@javascript:gs.beginningOfLast7Days()@javascript:gs.endOfLast7Days()",
  "opened_atBETWEENjavascript:gs.dateGenerate('2026-06-01','00:00:00')@javascript:gs.dateGenerate('2026-06-10','end')",
  "sys_updated_on<javascript:gs.daysAgoStart(7)^opened_at>=javascript:gs.beginningOfLastQuarter()",
  "opened_atDATEPARTMonday@javascript:gs.datePart('dayofweek','monday','GE')",
  "opened_atRELATIVEGT@hour@ago@12^closed_atMORETHANopened_at@day@after@1",
  "caller_id=javascript:gs.getUserID()^assignment_group=javascript:getMyGroups()",
  "assignment_groupINjavascript:gs.getUser().getMyGroups()",
  "caller_idSAMEASopened_by^impactGT_FIELDurgency^short_descriptionANYTHING",
  "assignment_group.nameSTARTSWITHNet^assigned_toLIKEPriya^caller_id.emailENDSWITH.com",
  "GOTO123TEXTQUERY321=vpn^GROUPBYpriority",
  "short_descriptionLIKEa^^b^priorityBETWEEN1@3",
  "calendar_duration>javascript:gs.getDurationDate('1 0:0:0')",
  `sys_tags.${ID}=${ID}`,
];

for (const profile of PROFILE_NAMES) {
  describe(`queries on ${profile}`, async () => {
    const desk = await openDesk({ profile });
    test("what the instance would drop or misread is refused with the fix", async () => {
      for (const [query, pattern] of REFUSED)
        await desk.fails("invalid_input", "list_incidents", { query }, pattern);
    });

    test("a state's label is answered with its value", async () => {
      const label = profile === "custom-pt-br" ? "Novo" : "New";
      await desk.fails(
        "invalid_input",
        "list_incidents",
        { query: `state=${label}` },
        new RegExp(`\`state\` takes 1 for ${label}`),
      );
    });

    test("what is legal but surprising is answered with a warning", async () => {
      for (const [query, pattern] of SURPRISING)
        assertWarns((await desk.ok("list_incidents", { query })).data, pattern);
    });

    test("what is plainly right gets no warning", async () => {
      for (const query of UNREMARKABLE) {
        const { warnings } = (await desk.ok("list_incidents", { query })).data;
        assert.deepEqual(
          warnings.filter((warning) => !/^(Only the offset|Access rules)/.test(warning)),
          [],
          query,
        );
      }
    });

    test("queries from the list view pass, with no false alarm", async () => {
      for (const query of FROM_THE_LIST_VIEW)
        assert.doesNotMatch((await desk.ok("list_incidents", { query })).text, /ignored/, query);
    });

    test("filters hold in every branch of a query", async () => {
      const { data } = await desk.ok("list_incidents", {
        query: "priority=1^NQcategory=network",
        state: ["2"],
        limit: 100,
      });
      const expected = desk
        .readable()
        .filter((row) => row.state === "2" && (row.priority === "1" || row.category === "network"));
      assert.ok(expected.length > 1);
      assert.deepEqual(numbersOf(data.records), numbersOf(expected));
    });

    test("unknown names in `fields`, and journals in a list, are reported", async () => {
      const { data } = await desk.ok("list_incidents", { fields: ["number", "asigned_to", "work_notes"] });
      assertWarns(data, /did you mean `assigned_to`/);
      assertWarns(data, /`work_notes` is always empty/);
      assertWarns(
        (await desk.ok("get_incident", { identifier: desk.marks.catchUp, fields: ["stat"] })).data,
        /did you mean `state`/,
      );
    });
  });
}

test("a dot-walk through a list, and a field that the instance lacks, are refused", async () => {
  await (await openDesk()).fails(
    "invalid_input",
    "list_incidents",
    { query: "watch_list.name=x" },
    /is a list/,
  );
  await (await openDesk({ profile: "custom-pt-br" })).fails(
    "invalid_input",
    "list_incidents",
    { query: "problem_idISNOTEMPTY" },
    /no field `problem_id`/,
  );
});

test("the fields of a related list are checked against its own table", async () => {
  const desk = await openDesk();
  await desk.fails(
    "invalid_input",
    "list_incidents",
    { query: "RLQUERYtask_sla.task,>=1^has_breachd=true^ENDRLQUERY" },
    /did you mean `has_breached`/,
  );
  const { data } = await desk.ok("list_incidents", {
    query: "RLQUERYtask_sla.task,>=1^has_breached=true^ENDRLQUERY",
    limit: 100,
  });
  assert.ok(numbersOf(data.records).includes(desk.number(desk.marks.breached)));
});

test("VALIDATE=warn sends what metadata would refuse, but never a script", async () => {
  const desk = await openDesk({ settings: { VALIDATE: "warn" } });
  assertWarns((await desk.ok("list_incidents", { query: "priority=High" })).data, /Sent unchecked.*priority/);
  await desk.fails("forbidden", "list_incidents", { query: "priorty=1" }, /ignored the filter on `priorty`/);
  await desk.fails("invalid_input", "list_incidents", { query: "sys_id=javascript:evil()" });
});

test("a dropped text search is noticed, and an empty index is searched around", async () => {
  const { data: clean } = await (await openDesk()).ok("list_incidents", { text: "vpn" });
  assert.deepEqual(clean.warnings, []);
  assertUnderstood(
    (await (await openDesk({ behaviours: { textSearch: "dropped" } })).ok("list_incidents", { text: "vpn" }))
      .data,
    /ignores text searches, only descriptions/,
  );
  const { data } = await (await openDesk({ behaviours: { textSearch: "unindexed" } })).ok("list_incidents", {
    text: "vpn",
  });
  assertUnderstood(data, /text index found nothing/);
  assert.equal(data.records[0].number, clean.records[0].number);
});

test("a date field takes a date, and a sort is sent once, with its tie-breaker", async () => {
  const desk = await openDesk();
  desk.sim.addColumn({ name: "u_review", label: "Review", type: "glide_date" });
  await desk.fails("invalid_input", "list_incidents", { query: "u_review>01/02/2026" }, /takes a date/);
  const { data } = await desk.ok("list_incidents", {
    query: "u_review>2026-02-01^ORDERBYpriority^ORDERBYnumber",
    sort: "-priority",
    priority: ["1", "2"],
  });
  assert.equal(
    data.query,
    "priorityIN1,2^u_review>2026-02-01^ORDERBYDESCpriority^ORDERBYnumber^ORDERBYsys_id",
  );
  assert.equal((await desk.ok("list_incidents")).data.query, "ORDERBYsys_id");
});

test("a label under LIKE, and a priority that does not exist, do not pass for an empty answer", async () => {
  const desk = await openDesk();
  await desk.fails(
    "invalid_input",
    "list_incidents",
    { query: "categoryLIKEInquiry / Help" },
    /category=inquiry/,
  );
  await desk.fails("invalid_input", "list_incidents", { priority: ["P9"] }, /1 - Critical/);
});

test("the search around an empty index goes on to its second page where there is no total", async () => {
  const desk = await openDesk({ behaviours: { textSearch: "unindexed", countHeader: false } });
  const page = async (offset, limit) =>
    (await desk.ok("list_incidents", { text: "vpn", offset, limit })).data.records;
  assert.deepEqual(await page(5, 5), (await page(0, 10)).slice(5));
});
