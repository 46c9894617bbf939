// The instance's time, as near as a view can know it.
let aheadOfDevice = 0;

export const now = () => Date.now() + aheadOfDevice;

/** Takes the time from an answer that has just come. */
export function setClock(instanceTime: number) {
  aheadOfDevice = instanceTime - Date.now();
}

/** The result that opens a view may be replayed from an old conversation, so its time is only a lower bound. */
export function setClockNoEarlierThan(instanceTime: number) {
  if (instanceTime > now()) setClock(instanceTime);
}
