export const recordUrl = (origin: string, table: string, sysId: string) =>
  `${origin}/${table}.do?sys_id=${sysId}`;

/** A full stop at the end is escaped, as it would be taken for the end of a sentence. */
export const listUrl = (origin: string, query: string, table = "incident") =>
  `${origin}/${table}_list.do?sysparm_query=${encodeURIComponent(Buffer.from(query).toString()).replace(/\.$/, "%2E")}`;

/** Makes the instance itself send a CSV file to a signed-in browser. */
export const exportUrl = (origin: string, query: string, fields: string[]) =>
  `${listUrl(origin, query).replace("?", "?CSV&")}&sysparm_fields=${fields.join(",")}`;
