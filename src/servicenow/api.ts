import LinkHeader from "http-link-header";
import { failedWith } from "../core/failure.ts";
import { unique } from "../core/words.ts";
import { type Answer, type ApiRequest, type Connection, outcomeUnknown } from "./connection.ts";
import type { ListRequest, Page } from "./page.ts";
import { printQuery } from "./query/query.ts";
import { Inconclusive } from "./response.ts";
import { isObject, type Row, type Scalar, toRow, unexpected } from "./row.ts";

export interface Written {
  row: Row;
  transactionId?: string;
}

/** Past this, the instance may refuse a query because its paging links would not fit in a header. */
const LONG_QUERY = 1000;

const NO_LINKS = "sysparm_suppress_pagination_header";

const isTooLongForLinks = (error: unknown) =>
  failedWith(error, "rejected") && /Pagination not supported/i.test(error.details.reason ?? "");

const BOTH_VALUES = { sysparm_display_value: "all", sysparm_exclude_reference_link: true };

const fieldList = (fields?: readonly string[]) => fields && unique(["sys_id", ...fields]).join(",");

const wholeNumber = (text: string | null | undefined) => (/^\d+$/.test(text ?? "") ? Number(text) : null);

function linkedOffset(link: string | null): number | null {
  if (!link?.includes("next")) return null;
  try {
    const [next] = LinkHeader.parse(link).rel("next");
    return wholeNumber(next && /[?&]sysparm_offset=([^&]*)/.exec(next.uri)?.[1]);
  } catch {
    return null;
  }
}

/** What holds for every request of one call. */
interface CallTerms extends Pick<ApiRequest, "signal" | "person" | "endsAt"> {
  /** For long work that nobody is waiting on: a read waits as long as the instance's rate limit asks. */
  waitsOutRateLimits?: boolean;
}

/** The Table API, for one call: aborting the signal aborts its requests. */
export class Api {
  constructor(
    private readonly connection: Connection,
    private readonly terms: CallTerms = {},
  ) {}

  get origin() {
    return this.connection.origin;
  }

  now(): number {
    return this.connection.now();
  }

  with(terms: CallTerms): Api {
    return new Api(this.connection, { ...this.terms, ...terms });
  }

  /** The time that the call has left. */
  msLeft(): number {
    return this.connection.msUntil(this.terms.endsAt ?? Number.POSITIVE_INFINITY);
  }

  /** A read whose paging links would not fit in a header is sent once more, asking for none. */
  async request(request: Omit<ApiRequest, "signal" | "person" | "endsAt">): Promise<Answer> {
    const { method = "GET", params } = request;
    try {
      return await this.connection.request({ ...request, ...this.terms });
    } catch (error) {
      if (
        method === "GET" &&
        this.terms.waitsOutRateLimits &&
        failedWith(error, "rate_limited") &&
        error.details.retryAfterMs
      ) {
        await this.connection.waitOutPause(this.terms.signal);
        return this.request(request);
      }
      if (method !== "GET" || params?.[NO_LINKS] || !isTooLongForLinks(error)) throw error;
      return this.request({ ...request, params: { ...params, [NO_LINKS]: true } });
    }
  }

  async list(table: string, { query, fields, limit, offset = 0 }: ListRequest): Promise<Page> {
    const text = printQuery(query);
    const { result, headers } = await this.request({
      path: `/api/now/table/${table}`,
      params: {
        sysparm_query: text || undefined,
        sysparm_fields: fieldList(fields),
        sysparm_limit: limit,
        sysparm_offset: offset,
        [NO_LINKS]: text.length > LONG_QUERY || undefined,
        ...BOTH_VALUES,
      },
    });
    if (!Array.isArray(result)) throw unexpected("something other than a list came back");
    const total = wholeNumber(headers.get("x-total-count"));
    const linked = linkedOffset(headers.get("link"));
    const counted = total !== null && offset + limit < total ? offset + limit : null;
    return {
      rows: result.map(toRow),
      total,
      nextOffset: linked !== null && linked > offset ? linked : counted,
    };
  }

  async get(table: string, sysId: string, fields?: readonly string[]): Promise<Row> {
    const { result } = await this.request({
      path: `/api/now/table/${table}/${sysId}`,
      params: { sysparm_fields: fieldList(fields), ...BOTH_VALUES },
    });
    return recordIn(result, sysId);
  }

  /** One POST, or with a sys_id one PATCH. `returned` limits the fields that come back. */
  async write(
    table: string,
    sysId: string | undefined,
    fields: Record<string, Scalar>,
    returned?: readonly string[],
  ): Promise<Written> {
    const { result, headers } = await this.request({
      method: sysId ? "PATCH" : "POST",
      path: `/api/now/table/${table}${sysId ? `/${sysId}` : ""}`,
      params: { sysparm_fields: fieldList(returned), ...BOTH_VALUES },
      body: { contentType: "application/json", content: JSON.stringify(fields) },
    });
    try {
      return { row: recordIn(result, sysId), transactionId: headers.get("x-transaction-id") ?? undefined };
    } catch (error) {
      throw error instanceof Inconclusive ? outcomeUnknown(error) : error;
    }
  }
}

function recordIn(result: unknown, sysId: string | undefined): Row {
  if (!isObject(result) || !result.sys_id) throw unexpected("no readable record came back");
  const row = toRow(result);
  if (sysId && row.id !== sysId) throw unexpected("a record other than the one asked for came back");
  return row;
}
