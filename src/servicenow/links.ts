export const recordUrl = (origin: string, table: string, sysId: string) =>
  `${origin}/${table}.do?sys_id=${sysId}`;

export const listUrl = (origin: string, query: string) =>
  `${origin}/incident_list.do?sysparm_query=${encodeURIComponent(Buffer.from(query).toString())}`;
