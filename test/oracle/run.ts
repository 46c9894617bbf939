import { createDice } from "./dice.ts";
import { BASES, excuseForClaim, excuseForRefusal } from "./excuses.ts";
import { drawQuestion } from "./questions.ts";
import { addTasks, taskQuestion } from "./task-question.ts";
import { createWorld } from "./world.ts";

export const QUESTIONS_PER_INSTANCE = 20;
const CHANCE_OF_RESTART = 0.1;

class Refused extends Error {}

async function judge(world, question, call) {
  const ask = async (more = {}) => {
    const { isError, text, data } = await call(question.tool, { ...question.given, ...more });
    if (isError) throw new Refused(text);
    return data;
  };
  let claims;
  try {
    claims = await question.claims(ask);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    const reason = excuseForRefusal(world, question, error.message);
    return reason
      ? { verdict: "refused", reason }
      : { verdict: "refused without cause", detail: error.message };
  }
  const readings = BASES.map((holds) =>
    claims
      .filter((claim) => !holds(world, claim))
      .map((claim) => ({ ...claim, reason: excuseForClaim(world, claim) })),
  ).sort((a, b) => a.length - b.length);
  if (readings[0].length === 0) return { verdict: "right" };
  // Every figure that is given must be right, and each that is not given must be named with its cause.
  const excused = readings.find((untrue) => untrue.every(({ reason }) => reason));
  if (excused) return { verdict: "refused in part", reason: excused[0].reason };
  const { figure, stated, truth, warnings } = readings[0].find(({ reason }) => !reason);
  return { verdict: "wrong", detail: { figure, stated, truth, warnings } };
}

/**
 * Asks random questions of random instances. Each instance has a seed of its own, counted up from `seed`, so a
 * failure can be asked again alone. `spoil` alters answers on their way here, to show that the oracle notices.
 * With `tools`, the same questions are drawn, and only those for these tools are asked. `list_tasks` is
 * asked in a run of its own, of instances that have many tasks.
 */
export async function runOracle({ questions, seed = 1, tools, spoil = (answer) => answer }) {
  const counts = { right: 0, refused: 0, "refused in part": 0, "refused without cause": 0, wrong: 0 };
  const isOfTasks = tools?.includes("list_tasks");
  const reasons = {};
  const failures = [];
  for (let asked = 0; asked < questions; seed++) {
    const dice = createDice(seed);
    const world = createWorld(dice, isOfTasks ? addTasks : undefined);
    let desk;
    for (let index = 0; index < QUESTIONS_PER_INSTANCE && asked < questions; index++, asked++) {
      const isCold = !desk || dice.chance(CHANCE_OF_RESTART);
      if (isCold) {
        await desk?.client.close();
        desk = await world.start();
      }
      const question = (isOfTasks ? taskQuestion : drawQuestion)(dice, world);
      if (tools && !tools.includes(question.tool)) continue;
      const call = async (tool, given) => spoil(await desk.call(tool, given), tool);
      const { verdict, reason, detail } = await judge(world, question, call);
      counts[verdict]++;
      if (reason) reasons[`${verdict}: ${reason}`] = (reasons[`${verdict}: ${reason}`] ?? 0) + 1;
      const { tool, given } = question;
      if (detail) failures.push({ verdict, seed, isCold, tool, given, detail, instance: world.description });
    }
    await desk.client.close();
  }
  return { counts, reasons, failures };
}
