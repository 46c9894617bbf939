import { counted, fold } from "../../../core/words.ts";
import type { Member } from "./document.ts";

/** Mails often hold several files of one name, and each must be within reach. */
export function withDistinctNames(members: Member[]): Member[] {
  const taken = new Set<string>();
  return members.map((member, index) => {
    let { name } = member;
    while (taken.has(name)) name = `(${index + 1}) ${name}`;
    taken.add(name);
    return { ...member, name };
  });
}

/**
 * In a mail, "logs.zip/app/a.log" is the member "logs.zip", with "app/a.log" left to find inside that.
 * "#2" is the second member, whatever its name.
 */
export function follow(members: Member[], path: string): [Member, string] | undefined {
  const folded = fold(path);
  const [alike, rival] = members.filter(({ name }) => fold(name) === folded);
  const whole = members.find(({ name }) => name === path) ?? (rival ? undefined : alike);
  if (whole) return [whole, ""];
  const container = members.find(({ name }) => path.startsWith(`${name}/`));
  if (container) return [container, path.slice(container.name.length + 1)];
  const [, position, rest = ""] = /^#(\d+)(?:\/(.+))?$/s.exec(path) ?? [];
  const member = position
    ? members[Number(position) - 1]
    : members.find(({ otherNames }) => otherNames?.().includes(path));
  return member && [member, rest];
}

export const listing = (members: Member[], prefix: string) =>
  [
    `${counted(members.length, "file")} inside; read one by giving its name, or "${prefix}#1" for the first, as \`member\`:`,
    ...members.map(
      ({ name, size }, index) => `#${index + 1} ${JSON.stringify(prefix + name)} (${size} bytes)`,
    ),
  ].join("\n");
