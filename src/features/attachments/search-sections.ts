import { orUnreadable, Unreadable } from "./limits.ts";
import type { TextPage, TextReading, TextSource } from "./text-page.ts";
import { type Found, MAX_MATCHES, searchText } from "./text-search.ts";

export interface NamedSource extends TextSource {
  member?: string;
}

export interface Searched extends TextPage {
  /** How many matching lines `text` holds. It is left out where it would be 0 and part of the file is unread. */
  matches?: number;
  /** Set where part of the file could not be searched. The warnings name it. */
  searched_all?: false;
}

/**
 * Searches a file's own text and then its members'. `start` and `next_offset` count through them all, as if they
 * were joined. The offset before a line counts in its own member, so that it serves to read that member.
 */
export async function searchSections(
  sources: NamedSource[],
  start: number,
  wanted: string,
  reading: TextReading & { hasGaps: boolean },
): Promise<Searched> {
  const { presenter, warnings } = reading;
  let [text, matches, base, hasGaps] = ["", 0, 0, reading.hasGaps];
  let [offset, next_offset]: [number, number | null] = [start, null];
  for (const source of sources) {
    const from = Math.max(0, start - base);
    if (from < source.size) {
      const name = presenter.page({ before: "", text: JSON.stringify(source.member ?? ""), after: "" });
      const lead = `${text && `${text}\n`}${source.member ? `[Member ${name}]\n` : ""}`;
      const found: Found | Unreadable = await orUnreadable(
        searchText(source, from, wanted, reading, { lead, most: MAX_MATCHES - matches }),
      );
      if (found instanceof Unreadable) {
        if (!source.member) throw found;
        warnings.add("incomplete", `${name} was not searched: it ${found.message}.`);
        hasGaps = true;
      } else {
        if (base === 0) offset = found.offset;
        if (found.matches > 0 && matches > 0 && !presenter.fits(lead + found.text)) next_offset = base + from;
        else {
          if (found.matches > 0) text = lead + found.text;
          if (found.next_offset !== null) next_offset = base + found.next_offset;
          matches += found.matches;
          hasGaps ||= found.hasGaps;
        }
      }
    }
    if (next_offset !== null) break;
    base += source.size;
  }
  if (!hasGaps) return { text, matches, offset, next_offset };
  return { text, ...(matches > 0 && { matches }), searched_all: false, offset, next_offset };
}
