import { addCompatibilityStages, defineSlas } from "../database/slas.ts";
import type { Instance } from "../instance.ts";
import { describeTables } from "../schema/dictionary.ts";
import { SURROUNDING_TABLES } from "../schema/related-tables.ts";
import { writeTemplateArticle } from "./article-templates.ts";
import { writeArticles } from "./articles.ts";
import { REPORT_PRODUCER } from "./catalog.ts";
import { CALLER, COLLEAGUE, FORMER_EMPLOYEE, foundCompany } from "./company.ts";
import { attachSampleFiles } from "./files.ts";
import { recentStories, storeBulkHistory } from "./history.ts";
import { openLandmarks } from "./open-landmarks.ts";
import { stageOutage } from "./outage.ts";
import { addSurroundings } from "./related-records.ts";
import { solvedLandmarks } from "./solved-landmarks.ts";
import { type Stage, type Story, tell } from "./story.ts";

/** So many incidents have journals and SLAs; any more are bulk history. */
const DETAILED_COUNT = 300;

/** The sys_ids of records that exist on every profile. */
export type Landmarks = ReturnType<typeof populate>;

/** Gives each story its sys_id ahead of being told. */
function reserveIds<Name extends string>({ instance }: Stage, stories: Record<Name, Story>) {
  const entries = Object.entries<Story>(stories).map(([name, story]) => {
    story.fields = { ...story.fields, sys_id: instance.random.sysId() };
    return [name, story.fields.sys_id];
  });
  return Object.fromEntries(entries) as Record<Name, string>;
}

export function populate(instance: Instance, incidentCount = DETAILED_COUNT) {
  const company = foundCompany(instance);
  const stage = { instance, company, now: instance.now() };
  defineSlas(instance);
  describeTables(
    instance,
    [...instance.tables.keys()].filter((name) => !(name in SURROUNDING_TABLES)),
  );
  const articles = writeArticles(stage);
  const outage = stageOutage(stage);
  const named = { ...openLandmarks(instance.profile), ...solvedLandmarks(instance.profile) };
  const incidents = reserveIds(stage, named);
  attachSampleFiles(stage, incidents.withAttachments, named.withAttachments.caller);

  const stories: Story[] = [...outage.stories, ...Object.values(named)];
  stories.push(
    ...recentStories(stage, Math.max(0, Math.min(incidentCount, DETAILED_COUNT) - stories.length)),
  );
  storeBulkHistory(stage, incidentCount - stories.length);
  // Oldest first, so that numbers rise with time.
  for (const story of stories.sort((first, second) => second.age - first.age)) tell(stage, story);
  // Every new row draws an id, so these come last, where they cannot change the incidents of a seed.
  const template = writeTemplateArticle(stage);
  addCompatibilityStages(instance);
  const surroundings = addSurroundings(stage, outage.landmarks.outage, incidents.withAttachments);

  const namesakes: [string, string] = [company.user("maria.silva"), company.user("maria.silva2")];
  return {
    ...outage.landmarks,
    ...incidents,
    ...surroundings,
    articles: { ...articles, template },
    reportProducer: REPORT_PRODUCER,
    groups: {
      serviceDesk: company.group("serviceDesk"),
      network: company.group("network"),
      networkSecurity: company.group("networkSecurity"),
      database: company.group("database"),
      customEscalation: company.group("workplace"),
    },
    users: {
      namesakes,
      inactive: company.user(FORMER_EMPLOYEE),
      colleague: company.user(COLLEAGUE),
      caller: company.user(CALLER),
    },
  };
}
