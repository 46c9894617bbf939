// How much a value looks like a secret, apart from what stands around it.

/** What stands in for a secret: a variable, a blank, an example, or our own marker, which may have been cut. */
const PLACEHOLDER =
  /^(?:\\?\[(?:m|…|redacted|hidden)|\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|%\w+%$|%s$|\{\{|\{\w*\}$|<|&lt;|[*x•.#_?\\-]+$|(?:your|my|the)?[_-]?(?:pass(?:word)?|pwd|secret|token)$|(?:null|nil|none|true|false|yes|no|undefined|string|redacted|n\/a)$)/i;

export const isPlaceholder = (value: string) => PLACEHOLDER.test(value);

/** Things with digits or symbols in them that people write near the word "password". */
const TECHNICAL = [
  /^(?:INC|RITM|REQ|PRB|CHG|KB|SCTASK|TASK|AADSTS)\d{4,}/,
  /^[A-Z]{2,12}-\d+$|^0x[\da-fA-F]+$|^[A-Z\d]+(?:_[A-Z\d]+)+$/,
  /^[\w./+-]+@[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}$|:\/\/|^[~.]{0,2}\/|^[A-Za-z]:\\|^--?[a-zA-Z]/,
  // Host, file and class names, and calls.
  /^[\w$/-]+(?:[.#][\w$-]+)*[.#][A-Za-z]{2,}(?::\d+)?$|\w\((?:\)|$|["'])|\w\.\w+\(/,
  /^v?\d+(?:[./:-]\d+)+\w{0,2}$|^\d+-?\p{Ll}{1,10}$/u,
  /^(?:office|microsoft|[omd]|dynamics|win|windows|server|sha|md|aes|rsa|base|utf|pkcs|ipv|oauth|saml|krb|wpa|db|s|ec|jdk|java)[-#]?\d{1,4}[a-z]?$/i,
];

const HASH = /^(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{64,128})$|^\$(?:2[aby]|[156y]|argon2\w*)\$/i;
const WORDS = /^[\p{L}\p{M}]+(?:['’/_-][\p{L}\p{M}]+)*[!?]*$/u;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Each needs less support from its context than the one before. */
export const Shape = { none: 0, word: 1, digits: 2, alphanumeric: 3, mixedCase: 4, symbols: 5 } as const;

/** "sunshine", "482913", "hunter2", "Summer2024" and "Summer2024!" are one of each shape. */
export function passwordShape(value: string): number {
  if (value.length < 4 || isPlaceholder(value) || HASH.test(value)) return Shape.none;
  if (TECHNICAL.some((pattern) => pattern.test(value))) return Shape.none;
  if (/^\d+$/.test(value)) return Shape.digits;
  if (value.length < 6 || WORDS.test(value) || !/\p{L}/u.test(value)) return Shape.word;
  const hasSymbol = /[!@#$%&*^+?~]/.test(value);
  if (!/\d/.test(value)) return hasSymbol ? Shape.alphanumeric : Shape.word;
  if (hasSymbol) return Shape.symbols;
  return /\p{Lu}/u.test(value) && /\p{Ll}/u.test(value) ? Shape.mixedCase : Shape.alphanumeric;
}

/** Generated text turns between letters and digits, or to a capital, far more often than a name does. */
export function looksGenerated(value: string): boolean {
  if (value.length < 16 || !/^[\w.~+/=%\\-]+$/.test(value)) return false;
  const turns = value.match(/[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})/g) ?? [];
  return UUID.test(value) || turns.length >= Math.max(3, value.length / 12);
}
