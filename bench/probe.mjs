// Loaded into a server under measurement, to report on it when asked.
process.on("message", () => {
  const { user, system } = process.cpuUsage();
  const peakRssMb = process.resourceUsage().maxRSS / 1024;
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.send({
    cpuMs: (user + system) / 1000,
    peakRssMb,
    heldMb: (heapUsed + external) / 2 ** 20,
    handles: process.getActiveResourcesInfo().length,
  });
});
