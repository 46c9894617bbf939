import { type CellObject, SSF, utils, type WorkSheet } from "@e965/xlsx";
import { stringify } from "csv-stringify/sync";

const DAY_MS = 86_400_000;
/** Excel keeps this many digits, so 0.1 + 0.2 is 0.3. */
const DIGITS = 15;
/** Past this many empty rows or columns, the next cell's place is written instead. */
const MAX_EMPTY = 100;

const plain = (number: number) =>
  String(Number.isInteger(number) ? number : Number(number.toPrecision(DIGITS)));

/** Such as 26:30:00. A time is stored as a fraction of a day, so 10:00 can come back as 09:59:59.9999. */
function clockText(ms: number): string {
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, "0");
  return hours + new Date(ms).toISOString().slice(13, 23).replace(".000", "");
}

/** One form for every format, as 03/02 means different days to different readers. A cell has no time zone. */
function timeText(days: number, format: string, is1904: boolean): string {
  const codes = format.replace(/"[^"]*"|\\.|\[(?![hms]+])[^\]]*]|AM\/PM/gi, "");
  const unit = /s\.0/i.test(codes) ? 1 : 1000;
  const ms = Math.round((Math.abs(days) * DAY_MS) / unit) * unit;
  const showsDay = /[ydeb]|mmm/i.test(codes);
  if (/\[[hms]+]/i.test(codes) || (!showsDay && ms < DAY_MS) || (days < 0 && !showsDay))
    return (days < 0 ? "-" : "") + clockText(ms);
  // Excel counts a 29 February 1900 that never was.
  const epoch = is1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days >= 0 && days < 60 ? 31 : 30);
  const date = new Date(epoch + Math.sign(days) * ms);
  if (!(Math.abs(date.getUTCFullYear()) <= 9999)) return plain(days);
  // Under a clock's format, a number this small is a sum of hours, and no day in 1900.
  if (!showsDay && days < 1000) return clockText(ms);
  return date.toISOString().slice(0, 23).replace("T", " ").replace(".000", "").replace(" 00:00:00", "");
}

/** A format can add a currency, a unit or a prefix, or show a word in place of the number. */
function numberText(value: number, format: string, shown = ""): string {
  const [, named, sign] = /\[\$([^\]-]+)|(?<![[_])(\p{Sc})/u.exec(format) ?? [];
  if (named ?? sign) return `${plain(value)} ${named ?? sign}`;
  // SheetJS drops what follows "General".
  const [, unit] = /^General(?:\\? )?"([^"]+)"$/i.exec(format) ?? [];
  if (unit) return `${plain(value)} ${unit.trim()}`;
  const addsWords = format.match(/"[^"]*"|\\./g)?.some((literal) => /\p{L}/u.test(literal));
  if (!addsWords || !/\p{L}/u.test(shown)) return plain(value);
  const isExact = Number(/-?\d[\d.]*/.exec(shown)?.[0]) === value;
  return isExact ? shown.trim() : `${plain(value)} (${shown.trim()})`;
}

function valueText({ t: type, v: value, w: shown, z }: CellObject, is1904: boolean): string {
  if (type === "e") return shown ?? "#ERROR";
  if (typeof value !== "number") return String(value ?? "");
  // The built-in date formats of East Asian Excel have no pattern in the file, and show only in the formatted text.
  const format = String(z ?? (shown?.includes("/") ? "yyyy-mm-dd" : shown?.includes(":") ? "h:mm" : ""));
  if (SSF.is_date(format)) return timeText(value, format, is1904);
  if (format.replace(/"[^"]*"|\\./g, "").includes("%")) return `${plain(value * 100)}%`;
  // A postcode or an asset tag is a number padded with zeros. Any other is given whole, not rounded as on screen.
  return shown && Number.isInteger(value) && /^00[-0\\ ]*$/.test(format)
    ? shown
    : numberText(value, format, shown);
}

function cellText(cell: CellObject, is1904: boolean, isStruck: boolean): string {
  const value = valueText(cell, is1904);
  const text = value && isStruck && !value.includes("~~") ? `~~${value}~~` : value;
  const target = cell.l?.Target.replace(/^mailto:/, "");
  return text && target && target !== text ? `${text} (${target})` : text;
}

const cellsOf = (sheet: WorkSheet) =>
  Object.entries<CellObject>(sheet).filter(([address]) => !address.startsWith("!"));

/** It visits only the cells that exist, so one in the far corner costs no more than any other. */
export function csvOf(sheet: WorkSheet, is1904: boolean, struck: Set<string | undefined>): string {
  const cells = cellsOf(sheet)
    .map(([address, cell]) => ({
      ...utils.decode_cell(address),
      address,
      text: cellText(cell, is1904, struck.has(address)),
    }))
    .filter(({ text }) => text !== "")
    .sort((first, second) => first.r - second.r || first.c - second.c);
  const rows: string[][] = [];
  let [row, rowNumber, firstColumn]: [string[], number, number] = [[], -1, 0];
  for (const { r, c, address, text } of cells) {
    const isFar =
      r - rowNumber > MAX_EMPTY || c - (r === rowNumber ? firstColumn + row.length : 0) > MAX_EMPTY;
    if (isFar) rows.push([`[From cell ${address}]`]);
    else for (let empty = rowNumber + 1; empty < r; empty++) rows.push([]);
    if (isFar || r > rowNumber) {
      [row, rowNumber, firstColumn] = [[], r, isFar ? c : 0];
      rows.push(row);
    }
    while (firstColumn + row.length < c) row.push("");
    row.push(text);
  }
  return stringify(rows);
}

export const commentsOf = (sheet: WorkSheet) =>
  cellsOf(sheet).flatMap(([address, { c: comments = [] }]) =>
    comments.map(({ t: text }) => `${address}: ${text}`),
  );
