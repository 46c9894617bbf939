/** Makes a value on first need. Around `import()`, it also spares each later call a trip through the module loader. */
export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
