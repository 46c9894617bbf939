// The part of the standard `fetch` that a connection needs, so that a lighter client can stand in for it.

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
  redirect: "manual";
  signal: AbortSignal;
}

export type ReplyHeaders = Pick<Headers, "get" | "getSetCookie">;

export interface Reply {
  status: number;
  headers: ReplyHeaders;
  /** Leaving a loop over it early ends the download. */
  body: AsyncIterable<Uint8Array> | null;
}

export type Send = (url: string, outgoing: Outgoing) => Promise<Reply>;
