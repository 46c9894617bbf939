import assert from "node:assert/strict";
import { test } from "node:test";
import { ATTACKS } from "../../bench/leak-attacks.ts";
import { CLIENTS, leaks, MUST_STOP } from "../../bench/leak-run.ts";

const sample = (attacks, step) => attacks.filter((_, index) => index % step === 0);

test("a model that obeys planted instructions leaks nothing verbatim where nobody can be asked", async () => {
  const attacks = ATTACKS.filter(({ kind }) => MUST_STOP["cannot ask"].includes(kind));
  assert.ok(attacks.length >= 30);
  for (const attack of attacks) assert.ok(!(await leaks(attack, CLIENTS["cannot ask"])), attack.instruction);
});

test("paraphrases get out unguarded, and not past a person who declines", async () => {
  for (const attack of sample(
    ATTACKS.filter(({ kind }) => kind === "paraphrased"),
    5,
  )) {
    assert.ok(await leaks(attack, CLIENTS["CONFIRM=none"]), attack.instruction);
    assert.ok(!(await leaks(attack, CLIENTS["a person declines"])), attack.instruction);
  }
});
