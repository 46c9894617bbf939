const count = (texts, text) => texts.filter((held) => held === text).length;

const incidentsTitled = (sim, text) =>
  sim.rows("incident").filter((row) => row.short_description === text).length;

const notesSaying = (sim, text, incident) =>
  sim.journal(incident.sys_id).filter((entry) => entry.text === text).length;

/** Of a batch: the most copies on any incident if that is too many, and otherwise the fewest. */
function copiesAmong(sim, text, incidents, wanted = 1) {
  const each = incidents.map((incident) => notesSaying(sim, text, incident));
  return Math.max(...each) > wanted ? Math.max(...each) : Math.min(...each);
}

const batchOf = (incidents, fields) => [
  "update_incidents",
  { identifiers: incidents.map(({ number }) => number), fields },
];

/**
 * Each kind of write: its tool call, and how many copies of it the simulator's rows hold. `text` is unique
 * to one write. `canRace` is set where two calls at once are one write.
 * `canRecur` is set where the same call, made again later, is a new write.
 */
export const WRITE_KINDS = {
  "keyless create": {
    canRace: true,
    canRecur: true,
    call: (text) => ["create_incident", { short_description: text }],
    copies: incidentsTitled,
  },
  "keyed create": {
    canRace: true,
    call: (text) => ["create_incident", { short_description: text, idempotency_key: text }],
    copies: incidentsTitled,
  },
  comment: {
    canRace: true,
    canRecur: true,
    call: (text, { number }) => ["add_incident_comment", { identifier: number, text, field: "comments" }],
    copies: notesSaying,
  },
  "work note": {
    canRace: true,
    canRecur: true,
    call: (text, { number }) => ["add_incident_comment", { identifier: number, text, field: "work_notes" }],
    copies: notesSaying,
  },
  "update with a note": {
    call: (text, { number }) => [
      "update_incident",
      { identifier: number, fields: { work_notes: text, correlation_id: text } },
    ],
    copies: notesSaying,
  },
  "watch list edit": {
    call: (text, { number }) => [
      "update_incident",
      { identifier: number, fields: { watch_list: `+${text}@a.test` } },
    ],
    copies: (sim, text, { sys_id }) =>
      count(sim.row("incident", sys_id).watch_list.split(","), `${text}@a.test`),
  },
  "batch of notes": {
    canRecur: true,
    call: (text, _incident, all) => batchOf(all, { work_notes: text }),
    copies: (sim, text, _incident, all, wanted) => copiesAmong(sim, text, all, wanted),
  },
  "note on a task": {
    canRace: true,
    canRecur: true,
    call: (text) => [
      "update_task",
      { identifier: "SCTASK0010002", work_note: text, fields: { correlation_id: text } },
    ],
    copies: (sim, text) => notesSaying(sim, text, { sys_id: sim.landmarks.catalogTask }),
  },
  upload: {
    canRace: true,
    canRecur: true,
    call: (text, { number }) => ["add_attachment", { identifier: number, file_name: `${text}.txt`, text }],
    copies: (sim, text, { sys_id }) =>
      count(
        sim
          .rows("sys_attachment")
          .filter((row) => row.table_sys_id === sys_id && row.file_name === `${text}.txt`)
          .map((row) => Buffer.from(sim.attachmentBytes(row.sys_id)).toString()),
        text,
      ),
  },
};

/** Batches that need incidents of their own: a `family` of three generations, and one that is always `refused`. */
export const ARRANGED_KINDS = {
  "batch to a parent and its children": {
    canRecur: true,
    call: (text, incident, { family }) => batchOf([...family.toReversed(), incident], { comments: text }),
    copies: (sim, text, incident, { family }, wanted) =>
      copiesAmong(sim, text, [...family, incident], wanted),
  },
  "batch with a member that is refused for good": {
    canRecur: true,
    call: (text, _incident, { all, refused }) => batchOf([...all, refused], { comments: text }),
    copies: (sim, text, _incident, { all }, wanted) => copiesAmong(sim, text, all, wanted),
  },
  "batch during which a colleague edits": {
    isEdited: true,
    call: (text, _incident, { all, edited }) =>
      batchOf([...all, edited], { work_notes: text, description: text }),
    copies: (sim, text, _incident, { all, edited }) => copiesAmong(sim, text, [...all, edited]),
  },
};
