import { AWAITING_CALLER, type Bilingual, RETIRED_CLOSE_CODE, STATES } from "../profiles.ts";
import type { Row } from "../table.ts";
import { DAY, HOUR, localMidnight, MINUTE, toStored } from "../time.ts";
import { CALLERS, GROUPS, SITES } from "./company.ts";
import { DESK_SCENARIOS } from "./desk-scenarios.ts";
import { INFRASTRUCTURE_SCENARIOS, type Scenario } from "./scenarios.ts";
import { type Note, type Stage, type Story, storeIncident } from "./story.ts";

/** Every scenario once for each title and site, so that rows share their strings. */
const VARIANTS = [...INFRASTRUCTURE_SCENARIOS, ...DESK_SCENARIOS].flatMap((scenario) =>
  scenario.titles.flatMap(([english, portuguese]) =>
    SITES.map((site) => {
      const title: Bilingual = [english.replace("{site}", site[0]), portuguese.replace("{site}", site[1])];
      return { scenario, title };
    }),
  ),
);

const GREETINGS: Bilingual[] = [
  ["Thanks for reporting this. I am looking into it now.", "Obrigado pelo aviso. Já estou verificando."],
  ["I have picked this up and will update you today.", "Assumi o chamado e dou retorno ainda hoje."],
  ["Could you tell me when this last worked?", "Pode me dizer quando funcionou pela última vez?"],
];
const REPLIES: Bilingual[] = [
  ["It happened again just now.", "Acabou de acontecer de novo."],
  ["It was fine at the end of last week.", "Estava normal no fim da semana passada."],
  ["Any news? This is holding up my work.", "Alguma novidade? Isso está travando meu trabalho."],
];

const PRIORITY_MIX = [1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5];
const USUAL_HOURS_TO_FIX = [3, 6, 30, 70, 120];
const CHANNELS = ["self-service", "self-service", "email", "phone", "chat", "walk-in"];
const RECENT_SPAN = 70 * DAY;
const RETIRED_CODE_AGE = 55 * DAY;
/** Either side of the last two local midnights, where a UTC day and a local day disagree. */
const MIDNIGHT_OFFSETS = [1000, -10 * MINUTE, -100 * MINUTE, -DAY + 10 * MINUTE, -DAY - 10 * MINUTE];

function baseStory({ instance }: Stage, age: number): { story: Story; scenario: Scenario } {
  const { random, profile } = instance;
  const { scenario, title } = random.pick(VARIANTS);
  const { group, item, description, category, subcategory = "" } = scenario;
  const fields: Row = { category, subcategory, contact_type: random.pick(CHANNELS) };
  if (profile.isCustomised) fields.u_unidade = random.pick(["log", "com", "adm"]);
  if (random.chance(0.2)) fields.reassignment_count = random.pick(["1", "1", "2", "4"]);
  const story = {
    age,
    title,
    description,
    group,
    item,
    fields,
    priority: Math.max(scenario.worstPriority, random.pick(PRIORITY_MIX)),
    caller: random.pick(CALLERS),
    assignee: random.pick(GROUPS[group].members),
    isRestricted: random.chance(0.1),
  };
  return { story, scenario };
}

function timeToFix({ instance }: Stage, story: Story): number {
  return (USUAL_HOURS_TO_FIX[story.priority - 1] ?? 1) * HOUR * (0.1 + 1.9 * instance.random.next() ** 2);
}

function resolve({ instance }: Stage, story: Story, scenario: Scenario, took: number): void {
  const { profile, random } = instance;
  const usual = random.pick(profile.usualCloseCodes);
  const code = profile.name === "itil" && story.age > RETIRED_CODE_AGE ? RETIRED_CLOSE_CODE : usual;
  story.resolution = { age: story.age - took, code, notes: scenario.fix };
  if (random.chance(0.06)) story.fields = { ...story.fields, reopen_count: "1" };
}

function conversation({ instance }: Stage, story: Story, scenario: Scenario, span: number): Note[] {
  const { random } = instance;
  const agent = story.assignee ?? "";
  const notes: Note[] = [
    [story.age - span * random.between(0.02, 0.2), "comments", agent, random.pick(GREETINGS)],
    [story.age - span * random.between(0.25, 0.5), "comments", story.caller, random.pick(REPLIES)],
    [story.age - span * random.between(0.55, 0.95), "work_notes", agent, scenario.finding],
  ];
  return notes.filter((_, position) => position === 0 || random.chance(0.7));
}

function openState({ instance }: Stage): Row {
  const { profile, random } = instance;
  const working = { state: STATES.inProgress };
  return random.pick<Row>([
    working,
    working,
    working,
    profile.isCustomised ? { state: random.pick(["-2", "12"]) } : working,
    { state: STATES.onHold, hold_reason: AWAITING_CALLER },
    profile.awaitingVendor,
  ]);
}

function everydayStory(stage: Stage, age: number): Story {
  const { random } = stage.instance;
  const { story, scenario } = baseStory(stage, age);
  const took = timeToFix(stage, story);
  const lingers = random.chance(age < 14 * DAY ? 0.3 : 0.02) && story.priority > 1;
  if (age < 2 * DAY && random.chance(0.3)) return { ...story, assignee: undefined };
  story.notes = conversation(stage, story, scenario, Math.min(took, age));
  if (random.chance(0.03)) story.fields = { ...story.fields, state: STATES.canceled };
  else if (took < age && !lingers) resolve(stage, story, scenario, took);
  else story.fields = { ...story.fields, ...openState(stage) };
  return story;
}

/** The last ten weeks, busier towards the present. */
export function recentStories(stage: Stage, count: number): Story[] {
  const { instance, now } = stage;
  const midnight = localMidnight(now, instance.profile.timeZone);
  return Array.from({ length: count }, (_, position): Story => {
    const offset = MIDNIGHT_OFFSETS[position];
    if (offset === undefined)
      return everydayStory(stage, 5 * MINUTE + RECENT_SPAN * instance.random.next() ** 1.3);
    // A nominal age keeps the numbering the same at every time of day.
    const { story } = baseStory(stage, DAY - offset);
    const opened = toStored(Math.min(now, midnight + offset));
    const fields = { ...story.fields, opened_at: opened, sys_updated_on: opened };
    return { ...story, assignee: undefined, isRestricted: false, fields };
  });
}

/** Solved incidents spread over the past year, without journals or SLAs. */
export function storeBulkHistory(stage: Stage, count: number): void {
  for (let left = count; left > 0; left--) {
    const { story, scenario } = baseStory(stage, DAY + (364 * DAY * left) / count);
    resolve(stage, story, scenario, Math.min(timeToFix(stage, story), story.age * 0.9));
    storeIncident(stage, story);
  }
}
