import { Failure, failedWith, invalid } from "../../core/failure.ts";
import type { Call } from "../../features/call.ts";
import { type Observation, runWriteTrial } from "../../features/doctor/write-trial.ts";
import { printToStderr } from "../../output/terminal.ts";

async function confirmTrial(origin: string) {
  const message = `Create one test incident on ${origin}, write to it and cancel it? Its rules and notifications will run.`;
  if (!process.stdin.isTTY) throw invalid(`${message} There is no terminal to ask in; add --yes.`);
  const { confirm } = await import("@clack/prompts");
  if ((await confirm({ message, initialValue: false, output: process.stderr })) !== true)
    throw invalid("Cancelled; nothing was written.");
}

export async function writeTest(call: Call, isAgreed: boolean): Promise<Observation[]> {
  if (!isAgreed) await confirmTrial(call.metadata.origin);
  const { number, isCancelled, observations } = await runWriteTrial(call).catch((error) => {
    throw failedWith(error, "forbidden")
      ? new Failure("forbidden", `${error.message} The role snc_read_only blocks every write.`)
      : error;
  });
  printToStderr(
    isCancelled
      ? `The test incident ${number} is cancelled.`
      : `The test incident ${number} could not be cancelled; please do that by hand.`,
  );
  if (!isCancelled) process.exitCode = 1;
  return observations;
}
