import { SECOND } from "../../../core/clock.ts";
import { counted, listed, quoted } from "../../../core/words.ts";
import { assertIsText, declaredEncoding, decode, encodingOfPiece, UTF8 } from "../encoding.ts";
import { inspectImage } from "../image-fit.ts";
import { asBuffer, type Job, type Outcome, type Section, type Text } from "../job.ts";
import { asUnreadable, LIMITS, Unreadable } from "../limits.ts";
import type { ReadOptions } from "./document.ts";
import { follow, listing } from "./members.ts";
import { type File, type Unwrapped, Unwrapper } from "./unwrap.ts";

type Container = Extract<Unwrapped, { kind: "document" }>;

/** A search opens no further member after this, so that it answers before the worker is ended. */
const OPENING_MS = (LIMITS.seconds / 2) * SECOND;
const NAMED_PER_REASON = 8;
const SAMPLE_BYTES = 16_000;

function extracted(document: Container, prefix: string): Text {
  const { text, members, missing = [], warnings = [], isPartial } = document;
  const list = members.length > 0 && !isPartial ? listing(members, prefix) : "";
  const whole = [text, list].filter(Boolean).join("\n\n");
  return {
    kind: "extracted",
    bytes: new TextEncoder().encode(whole),
    warnings: whole ? warnings : [...warnings, "The file has no text and no members."],
    gaps: missing.length > 0 ? [`This file also has what is not shown: ${missing.join(", ")}.`] : [],
    isPartial,
  };
}

/** The text of every member at any depth, and the names of those that have none to search. */
async function openMembers(files: Unwrapper, top: Container, prefix: string, options: ReadOptions) {
  const deadline = performance.now() + OPENING_MS;
  const inner: Section[] = [];
  const unread = new Map<string, string[]>();
  const note = (why: string, member: string) => {
    const names = unread.get(why) ?? [];
    names.push(quoted(member));
    unread.set(why, names);
  };
  async function visit(container: Container, folder: string) {
    for (const entry of container.members) {
      const member = folder + entry.name;
      try {
        if (performance.now() > deadline)
          throw new Unreadable("was not reached in time; give it as `member`");
        const opened = await files.unwrap(await files.extract(entry, container), options);
        if (opened.kind === "image") throw new Unreadable("is an image");
        if (opened.kind !== "document") {
          const sample = opened.bytes.subarray(0, SAMPLE_BYTES);
          const encoding = encodingOfPiece(sample, declaredEncoding(sample, options.encoding));
          assertIsText(decode(sample, encoding ?? UTF8));
          inner.push({ kind: "text", bytes: opened.bytes, charset: opened.charset, member });
          continue;
        }
        inner.push({ kind: "extracted", bytes: extracted(opened, `${member}/`).bytes, member });
        if (opened.missing?.length) note("has parts that are not shown; give it as `member`", member);
        await visit(opened, `${member}/`);
      } catch (error) {
        note(asUnreadable(error).message, member);
      }
    }
  }
  await visit(top, prefix);
  const gaps = [...unread].map(
    ([why, names]) =>
      `${counted(names.length, "member")} could not be searched in full (${listed(names, NAMED_PER_REASON)}): ${names.length > 1 ? "each" : "it"} ${why}.`,
  );
  return { inner, gaps };
}

/** Unpacks level by level until it reaches the file that the job names. */
export async function open(job: Job): Promise<Outcome> {
  const bytes = asBuffer(job.bytes);
  const options = { textBytes: job.textBytes ?? Infinity, encoding: job.encoding };
  const files = new Unwrapper();
  let file: File = { bytes, name: job.name, type: job.type, level: 0 };
  let prefix = "";

  for (let path = job.member ?? ""; path; ) {
    const container = await files.unwrap(file, options, false);
    if (container.kind !== "document") return { kind: "no_member", names: [] };
    const found = follow(container.members, path);
    if (!found) return { kind: "no_member", names: container.members.map(({ name }) => prefix + name) };
    file = await files.extract(found[0], container);
    path = found[1];
    prefix += `${file.name}/`;
  }

  const opened = await files.unwrap(file, options);
  if (opened.kind === "document") {
    const text = extracted(opened, prefix);
    if (!job.opensMembers) return text;
    const { inner, gaps } = await openMembers(files, opened, prefix, options);
    return { ...text, inner, gaps: [...text.gaps, ...gaps] };
  }
  if (opened.kind === "text") return { ...opened, kind: "text", warnings: [], gaps: [] };
  const { unchanged, header } = await inspectImage(opened.bytes);
  return unchanged ?? (await import("./image.ts")).scaleImage(opened.bytes, header, job.part || 1);
}
