import { createHash, timingSafeEqual } from "node:crypto";

/** Who is calling the team server. */
export interface Visitor {
  /** A static token's name, or a person's value of the user claim. Unset where there is no authentication. */
  name?: string;
  mayRead: boolean;
  mayWrite: boolean;
  /** Their token is only for raising and following their own tickets. */
  isRequester?: boolean;
}

/** The caller's bearer token is not accepted. The message gives the reason, and never quotes the token. */
export class TokenRefused extends Error {}

export type VerifyToken = (token: string) => Promise<Visitor>;

/** Tokens are compared by their hashes, because a constant-time comparison needs inputs of equal length. */
const digest = (token: string) => createHash("sha256").update(token).digest();

export function staticTokens(tokens: { name: string; token: string }[]): VerifyToken {
  const known = tokens.map(({ name, token }) => ({ name, hash: digest(token) }));
  return async (token) => {
    const presented = digest(token);
    const [match] = known.filter(({ hash }) => timingSafeEqual(hash, presented));
    if (!match) throw new TokenRefused("The token is not known");
    return { name: match.name, mayRead: true, mayWrite: true };
  };
}
