// In English, Portuguese, Spanish, French, German, Italian and Dutch.

import { once } from "../once.ts";

/** Built on first use, to keep start-up short: classes of letters are slow to compile without regard to case. */
function anyOf(...lines: string[]) {
  const pattern = once(() => new RegExp(`^(?:${lines.join(" ").replaceAll(" ", "|")})$`, "iu"));
  return { test: (word: string) => pattern().test(word) };
}

/** These may end a compound, as in `dbPassword` or "Startkennwort". */
const PASSWORD =
  "pass(?:word|wd|wort|phrase|code)|pasword|senha|palavra[- ]passe|contrase[ñn]a|mots? de passe|kennwort|wachtwoord|paswoord|parola d['’]ordine|pwd";
const SHORT_PASSWORD = "(?<![a-zà-ÿ])(?:pass|pw|psw|mdp|clave|pin)";
const TOKEN = String.raw`token|secret|jeton|(?:api|access|account|secret|subscription|auth|private)(?:\\?_|[ .-])?(?:key|schlüssel|sleutel)|(?:chave|clave|cl[ée]f?|chiave) (?:d[ae] |d['’])?api`;
const SIGN_IN =
  "credentials|creds|credenciais|credenciales|identifiants|zugangsdaten|credenziali|inloggegevens|login";

/** A word that announces a secret. The one in our own marker does not. */
export const LABEL = new RegExp(
  String.raw`(?<!\[masked )(?:(?<token>${TOKEN})|(?<password>${PASSWORD})|(?<short>${SHORT_PASSWORD})|(?<signIn>${SIGN_IN}))(?![a-zà-ÿ\d]|\\?_[a-z])`,
  "gi",
);

export const IS = anyOf(
  "is was are be it['’]s reads",
  "é e era foi será ficou fica es fue sería quedó",
  "est était sera c['’]est ist war lautet lautete heißt",
  "è e['’] sarà luidt wordt",
);

/** As in "changed it to". */
export const TO = anyOf("to as para pra por como a en à par comme auf zu in con naar op als");

/** What follows these names a system or a person. */
export const OF = anyOf(
  "for of on at from by user username account server host",
  "do da de no na del du des pour sur für von vom bei per di della dell['’]\\S+ su voor van",
  "usuário usuario utilisateur benutzer utente gebruiker",
);

/** Between a word for "is" and the value. */
export const ADVERB = anyOf(
  "now still currently just agora ainda ahora maintenant toujours jetzt nun noch ora adesso nu nog",
);

export const HASH_WORD = anyOf("hash hashed hashes digest checksum fingerprint commit md5 sha-?\\d+ sys_id");

export const MY = /(?:^|\P{L})(?:my|minha|mi|mon|mein|mia|mijn) $/iu;

/** "… is my password" and "… as the password", up to the label. */
export const VALUE_BEFORE =
  /(?:^|\s)["'“]?([^\s"'“”]{6,64})["'”]? \(?(?:is|was|as|é|era|como|es|est|comme|ist|als|è|come) (?:\p{L}{1,12} ){0,3}\p{L}{0,10}$/iu;

/** What people say about a password, as against what it is. Participles and adjectives are known by their endings. */
export const STATE = anyOf(
  String.raw`\p{L}+(?:ed|ing|ly|ble|less|ive|ent|ect|ad[oa]|id[oa]|ée?|[aiu]t[oa]|t[oa]|ig|lich|isch|iert|eerd|lijk)`,
  String.raw`(?:ab|an|zurück|un|on)?(?:ge|ver)\p{L}+(?:en|t|d)`,
  "wrong right valid invalid empty blank reset unknown forgotten broken stolen lost gone weak strong short long same",
  "fine okay good safe secure unsafe insecure optional mandatory necessary temporary unchanged known shown hidden",
  "below above here there this that what again also never always please urgent help error failure change issue",
  "fraca nova vazia inválida válida débil nueva vacía errónea faux fausse invalide valide vide perdu faible",
  "falsch leer korrekt unbekannt schwach debole nuova fout leeg onjuist juist kwijt goed onbekend correcte incorrecte",
);
