import type { Instance } from "../instance.ts";

export type Fields = Partial<Record<string, string>>;

export interface OauthRequest {
  instance: Instance;
  method: string;
  query: Fields;
  /** Empty unless the body is form-encoded. */
  form: Fields;
}
