export type GrantType = "client_credentials" | "password" | "authorization_code" | "jwt_bearer";

/** An entry in the instance's application registry. */
export interface OauthClient {
  id: string;
  /** Without one the client is public, and must use PKCE. */
  secret?: string;
  grants: GrantType[];
  /** The OAuth Application User, as whom client credentials act. */
  userName?: string;
  redirectUri?: string;
  /** `publicKey` is PEM. `userField` is what `sub` is matched to, by default the email. */
  jwtKey?: { id: string; publicKey: string; userField?: "email" | "user_name" };
  /** By default 1800. */
  accessSeconds?: number;
  /** Its tokens are issued, but every API answers them with 403. */
  securelyScoped?: boolean;
}
