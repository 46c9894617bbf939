/** Each job, the sequential round trips and requests that it may take when warm, and its call. `round` keeps notes distinct. */
export function jobsOn(sim) {
  const { number } = sim.row("incident", sim.landmarks.catchUp);
  return [
    ["list", 1, 1, () => ["list_incidents", { state: ["open"], priority: ["P1", "P2"] }]],
    ["get by number, with journal and SLAs", 1, 3, () => ["get_incident", { identifier: number }]],
    [
      "create",
      1,
      2,
      (round) => [
        "create_incident",
        { short_description: `Printer ${round} jams`, group: sim.landmarks.groups.serviceDesk },
      ],
    ],
    [
      "note by number",
      2,
      3,
      (round) => ["add_incident_comment", { identifier: number, field: "work_notes", text: `Note ${round}` }],
    ],
    [
      "update by number, with a new name",
      2,
      4,
      (round) => [
        "update_incident",
        {
          identifier: number,
          fields: { assigned_to: ["Priya Nair", "Diego Ramos", "Wei Zhang"][round % 3] },
        },
      ],
    ],
    ["count by group", 1, 2, () => ["count_incidents", { group_by: ["assignment_group"] }]],
    ["similar", 2, 6, () => ["find_similar_incidents", { identifier: sim.landmarks.outage }]],
    ["routing", 3, 8, () => ["suggest_routing", { identifier: sim.landmarks.outageChildren[1] }]],
    ["queue summary", 3, 9, () => ["get_queue_summary", { group: sim.landmarks.groups.network }]],
    ["count by day for 15 days", 1, 2, () => ["count_incidents", { bucket: "day", since: "14d" }]],
  ];
}

/** The size of a batch, and the sequential round trips and tokens of text that it may take when warm. */
export const BATCH = { size: 40, trips: 16, tokens: 400 };

const TEAM = ["Priya Nair", "Diego Ramos", "Wei Zhang"];

/** The numbers of new incidents in one group, with a mix of callers, impacts and urgencies. */
export function newBatch(sim) {
  return Array.from({ length: BATCH.size }, (_, index) => {
    const [impact, urgency] = [2 + (index % 2), 2 + ((index >> 1) % 2)];
    return sim.insert("incident", {
      short_description: `Batch ${index}`,
      state: "1",
      active: "true",
      impact: String(impact),
      urgency: String(urgency),
      priority: String(impact + urgency - 1),
      assignment_group: sim.landmarks.groups.network,
      caller_id: sim.rows("sys_user")[index % 7].sys_id,
    }).number;
  });
}

const forAll = (fields) => (identifiers) => ["update_incidents", { identifiers, fields }];

export const BATCH_JOBS = {
  "a comment": forAll({ comments: "Please confirm that this is still a problem" }),
  "three assignees": (identifiers) => [
    "update_incidents",
    {
      identifiers,
      each: Object.fromEntries(
        identifiers.map((number, index) => [number, { assigned_to: TEAM[index % 3] }]),
      ),
    },
  ],
  "a new group": forAll({ group: "Database" }),
  "a priority": forAll({ priority: "P2" }),
  "a resolution": forAll({ state: "Resolved", close_code: "Solution provided", close_notes: "Stale" }),
  "a parent": (identifiers, sim) => [
    "link_incidents",
    { identifiers, parent: sim.row("incident", sim.landmarks.outage).number },
  ],
  "a problem": (identifiers, sim) => [
    "link_incidents",
    { identifiers, problem: sim.rows("problem")[0].number },
  ],
};
