import type * as z from "zod";
import { LOG_LEVELS } from "../core/log.ts";
import { basePath, instanceOrigin } from "./instance-url.ts";
import {
  flag,
  headerLines,
  list,
  namedTokens,
  number,
  oneOf,
  parsedBy,
  positiveWhole,
  secureUrl,
  text,
  timeZone,
} from "./parsers.ts";

export const PREFIX = "SERVICENOW_";

export const USUAL_TASK_WRITES = "sc_task,sc_req_item,incident_task,problem,sysapproval_approver";

export interface Setting {
  schema: z.ZodType;
  help: string;
  default?: string;
  /** Never printed, and also read from the file named by `<name>_FILE`. */
  secret?: true;
}

const connection = {
  INSTANCE_URL: {
    schema: parsedBy(instanceOrigin),
    help: "Your instance: `acme`, `acme.service-now.com` or any URL on it.",
  },
  BASE_PATH: {
    schema: parsedBy(basePath).optional(),
    help: "A path in front of every request, such as `/gateway/snow`, for an API gateway.",
  },
  BROWSER_URL: {
    schema: parsedBy(instanceOrigin).optional(),
    help: "Where people open the instance, if requests go to a gateway. Links lead there.",
  },
  AUTH_TYPE: {
    schema: oneOf(["basic", "bearer", "oauth", "api_key"]).optional(),
    help: "`basic`, `bearer`, `oauth` or `api_key`. Needed only when the credentials fit more than one.",
  },
  USERNAME: {
    schema: text,
    help: "User name, for Basic sign-in or the OAuth password grant; the subject of a JWT bearer grant.",
  },
  PASSWORD: { schema: text, secret: true, help: "Its password. In a file, put it in single quotes." },
  ACCESS_TOKEN: { schema: text, secret: true, help: "A bearer token, used as given and never renewed." },
  API_KEY: { schema: text, secret: true, help: "A REST API key, sent as `x-sn-apikey`." },
  CLIENT_ID: { schema: text, help: "Client ID of the OAuth application." },
  CLIENT_SECRET: { schema: text, secret: true, help: "Its secret. A public client has none." },
  OAUTH_GRANT: {
    schema: oneOf(["client_credentials", "password", "authorization_code", "jwt_bearer"]).optional(),
    help: "`client_credentials`, `password`, `authorization_code` or `jwt_bearer`. Inferred where only one fits.",
  },
  REDIRECT_URI: {
    schema: parsedBy((value) => {
      if (!/^https?:/i.test(value) || !URL.canParse(value)) throw new Error("must be a URL");
      return new URL(value).href;
    }),
    default: "http://127.0.0.1:8765/callback",
    help: "Where the browser returns after `login`, exactly as registered on the instance.",
  },
  OAUTH_SCOPE: {
    schema: parsedBy((value) => value),
    default: "useraccount",
    help: "The scope that `login` asks for.",
  },
  TOKEN_STORE: {
    schema: oneOf(["auto", "file"]),
    default: "auto",
    help: "`auto` keeps the tokens from `login` in the OS keychain if there is one; `file`, always in an owner-only file.",
  },
  TOKEN_DIR: { schema: text, help: "The folder for saved sign-ins. By default the config folder." },
  JWT_KEY_FILE: { schema: text, help: "PEM private key that signs JWT bearer assertions." },
  JWT_KEY_ID: { schema: text, help: "The `kid` under which the instance knows that key." },
} satisfies Record<string, Setting>;

const network = {
  TIMEOUT: {
    schema: number("seconds, above 0 and at most 300", (seconds) => seconds > 0 && seconds <= 300),
    default: "30",
    help: "Seconds for one network operation, its body and retries included; at most 300.",
  },
  RETRIES: {
    schema: number("a whole number from 0 to 10", (tries) => Number.isInteger(tries) && tries <= 10),
    default: "2",
    help: "Further tries of a read; 0 turns them off. Writes are never retried.",
  },
  PROXY: {
    schema: parsedBy((value) => {
      const address = value.includes("://") ? value : `http://${value}`;
      if (!URL.canParse(address) || !/^https?:/i.test(address) || /%(?![\da-f]{2})/i.test(address)) {
        throw new Error("must look like http://user:password@host:port, with special characters %-encoded");
      }
      return address;
    }).optional(),
    secret: true,
    help: "Proxy URL, with credentials if it needs them. `HTTPS_PROXY` is not picked up.",
  },
  HEADERS: {
    schema: parsedBy(headerLines).optional(),
    secret: true,
    help: "Extra headers for a gateway, as `name: value`, one a line. They go with every request to the instance.",
  },
  CA_FILE: { schema: text, help: "PEM file of a private CA, trusted beside the public ones." },
  CLIENT_CERT_FILE: { schema: text, help: "PEM client certificate, for mutual TLS." },
  CLIENT_KEY_FILE: { schema: text, help: "Its PEM private key." },
} satisfies Record<string, Setting>;

const behaviour = {
  TIME_ZONE: {
    schema: timeZone.optional(),
    help: "IANA zone for “today” and for times in text. By default, the user's zone on the instance.",
  },
  RESOLVED_STATES: {
    schema: list("stored state values", /^-?\d+$/).optional(),
    help: "State values that mean resolved; the first is the one that is set. By default they are learned from the instance.",
  },
  REPORT_PRODUCER: {
    schema: parsedBy((value) => {
      const [sysId] = /[\da-f]{32}/i.exec(value) ?? [];
      if (!sysId) throw new Error("must be a record producer's sys_id, or a link to its form");
      return sysId.toLowerCase();
    }).optional(),
    help: "The record producer through which a requester reports, where the instance wants one: its sys_id or link.",
  },
  ALERT_CLOSE_CODE: {
    schema: text,
    help: "The resolution code with which a cleared alert resolves its incident. By default a stock one, if the instance has it.",
  },
  ALERT_STORM_LIMIT: {
    schema: positiveWhole,
    default: "50",
    help: "How many incidents `POST /alerts` opens in ten minutes. Further alerts gather under one.",
  },
  VALIDATE: {
    schema: oneOf(["strict", "warn"]),
    default: "strict",
    help: "`warn` turns every refusal that rests on the instance's metadata into a warning.",
  },
  RESULTS: {
    schema: oneOf(["auto", "both", "text"]),
    default: "auto",
    help: "`both` gives text and structured results, and `text` only text. `auto` gives text to hosts that would show the model only the longer form, and both to all others.",
  },
  REPORT_TIMEOUT: {
    schema: number("seconds, above 0", (seconds) => seconds > 0).optional(),
    help: "Seconds past which a report is refused at its start. By default 55, as hosts wait a minute; for the `call` command, an hour.",
  },
  STATE_DIR: {
    schema: text,
    help: "The folder that remembers recent writes, so that a repeat after a crash is not stored twice. By default the platform's state folder.",
  },
  LOG_LEVEL: {
    schema: oneOf(LOG_LEVELS),
    default: "info",
    help: "`debug`, `info`, `warn` or `error`. Logs go to stderr.",
  },
} satisfies Record<string, Setting>;

const policy = {
  MODE: {
    schema: oneOf(["full", "notes-only", "read-only", "requester"]),
    default: "full",
    help: "`full`, `notes-only` (reads and work notes), `read-only`, or `requester` for someone who only raises and follows their own tickets.",
  },
  READ_ONLY: { schema: flag.optional(), help: "`true` means read-only, whatever the mode." },
  GROUPS: {
    schema: list("group names or sys_ids", /./).optional(),
    help: "Assignment groups (names or sys_ids, with commas between) outside which no incident is read or written.",
  },
  HIDDEN_FIELDS: {
    schema: list("column names other than `number` and `sys_id`", /^(?!(number|sys_id)$)[a-z\d_]+$/, (name) =>
      name.toLowerCase(),
    ).optional(),
    help: "Column names that are never returned, filtered, sorted, grouped or written.",
  },
  TASK_TABLES: {
    schema: list("table names, or `none` alone", /^[a-z][a-z\d_]*$/, (name) => name.toLowerCase())
      .refine(
        (names) => names.length === 1 || !names.includes("none"),
        "must be table names, or `none` alone",
      )
      .transform((names) => [...new Set(names)].filter((name) => name !== "none" && name !== "incident")),
    default: "problem,change_request,incident_task,sc_request,sc_req_item,sc_task",
    help: "The kinds of task, other than incidents, that may be read; or `none`.",
  },
  CONFIRM: {
    schema: oneOf(["auto", "none", "all", "customer-visible"]),
    default: "auto",
    help: "Writes that a person must approve in the client: `auto` (those that can leak internal text), `customer-visible`, `all` or `none`.",
  },
  MASK_SECRETS: {
    schema: flag,
    default: "true",
    help: "`false` shows the model passwords, tokens, private keys and card numbers in text, which are otherwise [masked](masking.md).",
  },
  FOLLOW_UPS: {
    schema: flag.optional(),
    help: "`true` allows raising problems and incident tasks, and attaching articles. Otherwise only incidents are written.",
  },
  TASK_WRITES: {
    schema: list("table names, or `none`", /^[a-z][a-z\d_]*$/, (name) => name.toLowerCase())
      .transform((names) => names.filter((name) => name !== "none" && name !== "incident"))
      .optional(),
    help: `The kinds of task that \`update_task\` may change, such as \`${USUAL_TASK_WRITES}\`. The last is for one's own approvals. None by default.`,
  },
  ALERTS: {
    schema: flag.optional(),
    help: "`true` lists `report_alert`, and opens `POST /alerts` on a team server.",
  },
  MAX_WRITES_PER_HOUR: {
    schema: number("a whole number", Number.isInteger).optional(),
    help: "Cap on writes in any 60 minutes, for each account: in each process, or with a shared store in all together.",
  },
  AUDIT_LOG: { schema: text, help: "File that gets one JSON line before and one after each write." },
  UPLOAD_DIR: { schema: text, help: "The one folder from which `add_attachment` may take a file." },
  EXPORT_DIR: {
    schema: text,
    help: "The one folder to which `export_incidents` may write. Without it, the tool gives a download link.",
  },
} satisfies Record<string, Setting>;

const team = {
  HTTP_TOKENS: {
    schema: namedTokens.optional(),
    secret: true,
    help: "Bearer tokens in front of the one configured account, as `name:token,name:token`, each of 16 characters or more.",
  },
  METRICS_TOKEN: {
    schema: parsedBy((value) => {
      if (!/^\S{16,}$/.test(value)) throw new Error("must have 16 characters or more, and no space");
      return value;
    }).optional(),
    secret: true,
    help: "A bearer token that opens `/metrics`, and nothing else, from beyond loopback.",
  },
  PUBLIC_URL: {
    schema: secureUrl.transform((value) => new URL(value).origin).optional(),
    help: "The origin at which clients reach the server. Other hosts, loopback aside, are refused.",
  },
  OIDC_ISSUER: {
    schema: secureUrl.optional(),
    help: "The identity provider whose tokens are accepted. With it, each person acts as themselves.",
  },
  OIDC_AUDIENCE: {
    schema: text,
    help: "The `aud` that tokens must have. By default the public URL with `/mcp`.",
  },
  OIDC_USER_CLAIM: {
    schema: text,
    help: "The claim that names the ServiceNow user. It must be one that users cannot edit.",
  },
  OIDC_SCOPE_PREFIX: {
    schema: parsedBy((value) => {
      if (!/^[\w:/.-]+$/.test(value)) throw new Error("must be a URI, such as api://mcp/");
      return value;
    }).optional(),
    help: "Put before the scope names that clients are told to ask for, as Entra ID needs.",
  },
  STORE_URL: {
    schema: parsedBy((value) => {
      if (!/^rediss?:\/\/[^/]+(\/\d*)?(\?.*)?$/.test(value) || !URL.canParse(value))
        throw new Error(
          "must look like rediss://user:password@host:6379/0, with special characters %-encoded",
        );
      return value;
    }).optional(),
    secret: true,
    help: "A Redis or Valkey server on which replicas share the ledger, locks, caps, rate limits, used approvals and pauses. `rediss://` uses TLS.",
  },
  APPROVAL_KEY: {
    schema: parsedBy((value) => {
      if (value.length < 32) throw new Error("must have 32 characters or more");
      return value;
    }).optional(),
    secret: true,
    help: "Signs approvals, and keys the hashes of what was shown. Give every replica the same one.",
  },
  MAX_REQUESTS_PER_MINUTE: {
    schema: positiveWhole,
    default: "300",
    help: "For each person: on each replica, or with a shared store on all together.",
  },
  MAX_INSTANCE_REQUESTS: {
    schema: positiveWhole,
    default: "16",
    help: "Requests to ServiceNow in flight from one replica.",
  },
} satisfies Record<string, Setting>;

export const SETTING_GROUPS = {
  "Instance and sign-in": connection,
  Network: network,
  Behaviour: behaviour,
  Policy: policy,
  "Team server": team,
};

export const SETTINGS = { ...connection, ...network, ...behaviour, ...policy, ...team };

export type SettingName = keyof typeof SETTINGS;
export type Settings = { [Name in SettingName]: z.output<(typeof SETTINGS)[Name]["schema"]> };
