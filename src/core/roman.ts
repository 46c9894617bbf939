const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

/** In lower case. Empty below 1, and in digits from 4,000. */
export function roman(number: number): string {
  const [letters, value] = ROMAN.find(([, value]) => value <= number) ?? [];
  return value && number < 4000 ? letters + roman(number - value) : value ? String(number) : "";
}
